import type { Analysis, Subject } from "../../analysis/analysis.js";
import { analyze } from "../../analysis/analyze.js";
import { InputError } from "../../support/errors.js";
import { checkpoint, type Monitor } from "../../support/progress.js";
import { sum } from "../../support/sums.js";
import { traceGroups } from "../../trace/group-conflicts.js";
import { withLocalSize } from "../../workload/load-workload.js";
import { volume } from "../../workload/workload.js";
import { analyzeOnChip } from "../analyze-on-chip.js";

const LEAST_GROUP_SIZE = 32;
/** Footprints and counts that are partly estimated move this much with the shape alone. */
const SAME_WORK = 0.03;

/** Why only the given shape is safe, if that is so. */
export function shapeObstacle({ workload: { kernel } }: Subject): string | undefined {
  if (kernel.requiredLocalSize) return "it has reqd_work_group_size";
  const cooperates =
    kernel.values.some(({ op }) => op === "barrier" || op === "warp") ||
    kernel.sites.some(({ space }) => space === "local");
  return cooperates ? "its work-items cooperate, so their results can depend on the shape" : undefined;
}

/** The shapes whose sides are powers of two that divide the launch, or are the given ones. */
function shapes({ workload: { launch }, chip }: Subject): number[][] {
  const most = chip.gpu.maxGroupSize;
  const powers = Array.from({ length: Math.floor(Math.log2(most)) + 1 }, (_, exponent) => 2 ** exponent);
  const sides = (axis: number): number[] => [
    ...new Set([...powers.filter((side) => launch.global[axis]! % side === 0), launch.local[axis]!]),
  ];
  const least = Math.min(LEAST_GROUP_SIZE, volume(launch.local));
  return sides(0)
    .flatMap((x) => sides(1).flatMap((y) => sides(2).map((z) => [x, y, z] as const)))
    .filter((shape) => volume(shape) >= least && volume(shape) <= most && shape.join() !== launch.local.join())
    .map((shape) => [...shape]);
}

/** A kernel that indexes by its group, or assumes a group's size, touches other data in another shape. */
function doesSameWork(a: Analysis, b: Analysis): boolean {
  const figures = (analysis: Analysis): number[] => [
    sum(analysis.blockExecutions),
    ...analysis.buffers.flatMap(({ bytes, footprintBytes }) => [bytes, footprintBytes]),
  ];
  const [ofA, ofB] = [figures(a), figures(b)];
  return ofA.length === ofB.length && ofA.every((value, at) => Math.abs(value - ofB[at]!) <= SAME_WORK * value);
}

/** The same workload in each other legal work-group shape. */
export async function otherShapes(subject: Subject, monitor: Monitor): Promise<Subject[]> {
  // Without a traced sample, whose figures vary with the groups that it happens to take.
  const given = analyze(subject.workload, subject.chip);
  const candidates = shapeObstacle(subject) ? [] : shapes(subject);
  const others: Subject[] = [];
  for (const [done, shape] of candidates.entries()) {
    await checkpoint(monitor, { task: "Analysing shapes", done, total: candidates.length });
    try {
      const workload = withLocalSize(subject.workload, shape);
      const analysis = analyze(workload, subject.chip, undefined, traceGroups);
      if (doesSameWork(given, analysis)) others.push(analyzeOnChip(workload, subject.chip, analysis));
    } catch (error) {
      // The kernel's launch bounds or the GPU's registers rule the shape out.
      if (!(error instanceof InputError)) throw error;
    }
  }
  return others;
}
