import type { PipelineObjective } from "./analytic/estimate.js";
import type { StageReport } from "./describe.js";
import { bytesPerGroup, cacheBytes, type Pipeline } from "./pipeline.js";

export interface Verdict {
  readonly pays: boolean;
  /** Of the objective, against the unpipelined run: simulated with a sweep, and otherwise predicted. */
  readonly saving: number;
  /** False when nothing that the stages share can pass on chip, so that only their overlap can help. */
  readonly onChipPath: boolean;
  readonly verdict: string;
}

/** A smaller saving is within the error of the answer, and not worth restructuring a program for. */
const LEAST_SAVING = 0.03;

export const OBJECTIVE_NAMES: Record<PipelineObjective, string> = { time: "time", energy: "DRAM energy" };

export function verdictOf(
  pipeline: Pipeline,
  stages: readonly StageReport[],
  objective: PipelineObjective,
  saving: number,
): Verdict {
  const { chip, mode, groups } = pipeline;
  const shares = stages.flatMap(({ sharing }) => sharing);
  const onChipPath = shares.some(({ onChip }) => onChip);
  const pays = saving >= LEAST_SAVING;
  const cost = OBJECTIVE_NAMES[objective];
  const onlyOverlap = mode === "parallel" ? "only the overlap helps" : "taking turns gains nothing";
  const fitsCaches = onChipPath && groups * bytesPerGroup(pipeline) <= cacheBytes(chip);
  const sentences = [
    pays
      ? `Pipelining saves ${Math.round(100 * saving)}% of the ${cost}.`
      : `Pipelining does not pay: it saves under ${100 * LEAST_SAVING}% of the ${cost}.`,
    shares.length === 0 && `The stages share no data, so ${onlyOverlap}.`,
    shares.length > 0 && !onChipPath && `${chip.name} has no on-chip path between the stages, so ${onlyOverlap}.`,
    !pays && fitsCaches && "All of the data fits the caches as it is.",
  ];
  return { pays, saving, onChipPath, verdict: sentences.filter(Boolean).join(" ") };
}
