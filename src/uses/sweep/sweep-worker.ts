import type { Chip } from "../../chip/chip.js";
import type { Resources } from "../../chip/configuration.js";
import { type DatasetRow, datasetRows } from "../../learn/dataset.js";
import type { FamilyWorkload } from "../../learn/microbench/suite.js";
import { trainingGrid } from "../../learn/training-grid.js";
import { legalGrid } from "../../plan/grid.js";
import { Simulation } from "../../sim/simulation.js";
import { InputError } from "../../support/errors.js";
import { analyzeOnChip } from "../analyze-on-chip.js";

/** `sampled` is the few points that training needs. */
export type GridChoice = "sampled" | "full";

export interface SweepTask extends FamilyWorkload {
  readonly id: string;
  readonly chip: Chip;
  readonly grid: GridChoice;
  /** Points that an earlier sweep has written. */
  readonly done: readonly Resources[];
}

/** An error loses its class on the way out of a worker, so a refusal comes back as a value. */
export type SweepOutcome = { readonly rows: DatasetRow[] } | { readonly refusal: string };

function simulate({ workload, id, family, chip, grid, done }: SweepTask): DatasetRow[] {
  const subject = analyzeOnChip(workload, chip);
  const points = (grid === "full" ? legalGrid(subject) : trainingGrid(subject)).filter(
    (point) => !done.some(({ cpuThreads, gpuLevel }) => cpuThreads === point.cpuThreads && gpuLevel === point.gpuLevel),
  );
  if (points.length === 0) return [];
  const simulation = new Simulation(subject);
  const observations = points.map((point) => {
    const { config, seconds, cpuSeconds, gpuSeconds, transferSeconds, joules, dram } = simulation.best(point);
    const slowdowns = point.cpuThreads > 0 && point.gpuLevel > 0 ? simulation.slowdowns(point) : undefined;
    const dramBytes = dram.readBytes + dram.writeBytes;
    return { config, seconds, cpuSeconds, gpuSeconds, transferSeconds, joules, dramBytes, slowdowns };
  });
  return datasetRows({ subject, id, family }, "simulated", observations);
}

export default function sweepWorkload(task: SweepTask): SweepOutcome {
  try {
    return { rows: simulate(task) };
  } catch (error) {
    if (error instanceof InputError) return { refusal: error.message };
    throw error;
  }
}
