import type { Subject } from "../../analysis/analysis.js";
import { AnalyticForecast } from "../../analytic/forecast.js";
import { FULL_GPU, residentGroups } from "../../chip/configuration.js";
import type { ModelOptions } from "../../learn/choose-model.js";
import { Simulation } from "../../sim/simulation.js";
import { withLocalSize } from "../../workload/load-workload.js";
import { groupCount, volume } from "../../workload/workload.js";
import { analyzeOnChip } from "../analyze-on-chip.js";
import { features, type KernelFeatures } from "../features/features.js";
import { predict, type Prediction, type PredictOptions } from "./predict.js";

/** One GPU level, alone and without transfers. Rates are work-items a second. */
export interface RooflinePoint {
  readonly level: number;
  readonly warpsPerUnit: number;
  readonly formulas: number;
  readonly simulated?: number;
}

/** What a report shows of a workload, beside the answer itself. */
export interface Exhibits {
  readonly features: KernelFeatures;
  /** By each method that the chip has. */
  readonly predictions: readonly Prediction[];
  readonly roofline: readonly RooflinePoint[];
  /** With `simulate`: the first prediction's threads and level at some shares. */
  readonly simulatedShares: readonly { readonly gpuShare: number; readonly seconds: number }[];
}

export interface ExhibitOptions extends ModelOptions, Pick<PredictOptions, "method" | "objective"> {
  /** Another work-group shape than the workload's. */
  readonly local?: readonly number[];
  /** Adds simulated points to the predicted curves. */
  readonly simulate?: boolean;
}

const SHARE_STEPS = 10;

export async function exhibits(given: Subject, { local, ...options }: ExhibitOptions = {}): Promise<Exhibits> {
  const subject = local ? analyzeOnChip(withLocalSize(given.workload, local), given.chip) : given;
  const { workload, chip, analysis } = subject;
  const { objective = "time" } = options;
  const first = await predict(subject, options);
  const predictions = [
    first,
    ...(first.method === "learned" ? [await predict(subject, { method: "analytic", objective })] : []),
  ];
  const simulation = options.simulate ? new Simulation(subject) : undefined;
  const estimate = new AnalyticForecast(subject);
  const { groupsPerUnit, warpsPerGroup } = analysis.occupancy;
  const items = volume(workload.launch.global);
  const roofline = Array.from({ length: FULL_GPU }, (_, step): RooflinePoint => {
    const level = step + 1;
    const resident = Math.min(groupCount(workload.launch), residentGroups(level, chip.gpu.units, groupsPerUnit));
    return {
      level,
      warpsPerUnit: (resident * warpsPerGroup) / chip.gpu.units,
      formulas: items / estimate.gpuAlone(level).seconds,
      simulated: simulation && items / simulation.gpuAlone(level).seconds,
    };
  });
  const split = first.shares.find(({ config }) => config.cpuThreads > 0 && config.gpuLevel > 0)?.config;
  const simulatedShares =
    simulation && split
      ? Array.from({ length: SHARE_STEPS + 1 }, (_, step) => step / SHARE_STEPS).map((gpuShare) => ({
          gpuShare,
          seconds: simulation.run({ ...split, gpuShare }).seconds,
        }))
      : [];
  return { features: features(subject), predictions, roofline, simulatedShares };
}
