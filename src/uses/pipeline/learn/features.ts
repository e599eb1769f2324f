import { type Chip, hardwareThreads } from "../../../chip/chip.js";
import { sum } from "../../../support/sums.js";
import { KiB } from "../../../support/units.js";
import { groupCount } from "../../../workload/workload.js";
import { formulaDistance } from "../analytic/distances.js";
import { type DistanceEstimate, PipelineEstimate, type PipelineObjective } from "../analytic/estimate.js";
import { ORDERS } from "../file.js";
import {
  bytesPerGroup,
  cacheBytes,
  cpuCacheBytes,
  lastLevelBytes,
  type Pipeline,
  type Share,
  type Stage,
} from "../pipeline.js";

/** One distance of one pipeline, as a model sees it. */
export interface Candidate {
  readonly distance: number;
  readonly features: readonly number[];
  /** By the formulas: the logarithm of its cost over the least of any candidate. */
  readonly excess: Readonly<Record<PipelineObjective, number>>;
}

interface Point {
  readonly pipeline: Pipeline;
  readonly distance: number;
  readonly estimate: DistanceEstimate;
  readonly unpipelined: DistanceEstimate;
  readonly excess: Candidate["excess"];
}

/** The shared bytes of some kind, over all the bytes. */
function sharedPart(counts: (share: Share, producer: Stage, consumer: Stage) => boolean): (point: Point) => number {
  return ({ pipeline }) => {
    const { stages, groupSize } = pipeline;
    const bytes = stages.flatMap((stage) =>
      stage.shares.map((share) => (counts(share, stages[share.from]!, stage) ? share.bytesPerItem : 0)),
    );
    return (groupSize * sum(bytes)) / bytesPerGroup(pipeline);
  };
}

const NO_GPU_STAGE = 1e6;
const DEVICES = ["cpu", "gpu"] as const;

/** None has a unit, so that a model trained on a miniature of the chip holds for the chip. */
const FEATURES: Readonly<Record<string, (point: Point) => number>> = {
  overFormula: ({ pipeline, distance }) => distance / formulaDistance(pipeline),
  chunkOverLastLevel: ({ pipeline, distance }) => (distance * bytesPerGroup(pipeline)) / lastLevelBytes(pipeline.chip),
  cpuChunkOverL2: ({ pipeline, distance }) =>
    (distance * bytesPerGroup(pipeline, "cpu")) / cpuCacheBytes(pipeline.chip),
  gpuChunkOverL2: ({ pipeline, distance }) => (distance * bytesPerGroup(pipeline, "gpu")) / pipeline.chip.gpu.l2.size,
  wholeOverCaches: ({ pipeline }) => (pipeline.groups * bytesPerGroup(pipeline)) / cacheBytes(pipeline.chip),
  chunks: ({ pipeline, distance }) => pipeline.groups / distance,
  groupsPerThread: ({ pipeline, distance }) => distance / hardwareThreads(pipeline.chip),
  gpuWaves: ({ pipeline: { chip, groups, stages }, distance }) =>
    Math.min(
      ...stages.map(({ device, subject: { workload, analysis } }) =>
        device === "cpu"
          ? NO_GPU_STAGE
          : (distance * groupCount(workload.launch)) / groups / (chip.gpu.units * analysis.occupancy.groupsPerUnit),
      ),
    ),
  stages: ({ pipeline }) => pipeline.stages.length,
  overlapped: ({ pipeline, distance }) => Number(pipeline.mode === "parallel" && distance < pipeline.groups),
  shared: sharedPart(() => true),
  ...Object.fromEntries(ORDERS.map((order) => [`shared${order}`, sharedPart((share) => share.order === order)])),
  ...Object.fromEntries(
    DEVICES.flatMap((from) =>
      DEVICES.map((to) => [
        `${from}To${to}`,
        sharedPart((_, producer, consumer) => producer.device === from && consumer.device === to),
      ]),
    ),
  ),
  fromCpu: sharedPart((_, producer) => producer.device === "cpu"),
  passed: ({ estimate }) => estimate.passed,
  trafficLeft: ({ estimate, unpipelined }) => estimate.dramBytes / (unpipelined.dramBytes || 1),
  dramBusy: ({ estimate }) => estimate.dramSeconds / estimate.time,
  cpuBusy: ({ estimate }) => estimate.busy.cpu / estimate.time,
  gpuBusy: ({ estimate }) => estimate.busy.gpu / estimate.time,
  synchronising: ({ estimate }) => estimate.syncSeconds / estimate.time,
  timeExcess: ({ excess }) => excess.time,
  energyExcess: ({ excess }) => excess.energy,
};

export const PIPELINE_FEATURES: readonly string[] = Object.keys(FEATURES);

/** Training runs on a miniature of the chip with a last level of 512 KiB, which is quickly filled. */
export function miniatureScale(chip: Chip): number {
  return Math.min(1, (512 * KiB) / lastLevelBytes(chip));
}

/**
 * Latencies do not shrink with a miniature, so there they weigh more against a chunk. For a model they are given that
 * weight on the true chip too, or it would take short chunks for a kind that it has never seen.
 */
export function candidatesOf(pipeline: Pipeline, distances: readonly number[], forModel: boolean): Candidate[] {
  const formulas = new PipelineEstimate(pipeline, forModel ? 1 / miniatureScale(pipeline.chip) : 1);
  const estimates = distances.map((distance) => formulas.at(distance));
  const unpipelined = formulas.at(pipeline.groups);
  return estimates.map((estimate, at) => {
    const over = (objective: PipelineObjective): number =>
      Math.log(estimate[objective] / Math.min(...estimates.map((other) => other[objective])));
    const point = {
      pipeline,
      distance: distances[at]!,
      estimate,
      unpipelined,
      excess: { time: over("time"), energy: over("energy") },
    };
    return { distance: point.distance, excess: point.excess, features: Object.values(FEATURES).map((of) => of(point)) };
  });
}
