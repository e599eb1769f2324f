import type { Slowdowns } from "../plan/co-run.js";
import { evenProblem } from "../plan/device-time.js";
import { Planner } from "../plan/planner.js";
import type { Description } from "./model-inputs.js";
import { aloneRows, type Candidate, type Device, DEVICES, settingOf } from "./swept-workload.js";
import { type Ensemble, ensembleValue } from "../support/trees.js";

/** Each ensemble predicts the logarithm of what happens over what the formulas say. */
export interface DeviceCorrections {
  /** The time alone, in full. */
  readonly time: Ensemble;
  /** The time at a lower setting over that in full. Kept apart, so that an error in `time` cannot reorder the settings. */
  readonly scaling: Ensemble;
  readonly dramLoad: Ensemble;
  readonly watts: Ensemble;
  /** Beside the other device. It also sees what the other ensembles predict: see `coRunInputs`. */
  readonly slowdown: Ensemble;
}

export type Corrections = Readonly<Record<Device, DeviceCorrections>>;

/** One device alone at one setting, corrected. */
export interface CorrectedSide {
  readonly seconds: number;
  /** DRAM traffic over the peak bandwidth. */
  readonly dramLoad: number;
}

/** Added to a load before its logarithm is taken, since differences between loads this small do not matter. */
export const LOAD_FLOOR = 0.1;

/** Corrects one device's settings, given its description in full. */
export function sideCorrector(
  corrections: Corrections,
  device: Device,
  full: Description,
): (at: Description) => CorrectedSide {
  const { time, scaling, dramLoad } = corrections[device];
  const inFull = ensembleValue(time, full.features);
  return (at) => {
    const { features, formulas } = at;
    const load = (formulas[`${device}DramLoad`] + LOAD_FLOOR) * Math.exp(ensembleValue(dramLoad, features));
    return {
      seconds: formulas[`${device}Seconds`] * Math.exp(inFull + (at === full ? 0 : ensembleValue(scaling, features))),
      dramLoad: Math.max(0, load - LOAD_FLOOR),
    };
  };
}

/** How many inputs `coRunInputs` adds. */
export const CO_RUN_INPUTS = 4;

/** The features of a co-run, followed by the corrected figures of its sides. */
export function coRunInputs({ features }: Description, cpu: CorrectedSide, gpu: CorrectedSide): number[] {
  return features.concat(cpu.dramLoad, gpu.dramLoad, cpu.dramLoad + gpu.dramLoad, cpu.seconds / gpu.seconds);
}

export function correctedSlowdowns(
  corrections: Corrections,
  at: Description,
  cpu: CorrectedSide,
  gpu: CorrectedSide,
): Slowdowns {
  const inputs = coRunInputs(at, cpu, gpu);
  const of = (device: Device): number =>
    Math.max(1, at.formulas[`${device}Slowdown`] * Math.exp(ensembleValue(corrections[device].slowdown, inputs)));
  return { cpu: of("cpu"), gpu: of("gpu") };
}

/** Per device, the corrected side of each setting at which it runs alone among the candidates. */
export function correctedSides(
  corrections: Corrections,
  candidates: readonly Candidate[],
): Record<Device, Map<number, CorrectedSide>> {
  const [cpu, gpu] = DEVICES.map((device) => {
    const alone = aloneRows(candidates, device);
    const correct = alone.length > 0 ? sideCorrector(corrections, device, alone.at(-1)!) : undefined;
    return new Map(alone.map((row) => [settingOf(device, row.config), correct!(row)]));
  });
  return { cpu: cpu!, gpu: gpu! };
}

const GROUPS = 10_000;

/** A candidate's time at its balanced share, from each side's time alone. */
export function balancedSeconds(
  { config, formulas }: Candidate,
  cpuSeconds: number,
  gpuSeconds: number,
  slowdowns: Slowdowns,
): number {
  const cpu = { seconds: cpuSeconds * slowdowns.cpu, fixedSeconds: 0 };
  const gpu = {
    seconds: gpuSeconds * slowdowns.gpu + formulas.transferSeconds,
    fixedSeconds: formulas.fixedTransferSeconds,
  };
  return new Planner(evenProblem(GROUPS, cpu, gpu)).using(config)!.seconds;
}

/** The time of each of one workload's rows. A dataset knows too little of a launch to tell, so its work counts as even. */
export function correctedSeconds(corrections: Corrections, candidates: readonly Candidate[]): number[] {
  const sides = correctedSides(corrections, candidates);
  return candidates.map((candidate) => {
    const { config, formulas } = candidate;
    const [cpu, gpu] = [sides.cpu.get(config.cpuThreads), sides.gpu.get(config.gpuLevel)];
    const byFormula = { cpu: formulas.cpuSlowdown, gpu: formulas.gpuSlowdown };
    const slowdowns = cpu && gpu ? correctedSlowdowns(corrections, candidate, cpu, gpu) : byFormula;
    return balancedSeconds(
      candidate,
      cpu?.seconds ?? formulas.cpuSeconds,
      gpu?.seconds ?? formulas.gpuSeconds,
      slowdowns,
    );
  });
}
