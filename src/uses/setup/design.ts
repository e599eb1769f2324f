// Which microbenchmarks are measured, and how.
import type { Subject } from "../../analysis/analysis.js";
import { AnalyticForecast } from "../../analytic/forecast.js";
import { type Chip, hardwareThreads } from "../../chip/chip.js";
import { type Configuration, FULL_GPU } from "../../chip/configuration.js";
import { largestGroup } from "../../chip/occupancy.js";
import type { Testbed } from "../../device/testbed.js";
import type { Observation } from "../../learn/dataset.js";
import { codePieces } from "../../learn/microbench/code-pieces.js";
import { composeKernel, PIECES } from "../../learn/microbench/compose.js";
import { fullResources } from "../../plan/grid.js";
import { sum } from "../../support/sums.js";
import { MiB } from "../../support/units.js";
import { loadSubject } from "../subject.js";

/** Another sequence than that of the simulated suites. */
const SEED = 77;
/** Filling buffers costs more than running on them, and a launch of a few milliseconds tells as much as a longer one. */
const MOST_BYTES = 200 * MiB;
const MOST_SECONDS = 0.03;
const LEVELS = [1, 2, 4, 6];

/** The `index`th microbenchmark of an endless sequence, sized for the chip. */
export async function microbenchmark(chip: Chip, index: number): Promise<{ family: string; subject: Subject }> {
  const limits = {
    groupSize: largestGroup(chip.gpu),
    items: 2 ** 24,
    iterations: 2 ** 22 * Math.min(16, hardwareThreads(chip)),
    bufferBytes: 32 * MiB,
  };
  const { name, family, ...launch } = composeKernel(SEED, index, limits, [...PIECES, ...codePieces]);
  return { family, subject: await loadSubject({ ...launch, file: `${name}.cl`, warm: index % 6 !== 5 }, chip) };
}

/** Each device alone, and in turn for some of the microbenchmarks: both together, a throttle, and fewer threads. */
export async function runDesign(testbed: Testbed, subject: Subject, index: number): Promise<Observation[]> {
  const { cpuThreads, gpuLevel } = fullResources(subject);
  const forecast = new AnalyticForecast(subject);
  const seconds = cpuThreads > 0 ? forecast.cpuAlone(cpuThreads).seconds : forecast.gpuAlone(gpuLevel).seconds;
  if (seconds > MOST_SECONDS || sum(subject.analysis.buffers.map(({ bytes }) => bytes)) > MOST_BYTES) return [];

  const runs: Observation[] = [];
  const run = async (config: Configuration): Promise<number> => {
    const { seconds, cpuSeconds, gpuSeconds, transferSeconds } = await testbed.measure(subject, config);
    runs.push({ config, seconds, cpuSeconds, gpuSeconds, transferSeconds });
    return seconds;
  };
  const onCpu = async (threads: number): Promise<number> =>
    threads && run({ cpuThreads: threads, gpuLevel: 0, gpuShare: 0 });
  const onGpu = async (level: number): Promise<number> => level && run({ cpuThreads: 0, gpuLevel: level, gpuShare: 1 });
  const together = async (threads: number, level: number, cpu: number, gpu: number): Promise<void> => {
    if (cpu === 0 || gpu === 0 || subject.analysis.splitObstacle !== undefined) return;
    await run({ cpuThreads: threads, gpuLevel: level, gpuShare: Math.min(0.95, Math.max(0.05, cpu / (cpu + gpu))) });
  };

  const [cpu, gpu] = [await onCpu(cpuThreads), await onGpu(gpuLevel)];
  if (index % 4 === 0) await together(cpuThreads, FULL_GPU, cpu, gpu);
  if (index % 8 === 2) {
    const threads = cpu < MOST_SECONDS / 3 ? cpuThreads >> (1 + ((index >> 3) % 2)) : 0;
    const level = gpuLevel && LEVELS[(index >> 4) % LEVELS.length]!;
    const [fewer, lower] = [await onCpu(threads), await onGpu(level)];
    // Only where the devices share memory can less of each be faster.
    if (!subject.chip.gpu.discrete) await together(threads, level, fewer, lower);
  }
  return runs;
}
