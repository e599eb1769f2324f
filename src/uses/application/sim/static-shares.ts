import { balancedShares, rangesOf } from "../../../plan/balance.js";
import type { GroupRange } from "../../../workload/workload.js";
import { type ApplicationModel, isConstant, type KernelModel, wholeOf } from "./model.js";

/**
 * Glinda's share of each device for these kernels fused into one and run `repeat` times: inputs go in once and results
 * come back once. Only a buffer that is both written and needed whole has to be sent every time round.
 */
export function fusedShares(model: ApplicationModel, kernels: readonly KernelModel[], repeat: number): number[] {
  let [splitBytes, wholeBytes, copies] = [0, 0, 0];
  for (const [buffer, bytes] of model.buffers) {
    const uses = kernels.flatMap((kernel) => kernel.uses.filter((use) => use.buffer === buffer));
    const isWritten = uses.some(({ written }) => written);
    const isInput = uses[0]?.read ?? false;
    // A constant outlives syncs, so sending it is spread over all the application's rounds.
    const sent = isConstant(model, buffer) ? (bytes * repeat) / model.repeat : bytes;
    if (uses.some(({ read, need }) => read && need === "whole")) wholeBytes += sent * (isWritten ? repeat : 1);
    else if (isInput) splitBytes += sent;
    if (isWritten) splitBytes += bytes;
    copies += Number(isInput) + Number(isWritten);
  }
  return balancedShares(
    model.devices.map(({ link, launchSeconds }, device) => {
      const once = kernels.reduce(
        (sum, each) => sum + each.seconds(device, wholeOf(each)) * each.slowdowns[device]!,
        0,
      );
      const launches = repeat * kernels.length * launchSeconds;
      return {
        seconds: repeat * once + (link ? splitBytes / link.bandwidth : 0),
        fixedSeconds: launches + (link ? wholeBytes / link.bandwidth + copies * link.latency : 0),
      };
    }),
  );
}

/** Per device, its groups: the GPUs take the first ones in turn, and the CPU the last. */
export function deviceRanges(
  [cpu, ...gpus]: readonly number[],
  groups: number,
  shareOf: (groups: GroupRange) => number,
): GroupRange[] {
  const ranges = rangesOf([...gpus, cpu!], { first: 0, end: groups }, shareOf);
  return [ranges.pop()!, ...ranges];
}
