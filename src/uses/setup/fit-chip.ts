// Fits the figures that no probe isolates: the costs of the runtime's code, and those of launching, copying and joining.
import { median } from "simple-statistics";
import type { Subject } from "../../analysis/analysis.js";
import { runtimeWork } from "../../analysis/cpu-code.js";
import { blockCycles } from "../../analysis/runtime-work.js";
import { AnalyticForecast } from "../../analytic/forecast.js";
import { joined } from "../../analytic/roofline/cpu-roofline.js";
import type { Chip } from "../../chip/chip.js";
import { gpuGroups } from "../../chip/configuration.js";
import type { Runtime } from "../../chip/runtime-costs.js";
import type { Observation } from "../../learn/dataset.js";
import { descend } from "../../support/descend.js";
import { sum } from "../../support/sums.js";
import { groupCount } from "../../workload/workload.js";

/** A microbenchmark and what its runs took. */
export interface Measured {
  readonly subject: Subject;
  readonly runs: readonly Observation[];
}

type Figures = Record<string, number>;

/** Errors beyond this count as their size and not its square, so that a few odd kernels do not lead. */
const NOISE = 0.15;
/** A figure that few kernels depend on stays near where it began: moving by a factor of e costs this many kernels' error. */
const STIFFNESS = 0.3;
const PASSES = 3;

/** The figures under which the times that `predicted` gives come nearest to the measured ones. */
async function fitted<Fit extends Figures>(
  start: Fit,
  measured: readonly number[],
  predicted: (figures: Fit) => number[],
): Promise<Fit> {
  const [names, first] = [Object.keys(start), Object.values(start)];
  const named = (figures: readonly number[]): Fit =>
    Object.fromEntries(names.map((name, at) => [name, figures[at]])) as Fit;
  const loss = (figures: readonly number[]): number =>
    sum(predicted(named(figures)).map((seconds, at) => Math.hypot(NOISE, Math.log(seconds / measured[at]!)) - NOISE)) +
    STIFFNESS * sum(figures.map((figure, at) => Math.log(figure / first[at]!) ** 2));
  let figures: readonly number[] = first;
  for (let pass = 0; pass < PASSES && measured.length > 0; pass++)
    ({ figures } = await descend(figures, loss, pass === 0 ? 16 : 2, 1e-5));
  return named(figures.map((figure) => Number(figure.toPrecision(3))));
}

async function withFittedCpu(chip: Chip, all: readonly Measured[]): Promise<Chip> {
  const { cpu, dram } = chip;
  const { cycles, ...gains } = cpu.runtime!;
  const cases = all.flatMap(({ subject: given, runs }) => {
    const subject = { ...given, chip };
    const [forecast, work] = [new AnalyticForecast(subject), runtimeWork(subject)];
    const computing = (runtime: Runtime): number =>
      sum(work.map((block, at) => blockCycles(block, runtime).all * subject.analysis.blockExecutions[at]!));
    return runs
      .filter(({ config }) => config.gpuShare === 0)
      .map(({ config, seconds }) => {
        const side = forecast.cpuAlone(config.cpuThreads);
        return { seconds, side, computing, perCycle: side.computingSeconds / computing(cpu.runtime!) };
      });
  });
  const others = { launchLatency: cpu.launchLatency, missTime: cpu.tlb!.missTime, bandwidth: dram.bandwidth };
  const runtimeOf = ({ itemVectorGain, loopVectorGain, chainStretch, ...rest }: Figures): Runtime =>
    ({
      itemVectorGain,
      loopVectorGain,
      chainStretch,
      cycles: Object.fromEntries(Object.keys(cycles).map((work) => [work, rest[work]])),
    }) as Runtime;
  const fit = await fitted(
    { ...others, ...gains, ...cycles },
    cases.map(({ seconds }) => seconds),
    (figures) => {
      const runtime = runtimeOf(figures);
      return cases.map(({ side: { limits, computingSeconds, walks }, computing, perCycle }) => {
        const latency = limits.latency - computingSeconds + perCycle * computing(runtime);
        const misses = limits.misses + walks * (figures.missTime - others.missTime);
        return (
          figures.launchLatency +
          joined({ ...limits, latency, misses, dram: (limits.dram * others.bandwidth) / figures.bandwidth })
        );
      });
    },
  );
  return {
    ...chip,
    cpu: {
      ...cpu,
      runtime: runtimeOf(fit),
      launchLatency: fit.launchLatency,
      // Real kernels take longer to start than the probes' empty one, queued or not.
      queuedLaunchLatency:
        cpu.queuedLaunchLatency &&
        Number(((cpu.queuedLaunchLatency * fit.launchLatency) / cpu.launchLatency).toPrecision(3)),
      tlb: { ...cpu.tlb!, missTime: fit.missTime },
    },
    dram: { ...dram, bandwidth: fit.bandwidth },
  };
}

/** Copies that are queued together hide much of each other's latency, which a lone one does not show. */
async function withFittedLink(chip: Chip, all: readonly Measured[]): Promise<Chip> {
  const { discrete } = chip.gpu;
  if (!discrete) return chip;
  const cases = all.flatMap(({ subject: { workload, analysis }, runs }) =>
    runs
      .filter(({ config, transferSeconds }) => config.gpuShare > 0 && transferSeconds > 0)
      .map(({ config, transferSeconds }) => ({
        transferSeconds,
        ...analysis.transfers({ first: 0, end: gpuGroups(config.gpuShare, groupCount(workload.launch)) }),
      })),
  );
  const link = await fitted(
    { ...discrete.link },
    cases.map(({ transferSeconds }) => transferSeconds),
    ({ bandwidth, latency }) =>
      cases.map(
        ({ toDeviceBytes, fromDeviceBytes, copies }) =>
          (toDeviceBytes + fromDeviceBytes) / bandwidth + copies * latency,
      ),
  );
  return { ...chip, gpu: { ...chip.gpu, discrete: { ...discrete, link } } };
}

/** Over short co-runs that the CPU ends, what they take beyond its part of its time alone. */
function joinLatency({ cpu }: Chip, all: readonly Measured[]): number {
  const excesses = all.flatMap(({ subject, runs }) =>
    runs.flatMap(({ config: { cpuThreads, gpuShare }, seconds, cpuSeconds, gpuSeconds, transferSeconds }) => {
      const alone = runs.find(({ config }) => config.gpuShare === 0 && config.cpuThreads === cpuThreads);
      const groups = groupCount(subject.workload.launch);
      if (!alone || gpuShare % 1 === 0 || cpuSeconds < gpuSeconds + transferSeconds) return [];
      const share = subject.analysis.workShare({ first: gpuGroups(gpuShare, groups), end: groups });
      const part = cpu.launchLatency + share * Math.max(0, alone.seconds - cpu.launchLatency);
      return part < 10 * cpu.launchLatency ? seconds - part : [];
    }),
  );
  return excesses.length === 0 ? cpu.launchLatency : Number(Math.max(0, median(excesses)).toPrecision(3));
}

export async function fitChip(calibrated: Chip, all: readonly Measured[]): Promise<Chip> {
  let chip = await withFittedLink(calibrated, all);
  // How long a miss goes unhidden depends on the code's speed, so the second round sees it better.
  for (let round = 0; round < 2 && chip.cpu.runtime; round++) chip = await withFittedCpu(chip, all);
  return { ...chip, joinLatency: chip.only ? 0 : joinLatency(chip, all) };
}
