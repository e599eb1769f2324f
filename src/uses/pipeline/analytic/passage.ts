import { type Bytes, sharesLastLevel } from "../../../chip/chip.js";
import { sum } from "../../../support/sums.js";
import { cpuCacheBytes, type Pipeline, type Share, type Stage } from "../pipeline.js";

/** How quickly a cache stops hitting as the bytes between two uses outgrow it. */
const STEEPNESS = 4;

function fits(bytes: Bytes, capacity: Bytes): number {
  return 1 / (1 + (Math.max(0, bytes) / capacity) ** STEEPNESS);
}

/** The size of the cache through which a share can pass to its consumer: 0 when it must go through DRAM. */
export function pathBytes({ chip, stages }: Pipeline, { from, order }: Share, consumer: number): Bytes {
  const devices = [stages[from]!.device, stages[consumer]!.device];
  if (!devices.includes("gpu")) return chip.llc?.size ?? chip.cpu.l2.size;
  const kept = devices[0] === "cpu" || order[0] === "W" || chip.llc?.gpu === "read-inclusive";
  if (sharesLastLevel(chip) && kept) return chip.llc!.size;
  return devices.includes("cpu") ? 0 : chip.gpu.l2.size;
}

/** The fraction of a share that its consumer finds in a cache that spares it DRAM. */
export function passedOnChip(pipeline: Pipeline, share: Share, consumer: number, distance: number): number {
  const { chip, groups, groupSize, mode, stages } = pipeline;
  const capacity = pathBytes(pipeline, share, consumer);
  if (capacity === 0) return 0;
  const chunkBytes = (some: readonly Stage[]): Bytes =>
    distance * groupSize * sum(some.map(({ bytesPerItem }) => bytesPerItem));
  const [producer, between] = [stages[share.from]!, stages.slice(share.from + 1, consumer)];
  // Between two uses of a line come whole rounds if the stages overlap, and otherwise on average half of each chunk.
  const overlaps = mode === "parallel" && distance < groups;
  const age = overlaps
    ? chunkBytes(stages) * (consumer - share.from)
    : chunkBytes(between) + chunkBytes([producer, stages[consumer]!]) / 2;
  const direct = fits(age, capacity);
  if (producer.device === "gpu" || chip.llc?.policy !== "victim") return direct;

  // A victim cache gets the CPU's lines only once its second levels spill them.
  const secondLevels = cpuCacheBytes(chip);
  const onCpu = chunkBytes(overlaps ? stages.filter(({ device }) => device === "cpu") : [producer]);
  const held = Math.min(1, secondLevels / onCpu);
  const spilled = (1 - held) * fits(overlaps ? age * (1 - held) : age - secondLevels / 2, capacity);
  const supplied = !chip.llc.speculativeRead
    ? 1
    : stages[consumer]!.device === "cpu"
      ? chip.cpu.l2.size / secondLevels
      : 0;
  const fromCpu = spilled + fits(onCpu, secondLevels) * held * supplied;
  const relayed = relayedPart(pipeline, share);
  return relayed * direct + (1 - relayed) * fromCpu;
}

/** The part of a share that its producer had from the GPU and passes on in place, so that the last level has it. */
function relayedPart({ stages }: Pipeline, { from, bytesPerItem }: Share): number {
  const producer = stages[from]!;
  const received = sum(producer.shares.map((share) => (stages[share.from]!.device === "gpu" ? share.bytesPerItem : 0)));
  const both = received + bytesPerItem - (producer.bytesPerItem - producer.exclusiveBytesPerItem);
  return Math.max(0, Math.min(1, both / bytesPerItem));
}
