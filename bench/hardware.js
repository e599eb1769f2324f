// The simulator on h100-host against that machine's measurements. `node bench/hardware.js --plot FILE.svg` also draws them.
import { writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { geometricMean, median, quantile } from "simple-statistics";
import { simulate } from "../dist/advise/simulate.js";
import { loadChip } from "../dist/chip/load-chip.js";
import { Simulation } from "../dist/sim/simulation.js";
import { leastBy } from "../dist/support/least-by.js";
import { coRunMilliseconds, launches, measurements, subjectOf } from "./h100-workloads.js";

/** The kernels on which the preset's estimated parameters were fitted. The others are scored. */
const FITTED = ["acc_xk", "copy", "gemm", "hash_gather", "matvec_col", "poly", "rowsum16", "stencil5"];

const { values: flags } = parseArgs({
  options: {
    plot: { type: "string" },
    only: { type: "string" },
    set: { type: "string", multiple: true },
    rows: { type: "boolean" },
  },
});
const chip = await loadChip("h100-host", { set: flags.set });
const [shapes, throttles, threads, coRuns, counters] = [
  "gpu_shapes",
  "gpu_throttle",
  "cpu_threads",
  "corun",
  "counters",
].map(measurements);
const onGpu = (simulation, gpuLevel = 8) => simulation.run({ cpuThreads: 0, gpuLevel, gpuShare: 1 });

async function validate(launch) {
  const { id } = launch;
  const warm = new Simulation(await subjectOf(launch, chip));
  const timed = (row, seconds) => ({ ...row, simulated: seconds * 1e3, measured: row.time_ms });
  const byShape = [];
  for (const row of shapes.get(id)) {
    const local = [row.local_x, row.local_y, row.local_z].slice(0, launch.global.length);
    byShape.push(
      timed(row, onGpu(row.is_default ? warm : new Simulation(await subjectOf(launch, chip, { local }))).seconds),
    );
  }
  const cold = onGpu(new Simulation(await subjectOf(launch, chip, { warm: false })));
  const [counted] = counters.get(id);
  const result = {
    id,
    scored: !FITTED.includes(launch.name),
    byShape,
    gpu: byShape.filter(({ is_default }) => is_default),
    levels: throttles
      .get(id)
      .filter(({ method, max_groups_per_sm }) => method === "persistent" && max_groups_per_sm === 8)
      .map((row) => timed(row, onGpu(warm, row.level).seconds)),
    cpu: threads.get(id).map((row) => timed(row, warm.cpuAlone(row.threads).seconds)),
    sectors: [{ simulated: cold.gpu.sectorsPerLoadRequest, measured: counted.load_sectors / counted.load_requests }],
    dram: [{ simulated: cold.dram.readBytes, measured: counted.dram_read_bytes }],
    shape: leastBy(byShape, (row) => row.measured).measured / leastBy(byShape, (row) => row.simulated).measured,
  };
  const splits = coRuns.get(id).filter(({ transfers }) => transfers === 1);
  if (splits.length === 0) return result;
  const { gpuShare } = simulate(await subjectOf(launch, chip, { dataOn: "host" }), { cpuThreads: 15 }).config;
  return {
    ...result,
    gpuShare,
    split: leastBy(splits, (row) => row.time_ms).time_ms / coRunMilliseconds(splits, gpuShare),
  };
}

const ratio = ({ simulated, measured }) => simulated / measured;
const error = (point) => Math.abs(ratio(point) - 1);
const percent = (fraction) => `${(100 * fraction).toFixed(1)}%`;
const results = [];
for (const launch of launches.filter(({ id }) => id.match(flags.only ?? ""))) {
  const result = await validate(launch);
  results.push(result);
  const ratios = (kind) => result[kind].map((point) => ratio(point).toFixed(2)).join(" ");
  if (flags.rows) {
    console.log(
      result.id.padEnd(19),
      ["byShape", "levels", "cpu", "dram"].map(ratios).join(" | "),
      "|",
      result.shape.toFixed(2),
      result.split?.toFixed(2),
    );
  }
}

const medianError = (kind) => (some) => percent(median(some.flatMap((result) => result[kind]).map(error)));
const ofBest = (kind) => (some) => geometricMean(some.flatMap((result) => result[kind] ?? [])).toFixed(3);
const withinTwo = (some) =>
  percent(some.filter(({ gpu }) => Math.abs(Math.log2(ratio(gpu[0]))) <= 1).length / some.length);
const figures = [
  ["GPU time, median error", medianError("gpu")],
  ["GPU time, 90th percentile of error", (some) => percent(quantile(some.flatMap(({ gpu }) => gpu).map(error), 0.9))],
  ["GPU time, workloads within a factor of two", withinTwo],
  ["GPU time over all group shapes, median error", medianError("byShape")],
  ["GPU time over the persistent levels, median error", medianError("levels")],
  ["CPU time over 1 to 16 threads, median error", medianError("cpu")],
  ["Sectors per load request, median error", medianError("sectors")],
  ["DRAM bytes read, median error", medianError("dram")],
  ["Group shape ranked first, of the measured best", ofBest("shape")],
  ["Split with transfers, of the measured best", ofBest("split")],
];
const sets = [results.filter(({ scored }) => scored), results.filter(({ scored }) => !scored), results];
console.log(`| Figure | Scored (${sets[0].length}) | Fitted (${sets[1].length}) | All |\n|---|---|---|---|`);
for (const [name, figure] of figures)
  console.log(`| ${name} | ${sets.map((some) => (some.length > 0 ? figure(some) : "")).join(" | ")} |`);

const worst = (name, of, badness) =>
  console.log(
    `${name}: ${results
      .filter(of)
      .toSorted((a, b) => badness(of(b)) - badness(of(a)))
      .slice(0, 4)
      .map((result) => `${result.id} ${of(result).toFixed(2)}`)
      .join(", ")}`,
  );
const distance = (value) => Math.abs(Math.log(value));
worst("Worst GPU times, simulated over measured", ({ gpu }) => ratio(gpu[0]), distance);
worst("Worst CPU times at 16 threads", ({ cpu }) => cpu[0] && ratio(cpu[0]), distance);
worst("Worst shapes", ({ shape }) => shape, distance);
worst("Worst splits", ({ split }) => split, distance);
for (const { id, levels } of results.filter(({ id }) => id === "rowsum16.tall")) {
  console.log(
    `${id} by level, simulated / measured ms: ${levels.map((row) => `${row.level}: ${row.simulated.toFixed(3)} / ${row.measured}`).join(", ")}`,
  );
}

if (flags.plot) {
  const { agreementPlot } = await import("./agreement-plot.js");
  const points = results.flatMap(({ id, gpu, cpu }) => [
    ...gpu.map((row) => ({ ...row, id, device: "GPU" })),
    ...cpu.slice(0, 1).map((row) => ({ ...row, id, device: "CPU, 16 threads" })),
  ]);
  writeFileSync(flags.plot, agreementPlot(points));
}
