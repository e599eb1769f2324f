import { writeFileSync } from "node:fs";
import type { Command } from "commander";
import { geometricMean, median, quantile } from "simple-statistics";
import { loadChip, simulate, simulateLevels } from "../src/index.js";
import { leastBy } from "../src/support/least-by.js";
import {
  coRuns,
  curveOf,
  FITTED_KERNELS,
  type Launch,
  launches,
  measurements,
  subjectOf,
} from "./shared/h100-workloads.js";
import { type JsonFlag, jsonOption, printJson } from "./shared/json.js";
import { inParallel } from "./shared/parallel.js";
import { ofBest } from "./shared/share-curve.js";
import { subset } from "./shared/subset.js";
import { percent, printHeader, printRow } from "./shared/table.js";

const GPU_ALONE = { cpuThreads: 0 };

interface Pair {
  readonly simulated: number;
  readonly measured: number;
}

type Series = "gpu" | "shapes" | "levels" | "cpu" | "sectors" | "dram";

/** Times are in milliseconds. `cpu` starts with 16 threads. */
interface Result extends Readonly<Record<Series, readonly Pair[]>> {
  readonly id: string;
  readonly scored: boolean;
  /** The simulator's choices, each of the measured best. */
  readonly shape: number;
  readonly split?: number;
}

interface Flags extends JsonFlag {
  readonly plot?: string;
  readonly set?: readonly string[];
  readonly rows?: boolean;
}

const timed = (row: { time_ms: number }, seconds: number): Pair => ({
  simulated: seconds * 1e3,
  measured: row.time_ms,
});

export async function validate({ launch, set }: Flags & { launch: Launch }): Promise<Result> {
  const chip = await loadChip("h100-host", { set });
  const onHost = await subjectOf(launch, chip, { dataOn: "host" });
  const shapes = [];
  for (const row of measurements("gpu_shapes", launch)) {
    const local = [row.local_x, row.local_y, row.local_z].slice(0, launch.global.length);
    const { seconds } = simulate(await subjectOf(launch, chip, { local }), GPU_ALONE);
    shapes.push({ ...timed(row, seconds), isDefault: row.is_default === 1 });
  }
  const throttled = measurements("gpu_throttle", launch).filter(
    (row) => row.method === "persistent" && row.max_groups_per_sm === 8,
  );
  const levels = throttled.map(({ level }) => level);
  const byLevel = simulateLevels(await subjectOf(launch, chip), levels, GPU_ALONE);
  const cold = simulate(await subjectOf(launch, chip, { warm: false }), GPU_ALONE);
  const counted = measurements("counters", launch)[0]!;
  const curve = curveOf(coRuns(launch));
  return {
    id: launch.id,
    scored: !FITTED_KERNELS.includes(launch.name),
    shapes,
    gpu: shapes.filter(({ isDefault }) => isDefault),
    levels: throttled.map((row, at) => timed(row, byLevel[at]!.seconds)),
    cpu: measurements("cpu_threads", launch).map((row) =>
      timed(row, simulate(onHost, { cpuThreads: row.threads, gpuLevel: 0 }).seconds),
    ),
    sectors: [{ simulated: cold.gpu!.sectorsPerLoadRequest, measured: counted.load_sectors / counted.load_requests }],
    dram: [{ simulated: cold.dram.readBytes, measured: counted.dram_read_bytes }],
    shape: leastBy(shapes, (row) => row.measured).measured / leastBy(shapes, (row) => row.simulated).measured,
    split: curve.length > 0 ? ofBest(curve, simulate(onHost, { cpuThreads: 15 }).config.gpuShare) : undefined,
  };
}

type Figure = (results: readonly Result[]) => string;

const ratio = ({ simulated, measured }: Pair): number => simulated / measured;
const errors = (results: readonly Result[], series: Series): number[] =>
  results.flatMap((result) => result[series]).map((pair) => Math.abs(ratio(pair) - 1));
const medianError =
  (series: Series): Figure =>
  (results) =>
    percent(median(errors(results, series)));
