import type { Subject } from "../analysis/analysis.js";
import type { Resources } from "../chip/configuration.js";
import { NO_SLOWDOWN, type Slowdowns } from "../plan/co-run.js";
import type { Forecast } from "../plan/forecast.js";
import { sum } from "../support/sums.js";
import { type CpuEstimate, CpuRoofline } from "./roofline/cpu-roofline.js";
import { type GpuEstimate, GpuRoofline } from "./roofline/gpu-roofline.js";
import { type SideEstimate, softMaximum } from "./roofline/side-estimate.js";
import { streamsOf } from "./roofline/streams.js";

const SHARPNESS = 6;

/** The fraction of its time for which a side keeps DRAM busy. */
export function dramLoad({ limits, seconds, launchSeconds }: SideEstimate): number {
  return limits.dram / (seconds - launchSeconds);
}

/** The formulas' forecast of a workload. It runs nothing, and keeps what it has worked out. */
export class AnalyticForecast implements Forecast {
  readonly #cpu: CpuRoofline;
  readonly #gpu: GpuRoofline;
  readonly #cpuSides: CpuEstimate[] = [];
  readonly #gpuSides: GpuEstimate[] = [];
  readonly #slowdowns: Slowdowns[][] = [];

  constructor(private readonly subject: Subject) {
    const streams = streamsOf(subject);
    this.#cpu = new CpuRoofline(subject, streams);
    this.#gpu = new GpuRoofline(subject, streams);
  }

  cpuAlone(threads: number): CpuEstimate {
    return (this.#cpuSides[threads] ??= this.#withinPowerLimit(this.#cpu.at(threads)));
  }

  gpuAlone(level: number): GpuEstimate {
    const { discrete } = this.subject.chip.gpu;
    return (this.#gpuSides[level] ??= discrete ? this.#gpu.at(level) : this.#withinPowerLimit(this.#gpu.at(level)));
  }

  /** Both sides stretch alike once they ask more of DRAM than it has, or draw more than the package may. */
  slowdowns({ cpuThreads, gpuLevel }: Resources): Slowdowns {
    if (cpuThreads === 0 || gpuLevel === 0 || this.subject.chip.gpu.discrete) return NO_SLOWDOWN;
    return ((this.#slowdowns[cpuThreads] ??= [])[gpuLevel] ??= this.#contend([
      this.cpuAlone(cpuThreads),
      this.gpuAlone(gpuLevel),
    ]));
  }

  #contend(sides: readonly SideEstimate[]): Slowdowns {
    const crowding = softMaximum([1, sum(sides.map(dramLoad))], SHARPNESS);
    const [cpu, gpu] = sides.map((side) => {
      const byMemory = crowding / softMaximum([1, dramLoad(side)], SHARPNESS);
      return Math.max(byMemory, this.#stretch(side, sides) / this.#stretch(side, [side]));
    });
    return { cpu: cpu!, gpu: gpu! };
  }

  /** What the running sides would draw, over what the package allows them. */
  powerDemand(running: readonly SideEstimate[]): number {
    const { powerLimit = Infinity, cpu, gpu } = this.subject.chip;
    const allowed = Math.max(1, powerLimit - cpu.idlePower - (gpu.discrete ? 0 : gpu.idlePower));
    return sum(running.map(({ coreWatts }) => coreWatts)) / allowed;
  }

  /** Power goes as the clock cubed, and time spent waiting for DRAM does not grow as the clock falls. */
  #stretch(side: SideEstimate, running: readonly SideEstimate[]): number {
    const clocked = Math.min(1, side.clockedShare);
    return 1 + clocked * (Math.cbrt(Math.max(1, this.powerDemand(running))) - 1);
  }

  #withinPowerLimit<Side extends SideEstimate>(side: Side): Side {
    const seconds = side.launchSeconds + (side.seconds - side.launchSeconds) * this.#stretch(side, [side]);
    return { ...side, seconds, watts: side.watts / Math.max(1, this.powerDemand([side])) };
  }
}
