import type { Chip } from "../chip/chip.js";
import { idleWatts } from "../plan/forecast.js";
import { correctedSides, type Corrections, coRunInputs, type DeviceCorrections, LOAD_FLOOR } from "./corrections.js";
import type { DatasetRow } from "./dataset.js";
import { boost, type BoostingSettings, type Example } from "./ensembles.js";
import { withoutUnits } from "./model-inputs.js";
import { aloneRows, type Device, isCoRun, slowdownsOf, type SweptWorkload } from "./swept-workload.js";
import { type Ensemble, ensembleOf, ensembleValue, sumOf } from "../support/trees.js";

type Part = keyof DeviceCorrections;

// The formulas are nearly right for most kernels and far off for a few. A low limit on residuals keeps those few from
// spoiling the rest.
const BASE = { depth: 5, leafRows: 12, featureShare: 0.25, randomThresholds: false, rowShare: 0.7 };
const SETTINGS: Record<Part, BoostingSettings> = {
  time: { ...BASE, trees: 220, scale: 0.25, residualLimit: 0.03, leafRows: 8 },
  scaling: { ...BASE, trees: 170, scale: 0.25, residualLimit: 0.04, depth: 6 },
  dramLoad: { ...BASE, trees: 40, scale: 0.2, residualLimit: 0.3 },
  watts: { ...BASE, trees: 40, scale: 0.15, residualLimit: 0.3, depth: 4 },
  slowdown: { ...BASE, trees: 110, scale: 0.2, residualLimit: 0.06, leafRows: 16 },
};

/** Measured rows are few and noisy, and nearly all are somewhat off. */
const MEASURED: BoostingSettings = { ...BASE, depth: 4, leafRows: 8, trees: 160, scale: 0.06, residualLimit: 0.25 };

const NOTHING: Ensemble = ensembleOf(0, []);
const UNCORRECTED = { time: NOTHING, scaling: NOTHING, dramLoad: NOTHING, watts: NOTHING, slowdown: NOTHING };

/** The logarithm of a single-device row's time over the formulas'. */
export function timeError(row: DatasetRow, device: Device): number {
  return Math.log(row[`${device}Seconds`] / row.formulas[`${device}Seconds`]);
}

function sideExamples(
  chip: Chip,
  { rows }: SweptWorkload,
  device: Device,
): Record<Exclude<Part, "slowdown">, Example[]> {
  const alone = aloneRows(rows, device);
  const { bandwidth } = (device === "gpu" && chip.gpu.discrete?.dram) || chip.dram;
  const examples = (some: readonly DatasetRow[], target: (row: DatasetRow) => number): Example[] =>
    some.map((row) => ({ inputs: row.features, target: target(row) })).filter(({ target }) => Number.isFinite(target));
  const seconds = (row: DatasetRow): number => row[`${device}Seconds`];
  return {
    time: examples(alone.slice(-1), (row) => timeError(row, device)),
    scaling: examples(alone.slice(0, -1), (row) => timeError(row, device) - timeError(alone.at(-1)!, device)),
    dramLoad: examples(alone, (row) => {
      const load = (row.dramBytes ?? NaN) / seconds(row) / bandwidth;
      return Math.log((load + LOAD_FLOOR) / (row.formulas[`${device}DramLoad`] + LOAD_FLOOR));
    }),
    watts: examples(alone, (row) => {
      const active = (row.joules ?? NaN) - idleWatts(chip) * row.seconds;
      return Math.log(active / seconds(row) / row.formulas[`${device}Watts`]);
    }),
  };
}

function slowdownExamples(corrections: Corrections, workload: SweptWorkload, device: Device): Example[] {
  const sides = correctedSides(corrections, workload.rows);
  return workload.rows.filter(isCoRun).flatMap((row) => {
    const [cpu, gpu] = [sides.cpu.get(row.config.cpuThreads), sides.gpu.get(row.config.gpuLevel)];
    const slowdowns = slowdownsOf(row, workload);
    if (!cpu || !gpu || !slowdowns) return [];
    return {
      inputs: coRunInputs(row, cpu, gpu),
      target: Math.log(slowdowns[device] / row.formulas[`${device}Slowdown`]),
    };
  });
}

/** Adds trees that fit what an ensemble still gets wrong. */
function extend(ensemble: Ensemble, examples: readonly Example[], settings: BoostingSettings, seed: number): Ensemble {
  const residuals = examples.map(({ inputs, target }) => ({
    inputs: withoutUnits(inputs),
    target: target - ensembleValue(ensemble, inputs),
  }));
  return sumOf(ensemble, boost(residuals, settings, seed));
}

function improve(start: Corrections, chip: Chip, workloads: readonly SweptWorkload[], seed: number): Corrections {
  const settingsOf = (part: Part): BoostingSettings =>
    workloads[0]?.origin === "measured"
      ? { ...MEASURED, trees: MEASURED.trees / (part === "time" ? 1 : 4) }
      : SETTINGS[part];
  const perDevice = (make: (device: Device) => DeviceCorrections): Corrections => ({
    cpu: make("cpu"),
    gpu: make("gpu"),
  });
  const alone = perDevice((device) => {
    const examples = workloads.map((workload) => sideExamples(chip, workload, device));
    const fit = (part: Exclude<Part, "slowdown">): Ensemble =>
      extend(
        start[device][part],
        examples.flatMap((each) => each[part]),
        settingsOf(part),
        seed,
      );
    return {
      ...start[device],
      time: fit("time"),
      scaling: fit("scaling"),
      dramLoad: fit("dramLoad"),
      watts: fit("watts"),
    };
  });
  return perDevice((device) => {
    const examples = workloads.flatMap((workload) => slowdownExamples(alone, workload, device));
    return { ...alone[device], slowdown: extend(alone[device].slowdown, examples, settingsOf("slowdown"), seed) };
  });
}

/** Boosts corrections to the formulas on simulated rows, and then corrections to those on measured rows. */
export function fitCorrections(chip: Chip, workloads: readonly SweptWorkload[], seed: number): Corrections {
  return (["simulated", "measured"] as const).reduce<Corrections>(
    (corrections, origin) =>
      improve(
        corrections,
        chip,
        workloads.filter((workload) => workload.origin === origin),
        seed,
      ),
    { cpu: UNCORRECTED, gpu: UNCORRECTED },
  );
}