const choice =
  (field: "shape" | "split"): Figure =>
  (results) =>
    geometricMean(results.flatMap((result) => result[field] ?? [])).toFixed(3);
const isWithinTwo = ({ gpu }: Result): boolean => Math.abs(Math.log2(ratio(gpu[0]!))) <= 1;

const FIGURES: Record<string, Figure> = {
  "GPU time, median error": medianError("gpu"),
  "GPU time, 90th percentile of error": (results) => percent(quantile(errors(results, "gpu"), 0.9)),
  "GPU time, workloads within a factor of two": (results) =>
    percent(results.filter(isWithinTwo).length / results.length),
  "GPU time over all group shapes, median error": medianError("shapes"),
  "GPU time over the persistent levels, median error": medianError("levels"),
  "CPU time over 1 to 16 threads, median error": medianError("cpu"),
  "Sectors per load request, median error": medianError("sectors"),
  "DRAM bytes read, median error": medianError("dram"),
  "Group shape ranked first, of the measured best": choice("shape"),
  "Split with transfers, of the measured best": choice("split"),
};

const WORST: Record<string, (result: Result) => number | undefined> = {
  "GPU time": ({ gpu }) => ratio(gpu[0]!),
  "CPU time, 16 threads": ({ cpu }) => cpu[0] && ratio(cpu[0]),
  "Group shape": ({ shape }) => shape,
  Split: ({ split }) => split,
};

function printFigures(results: readonly Result[], { rows }: Flags): void {
  if (rows) printRows(results);
  const [scored, fitted] = [results.filter((each) => each.scored), results.filter((each) => !each.scored)];
  printHeader("Figure", `Scored (${scored.length})`, `Fitted (${fitted.length})`, "All");
  for (const [name, figure] of Object.entries(FIGURES))
    printRow(name, ...[scored, fitted, results].map((some) => (some.length > 0 ? figure(some) : "")));

  printHeader("Worst cases", "Simulated over measured, or of best");
  for (const [name, of] of Object.entries(WORST)) {
    const cases = results.filter(of).map((result) => ({ id: result.id, value: of(result)! }));
    cases.sort((a, b) => Math.abs(Math.log(b.value)) - Math.abs(Math.log(a.value)));
    const worst = cases.slice(0, 4).map(({ id, value }) => `\`${id}\` ${value.toFixed(2)}`);
    printRow(name, worst.join(", "));
  }
}

function printRows(results: readonly Result[]): void {
  const ratios = (pairs: readonly Pair[]): string => pairs.map((pair) => ratio(pair).toFixed(2)).join(" ");
  printHeader("Launch", "By shape", "ms by level, simulated / measured", "By threads", "DRAM", "Shape", "Split");
  for (const { id, shapes, levels, cpu, dram, shape, split } of results) {
    const byLevel = levels.map(({ simulated, measured }) => `${simulated.toFixed(3)} / ${measured}`).join(", ");
    printRow(id, ratios(shapes), byLevel, ratios(cpu), ratios(dram), shape.toFixed(2), split?.toFixed(2) ?? "");
  }
}

async function run(flags: Flags): Promise<void> {
  const jobs = subset(launches, ({ id }) => id).map((launch) => ({ ...flags, launch }));
  const results = await inParallel(import.meta.url, validate, jobs);
  if (flags.json) printJson(results);
  else printFigures(results, flags);
  if (!flags.plot) return;
  const points = results.flatMap(({ id, gpu, cpu }) => [
    ...gpu.map((pair) => ({ ...pair, id, device: "GPU" })),
    ...cpu.slice(0, 1).map((pair) => ({ ...pair, id, device: "CPU, 16 threads" })),
  ]);
  writeFileSync(flags.plot, (await import("./shared/agreement-plot.js")).agreementPlot(points));
}

export default (command: Command): Command =>
  command
    .option("--plot <file>", "draw simulated against measured times, as SVG")
    .option("--set <changes...>", "FIELD=VALUE, to change the chip")
    .option("--rows", "list every launch")
    .addOption(jsonOption)
    .action(run);
