import type { Chip } from "../../../chip/chip.js";
import { largestGroup } from "../../../chip/occupancy.js";
import { Dice } from "../../../learn/microbench/dice.js";
import { randomAt } from "../../../support/random.js";
import { sum } from "../../../support/sums.js";
import type { Order, PipelineMode, StageProfile } from "../file.js";
import { lastLevelBytes, type Pipeline } from "../pipeline.js";
import { type PipelineProfile, ProfileKernels } from "./profiles.js";

const STAGE_COUNTS = [2, 2, 2, 2, 3, 3, 4];
const GROUP_SIZES = [64, 100, 128, 256, 256, 512];
const ORDERS: readonly Order[] = ["WR", "WR", "WR", "WR", "RR", "RR", "RW", "WW"];
/** The formula's distance, and the length of the pipeline in such distances. */
const DISTANCES = [2, 1536] as const;
const LENGTHS = [2, 32] as const;
const LEAST_GROUPS = 16;
/** Fewer bytes than this per item are not worth a work-item. */
const LEAST_BYTES_PER_ITEM = 1;

export interface RandomPipeline extends PipelineProfile {
  readonly mode: PipelineMode;
}

function randomProfile(chip: Chip, dice: Dice): RandomPipeline {
  const weights = Array.from({ length: dice.pick(STAGE_COUNTS) }, () => (dice.chance(0.4) ? 16 : dice.size(2, 64)));
  const distance = dice.size(...DISTANCES) * (dice.integer(80, 125) / 100);
  const groupBytes = lastLevelBytes(chip) / distance;
  const largest = largestGroup(chip.gpu);
  const roomy = GROUP_SIZES.filter(
    (size) => size <= largest && groupBytes / size >= LEAST_BYTES_PER_ITEM * weights.length,
  );
  const groupSize = roomy.length > 0 ? dice.pick(roomy) : Math.min(largest, GROUP_SIZES[0]!);
  const sizes = weights.map((weight) => (groupBytes * weight) / sum(weights) / groupSize);
  let onGpu = dice.chance(0.5);
  const stages = sizes.map((bytesPerItem, index): StageProfile => {
    if (dice.chance(0.75)) onGpu = !onGpu;
    const common = Math.min(bytesPerItem, sizes[index - 1] ?? 0);
    return {
      name: `stage ${index + 1}`,
      device: onGpu ? "gpu" : "cpu",
      bytesPerItem,
      sharedBytesPerItem: common * (dice.chance(0.55) ? 1 : dice.integer(10, 90) / 100),
      sharing: dice.pick(ORDERS),
      operationsPerItem: bytesPerItem * (dice.chance(0.5) ? 1 : dice.size(1, 128) / 4),
    };
  });
  const groups = Math.max(LEAST_GROUPS, Math.ceil(distance * dice.size(...LENGTHS)));
  return { groups, groupSize, stages, mode: dice.chance(0.7) ? "parallel" : "serial" };
}

/** Seeded pipelines of two to four stages, sized to the chip's last level, in all sixteen sharing classes. */
export async function* randomPipelines(chip: Chip, count: number, seed: number): AsyncGenerator<Pipeline> {
  const profiles = Array.from({ length: count }, (_, index) =>
    randomProfile(chip, new Dice(randomAt(seed, index) * 2 ** 31)),
  );
  const kernels = await ProfileKernels.compile(profiles);
  for (const [index, profile] of profiles.entries()) {
    const stages = kernels.stages(profile, chip);
    yield { ...profile, name: `generated ${index + 1}`, chip, multipleOf: 1, stages, assumptions: [], warnings: [] };
  }
}
