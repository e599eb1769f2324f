import type { Subject } from "../../analysis/analysis.js";
import { instructionsIn } from "../../analysis/executions.js";
import type { ScalarType } from "../../kernel/program.js";
import { sum } from "../../support/sums.js";
import { offsetOf, regionOf, type TraceObserver } from "../../trace/observer.js";
import { Tracer } from "../../trace/tracer.js";
import { groupCounts, volume } from "../../workload/workload.js";

/** The instructions of work-items that one side of a comparison may run. */
const BUDGET = 3e7;
/** Another order of summation moves a float this much. */
const TOLERANCE = 1e-3;

/** What the groups at the launch's origin, `counts` along each axis, leave in global memory. Nothing if they are too long. */
function outputsOf({ workload, chip, analysis }: Subject, counts: readonly number[]): Map<number, number> | undefined {
  const { kernel, launch } = workload;
  const [x, y, z] = groupCounts(launch).map((most, axis) => Math.min(most, counts[axis]!)) as [number, number, number];
  if (
    x *
      y *
      z *
      volume(launch.local) *
      sum(analysis.blockExecutions.map((times, block) => times * instructionsIn(kernel, block))) >
    BUDGET
  )
    return undefined;
  const written = new Map<number, ScalarType>();
  const observer: TraceObserver = {
    warp() {},
    block() {},
    barrier() {},
    weigh() {},
    access(site, pointers, { count }) {
      const { op, space, bytes } = kernel.sites[site]!;
      if (op === "read" || space !== "global") return;
      for (const pointer of pointers.subarray(0, count)) {
        const { element } = kernel.regions[regionOf(pointer)]!;
        const start = pointer - (offsetOf(pointer) % element.bytes);
        for (let at = start; at < pointer + bytes; at += element.bytes)
          for (const { offset, type } of element.fields)
            if (at + offset >= pointer && at + offset < pointer + bytes) written.set(at + offset, type);
      }
    },
  };
  const tracer = new Tracer(workload, { mode: "full", warpWidth: chip.gpu.warpWidth });
  const [width, height] = groupCounts(launch);
  for (let at = 0; at < x * y * z; at++)
    tracer.runGroup((at % x) + width * ((Math.floor(at / x) % y) + height * Math.floor(at / (x * y))), observer);
  return new Map([...written].map(([pointer, type]) => [pointer, Number(tracer.load(type, pointer, 0))]));
}

/**
 * Whether one kernel gives the same numbers in two shapes of group, judged on the first groups: those that cover the
 * same work-items, or as many of each if the shapes have the same number of groups. Nothing if that would take too long.
 */
export function givesSameOutputs(given: Subject, other: Subject): boolean | undefined {
  const [a, b] = [given.workload.launch, other.workload.launch];
  const keepsGroups = a.global.join() !== b.global.join();
  const multiple = (m: number, n: number, both = m): number => (both % n === 0 ? both : multiple(m, n, both + m));
  const countsOf = ({ local }: typeof a): number[] =>
    local.map(
      (side, axis) => (axis === 0 ? 2 : 1) * (keepsGroups ? 1 : multiple(a.local[axis]!, b.local[axis]!) / side),
    );
  const [expected, actual] = [outputsOf(given, countsOf(a)), outputsOf(other, countsOf(b))];
  if (!expected || !actual) return undefined;
  const isNear = (x: number, y: number | undefined): boolean =>
    y !== undefined &&
    (Object.is(x, y) || (!Number.isInteger(x) && Math.abs(x - y) <= TOLERANCE * Math.max(Math.abs(x), 1e-2)));
  return expected.size === actual.size && [...expected].every(([pointer, value]) => isNear(value, actual.get(pointer)));
}
