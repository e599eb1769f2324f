import { groupCounts, type Launch } from "../../workload/workload.js";

export const FIRST_GROUP = "cotune_first_group";
export const END_GROUP = "cotune_end_group";

/** Whether the last group is cut short, in this dimension or in any. */
export function isRagged({ global, local }: Launch, dimension?: number): boolean {
  return global.some((size, each) => each === (dimension ?? each) && size % local[each]! !== 0);
}

/** The arguments that describe the original launch to the new kernel. */
export function launchArguments(launch: Launch): Record<string, number> {
  const args: Record<string, number> = {};
  for (let dimension = 0; dimension < launch.dimensions; dimension++) {
    args[`cotune_groups_${dimension}`] = groupCounts(launch)[dimension]!;
    if (isRagged(launch, dimension)) args[`cotune_size_${dimension}`] = launch.global[dimension]!;
    if (launch.offset[dimension] !== 0) args[`cotune_offset_${dimension}`] = launch.offset[dimension]!;
  }
  return args;
}
