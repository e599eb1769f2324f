import type { Subject } from "../analysis/analysis.js";
import { resourceGrid, type Resources } from "../chip/configuration.js";
import { groupCount } from "../kernel/workload.js";
import { firstWhere } from "../support/bisect.js";
import { type Forecast, transferTimes } from "./forecast.js";
import { DEFAULT_THRESHOLDS, glindaSplit, whyNotWorthSplitting } from "./glinda.js";
import type { Plan, SplitPlanner } from "./split-planner.js";

/** A setting within this factor of the fastest has reached the roof. */
const SATURATION = 1.02;

/** The least setting beyond which a device gains nothing: its bandwidth is saturated, or its caches overflow. */
function saturating(subject: Subject, field: keyof Resources, seconds: (setting: number) => number): number {
  const settings = resourceGrid(subject.chip)
    .map((point) => point[field])
    .filter((setting) => setting > 0);
  const fastest = Math.min(...settings.map(seconds));
  return Math.min(...settings.filter((setting) => seconds(setting) <= SATURATION * fastest));
}

/** The analytic method: each device at the ridge of its roofline, and Glinda's split and decision between them. */
export function formulaPlan(subject: Subject, forecast: Forecast, planner: SplitPlanner): Plan {
  const { workload, chip, analysis } = subject;
  const cpuThreads = saturating(subject, "cpuThreads", (threads) => forecast.cpuAlone(threads).seconds);
  const gpuLevel = saturating(subject, "gpuLevel", (level) => forecast.gpuAlone(level).seconds);
  const onCpu = planner.at({ cpuThreads, gpuLevel: 0, gpuShare: 0 });
  const onGpu = planner.at({ cpuThreads: 0, gpuLevel, gpuShare: 1 });
  if (workload.only) return workload.only === "cpu" ? onCpu : onGpu;
  const single = onGpu.seconds < onCpu.seconds ? onGpu : onCpu;
  if (analysis.splitObstacle) return single;

  const groups = groupCount(workload.launch);
  const times = {
    cpuSeconds: onCpu.seconds,
    gpuSeconds: forecast.gpuAlone(gpuLevel).seconds,
    ...transferTimes(subject),
  };
  const thresholds = { ...DEFAULT_THRESHOLDS, minSavingSeconds: chip.gpu.launchLatency };
  const split = glindaSplit(times, { groups, cpuFill: cpuThreads, gpuFill: chip.gpu.units }, thresholds);
  if (split.decision !== "both") return single;
  // Glinda's share is of the work, which need not be even over the groups.
  const gpuGroups = firstWhere(1, groups - 1, (end) => analysis.workShare({ first: 0, end }) >= split.gpuShare - 1e-9);
  const both = planner.at({ cpuThreads, gpuLevel, gpuShare: gpuGroups / groups });
  // Unlike Glinda's formula, the planner knows that the devices slow each other down.
  return whyNotWorthSplitting(single.seconds, both.seconds, thresholds) ? single : both;
}
