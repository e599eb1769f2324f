import { headerPhis } from "../kernel/induction.js";
import type { Kernel, Loop, Value } from "../kernel/program.js";
import { groupCounts, volume, type Workload } from "../kernel/workload.js";
import { Tracer } from "../trace/tracer.js";
import { isRagged } from "./added-arguments.js";
import type { Throttle } from "./throttle.js";

/** Why a throttle would change what a kernel does, and what to do instead. */
export interface Obstacle {
  readonly line?: number;
  readonly reason: string;
}

const COLLECTIVE = /^(async_work_group_|wait_group_events|work_group_|sub_group_|get_sub_group_|intel_sub_group_)/;

/** `usedNames` are the names in the kernel's source, which shows collectives that compile to plain loads and stores. */
export function findObstacle(
  workload: Workload,
  throttle: Throttle,
  usedNames: ReadonlySet<string>,
): Obstacle | undefined {
  const { kernel, launch } = workload;
  const meeting = kernel.values.find(({ op }) => op === "barrier" || op === "warp");
  const collective = [...usedNames].find((name) => COLLECTIVE.test(name));
  if (meeting || collective) {
    const line = meeting?.line;
    const meet = `its work-items meet at ${collective ?? (meeting?.op === "warp" ? "a warp exchange" : "a barrier")}`;
    if (throttle.kind === "lanes") {
      return { line, reason: `${meet}, so one cannot do the work of several in turn. Use --throttle persistent` };
    }
    if (isRagged(launch)) {
      return { line, reason: `${meet}, and its last group is not whole. Round --global up to a multiple of --local` };
    }
  }
  const wait = kernel.loops.find((loop) => onlyWaits(kernel, loop));
  if (wait && throttle.kind !== "none") {
    return {
      line: wait.line,
      reason: "this loop waits for another work-item, which a throttle may keep from starting. Run it as it is",
    };
  }
  const skipped = throttle.kind === "persistent" ? skippedBarrier(workload) : undefined;
  return (
    skipped && {
      line: skipped.line,
      reason:
        "some work-items of a group return before this barrier, and would run into the next group's. " +
        "Guard their work with an if in place of the return, or use --throttle local-memory",
    }
  );
}

/** True of a loop that changes nothing and reads global memory, so that only another work-item can end it. */
function onlyWaits(kernel: Kernel, loop: Loop): boolean {
  const values = kernel.blocks
    .slice(loop.header, loop.latch + 1)
    .flatMap(({ values }) => values.map((id) => kernel.values[id]!));
  const changes = (value: Value): boolean => {
    if (value.op !== "atomic") return value.op === "store";
    const operand = kernel.values[value.operands.at(-1)!]!;
    return value.update === "xchg" || operand.op !== "constant" || operand.value !== 0;
  };
  const readsGlobal = (value: Value): boolean => value.op === "access" && kernel.sites[value.site]!.space === "global";
  return headerPhis(kernel, loop).length === 0 && values.some(readsGlobal) && !values.some(changes);
}

const WARP_WIDTH = 32;
const ITERATIONS_TRACED = 4;

/** A barrier that only part of a group reaches. Guards bite at the edges of a launch, so its corners are traced. */
function skippedBarrier(workload: Workload): Value | undefined {
  const { kernel, launch } = workload;
  const barriers = kernel.blocks.map(({ values }) =>
    values.map((id) => kernel.values[id]!).find(({ op }) => op === "barrier"),
  );
  if (!barriers.some(Boolean)) return undefined;
  const loopWindows = kernel.loops.map(() => ITERATIONS_TRACED);
  const tracer = new Tracer(workload, { mode: "address", warpWidth: WARP_WIDTH, loopWindows });
  const [x, y, z] = groupCounts(launch);
  const corners = [0, x - 1].flatMap((i) => [0, y - 1].flatMap((j) => [0, z - 1].map((k) => i + x * (j + y * k))));
  const ignore = (): void => {};
  for (const group of new Set(corners)) {
    const arrivals = barriers.map(() => 0);
    tracer.runGroup(group, {
      block: (block, { count }) => void (arrivals[block]! += count),
      warp: ignore,
      access: ignore,
      barrier: ignore,
      weigh: ignore,
    });
    const skipped = barriers.find((barrier, block) => barrier && arrivals[block]! % volume(launch.local) !== 0);
    if (skipped) return skipped;
  }
  return undefined;
}
