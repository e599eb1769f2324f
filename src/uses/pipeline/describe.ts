import { sum } from "../../support/sums.js";
import { pathBytes } from "./analytic/passage.js";
import type { StageDevice } from "./file.js";
import { type Pipeline, sharingClass } from "./pipeline.js";

export interface ShareReport {
  /** The earlier stage, counted from 0. */
  readonly from: number;
  readonly buffer?: string;
  /** Such as "GC WR". */
  readonly class: string;
  readonly bytesPerItem: number;
  /** Whether the chip has a cache through which these bytes can pass. */
  readonly onChip: boolean;
}

export interface StageReport {
  readonly name: string;
  readonly device: StageDevice;
  readonly bytesPerItem: number;
  /** With earlier stages, and with none. */
  readonly sharedBytesPerItem: number;
  readonly exclusiveBytesPerItem: number;
  /** The work-groups by which it stays behind the stage before. */
  readonly halo: number;
  readonly sharing: readonly ShareReport[];
}

export function describeStages(pipeline: Pipeline): StageReport[] {
  const { stages } = pipeline;
  return stages.map((stage, index) => ({
    name: stage.name,
    device: stage.device,
    bytesPerItem: stage.bytesPerItem,
    sharedBytesPerItem: sum(stage.shares.map(({ bytesPerItem }) => bytesPerItem)),
    exclusiveBytesPerItem: stage.exclusiveBytesPerItem,
    halo: stage.lag - (stages[index - 1]?.lag ?? 0),
    sharing: stage.shares.map((share) => ({
      from: share.from,
      buffer: share.buffer,
      class: sharingClass(stages[share.from]!, stage, share.order),
      bytesPerItem: share.bytesPerItem,
      onChip: pathBytes(pipeline, share, index) > 0,
    })),
  }));
}
