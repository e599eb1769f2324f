// Fits the figures that the preset h100-host and the formulas call fitted, and prints them beside those in use.
import { Argument, type Command } from "commander";
import { mean } from "simple-statistics";
import { AnalyticForecast } from "../src/analytic/forecast.js";
import { FITTED } from "../src/analytic/roofline/fitted.js";
import { hardwareThreads } from "../src/chip/chip.js";
import { loadChip, simulate } from "../src/index.js";
import { loadSuite, suiteWorkloads } from "../src/learn/microbench/suite.js";
import { Simulation } from "../src/sim/simulation.js";
import { descend } from "../src/support/descend.js";
import { analyzeOnChip } from "../src/uses/analyze-on-chip.js";
import { FITTED_KERNELS, launches, measurements, subjectOf } from "./shared/h100-workloads.js";
import { subset } from "./shared/subset.js";
import { printHeader, printRow } from "./shared/table.js";

interface Problem {
  readonly start: Readonly<Record<string, number>>;
  loss(figures: readonly number[]): number | Promise<number>;
}

const error = (predicted: number, actual: number): number => Math.abs(Math.log(predicted / actual));

const COUNTS = ["cpu.prefetchLines", "gpu.loadsInFlight"];
const QUANTITIES = ["llc.bandwidth", "gpu.groupTurnover", "gpu.discrete.dram.activateInterval", "powerLimit"];

/** Simulated against measured times of each device alone. */
async function h100Host(): Promise<Problem> {
  const fields = [...COUNTS, ...QUANTITIES];
  const preset = await loadChip("h100-host");
  const valueOf = (field: string): number =>
    field.split(".").reduce((part, key) => Object(part)[key], preset as unknown) as number;
  const loss = async (figures: readonly number[]): Promise<number> => {
    const set = fields.map(
      (field, at) => `${field}=${COUNTS.includes(field) ? Math.round(figures[at]!) : figures[at]}`,
    );
    const chip = await loadChip("h100-host", { set });
    const errors: number[] = [];
    for (const launch of subset(launches, ({ id }) => id).filter(({ name }) => FITTED_KERNELS.includes(name))) {
      const subject = await subjectOf(launch, chip);
      const onGpu = measurements("gpu_shapes", launch).find((row) => row.is_default === 1)!;
      errors.push(error(1e3 * simulate(subject, { cpuThreads: 0 }).seconds, onGpu.time_ms));
      for (const { threads, time_ms } of measurements("cpu_threads", launch).slice(0, 1))
        errors.push(error(1e3 * simulate(subject, { cpuThreads: threads, gpuLevel: 0 }).cpuSeconds, time_ms));
    }
    return mean(errors);
  };
  return { start: Object.fromEntries(fields.map((field) => [field, valueOf(field)])), loss };
}

/** The formulas' times against simulated ones, on the quick suite. */
async function formulas(): Promise<Problem> {
  const chip = await loadChip("picasso");
  const cases = [];
  for await (const { workload } of suiteWorkloads(subset(loadSuite("quick", 1, chip), ({ family }) => family))) {
    const subject = analyzeOnChip(workload, chip);
    const simulation = new Simulation(subject);
    cases.push({ subject, cpu: simulation.cpuAlone().seconds, gpu: simulation.gpuAlone().seconds });
  }
  const simulated = cases;
  const loss = (figures: readonly number[]): number => {
    Object.assign(FITTED, Object.fromEntries(Object.keys(FITTED).map((name, at) => [name, figures[at]])));
    const errors = simulated.flatMap(({ subject, cpu, gpu }) => {
      const estimate = new AnalyticForecast(subject);
      return [error(estimate.cpuAlone(hardwareThreads(chip)).seconds, cpu), error(estimate.gpuAlone(8).seconds, gpu)];
    });
    return mean(errors);
  };
  return { start: { ...FITTED }, loss };
}

const PROBLEMS = { "h100-host": h100Host, formulas };

async function run(name: keyof typeof PROBLEMS): Promise<void> {
  const { start, loss } = await PROBLEMS[name]();
  const before = await loss(Object.values(start));
  const fitted = await descend(Object.values(start), loss, 2);
  printHeader("Figure", "In use", "Fitted");
  Object.entries(start).forEach(([field, value], at) => printRow(field, value, fitted.figures[at]!.toPrecision(3)));
  printRow("Mean error of the logarithm", before.toFixed(3), fitted.loss.toFixed(3));
}

export default (command: Command): Command =>
  command.addArgument(new Argument("<what>", "whose figures to fit").choices(Object.keys(PROBLEMS))).action(run);
