import { runnable } from "../../../analysis/runnable.js";
import { type Chip, hardwareThreads } from "../../../chip/chip.js";
import { footprintsOf } from "../../../sim/sampling/footprints.js";
import { sum } from "../../../support/sums.js";
import { groupCount } from "../../../workload/workload.js";
import {
  bytesPerGroup,
  cacheBytes,
  cpuCacheBytes,
  lastLevelBytes,
  longestLag,
  type Pipeline,
  rowGroups,
} from "../pipeline.js";
import { withSmallerCaches } from "./miniature.js";

/** The part of a pipeline that is simulated, and what it stands for. */
export interface PipelineSample {
  readonly chip: Chip;
  readonly distance: number;
  /** The groups from `first` on. */
  readonly first: number;
  readonly groups: number;
  /** Its chunks are this fraction of the true ones. */
  readonly scale: number;
  /** Once the caches are full, these rounds are measured, and stand for `skipped` more. */
  readonly steady: { readonly first: number; readonly count: number; readonly skipped: number };
}

/** Much smaller caches write back in a tidier order than the true ones, and so open too few DRAM rows. */
const LEAST_CACHE_SCALE = 1 / 2;
/** A smaller chunk still fills its device so many times over, and is so many times its halo. */
const LEAST_WAVES = 4;
/** A chunk of so many times the caches gets nothing from them, and neither does a longer one. */
const BEYOND_CACHES = 12;
/** Rounds that warm up and rounds that are measured, in fillings of the caches. */
const WARM_UP = 1.2;
const MEASURED = 0.5;
const LONGEST_FILLING = 3;

export function wholePipeline({ chip, groups }: Pipeline, distance: number): PipelineSample {
  return { chip, distance, first: 0, groups, scale: 1, steady: { first: 0, count: 0, skipped: 0 } };
}

/** Long chunks shrink together with the caches, and of a long run of chunks only enough are kept to fill those. */
export function samplePipeline(pipeline: Pipeline, trueDistance: number): PipelineSample {
  const row = rowGroups(pipeline);
  const leastScale = Math.min(
    1,
    Math.max(LEAST_CACHE_SCALE, (LEAST_WAVES * reusedBytes(pipeline)) / lastLevelBytes(pipeline.chip)),
  );
  const longest = (BEYOND_CACHES * leastScale * cacheBytes(pipeline.chip)) / bytesPerGroup(pipeline);
  const wanted = Math.max(LEAST_WAVES * waveGroups(pipeline), Math.min(longest, leastScale * trueDistance));
  const distance = Math.min(trueDistance, roundedUp(wanted, row * Math.ceil(hardwareThreads(pipeline.chip) / row)));
  const scale = distance / trueDistance;
  const chip = withSmallerCaches(pipeline.chip, Math.max(scale, leastScale));

  const filling = groupsToFill(pipeline, chip) / distance;
  // Caches that have just filled evict in the order in which they filled, and take one more round to settle.
  const first = (pipeline.mode === "parallel" ? pipeline.stages.length : 1) + Math.ceil(WARM_UP * filling);
  const count = Math.ceil(MEASURED * filling);
  const groups = Math.round(pipeline.groups * scale);
  const skipped = Math.max(0, Math.ceil(groups / distance) - (first + count + 1));
  const kept = groups - skipped * distance;
  const middle = row * Math.floor((pipeline.groups - kept) / 2 / row);
  return { chip, distance, first: middle, groups: kept, scale, steady: { first, count, skipped } };
}

function roundedUp(value: number, unit: number): number {
  return unit * Math.ceil(value / unit);
}

/** The most groups that any stage runs at once, or that its halo spans. */
function waveGroups(pipeline: Pipeline): number {
  const { chip, groups, stages } = pipeline;
  const waves = stages.map(({ device, subject: { workload, analysis } }) => {
    const slots = device === "cpu" ? hardwareThreads(chip) : chip.gpu.units * analysis.occupancy.groupsPerUnit;
    return (slots * groups) / groupCount(workload.launch);
  });
  return Math.max(longestLag(pipeline), ...waves);
}

/** What a stage keeps coming back to, such as a table or a stencil's rows. Smaller caches must still hold it. */
function reusedBytes(pipeline: Pipeline): number {
  const part = (rowGroups(pipeline) + longestLag(pipeline)) / pipeline.groups;
  return Math.max(
    ...pipeline.stages.map(({ subject }) =>
      sum(footprintsOf(runnable(subject)).of(part * groupCount(subject.workload.launch), pipeline.chip.cpu.l1.line)),
    ),
  );
}

/** The CPU's L2s fill only with what the CPU's stages touch. */
function groupsToFill(pipeline: Pipeline, chip: Chip): number {
  const [all, onCpu] = [bytesPerGroup(pipeline), bytesPerGroup(pipeline, "cpu")];
  const groups = (cacheBytes(chip) - cpuCacheBytes(chip)) / all + (onCpu > 0 ? cpuCacheBytes(chip) / onCpu : 0);
  return Math.min(groups, (LONGEST_FILLING * cacheBytes(chip)) / all);
}
