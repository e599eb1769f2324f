import type { Command } from "commander";
import { nested } from "../src/index.js";
import { example } from "./shared/files.js";
import { subset } from "./shared/subset.js";
import { printHeader, printRow } from "./shared/table.js";

const EXAMPLES = { "forces.c": { n: 4096 }, "factorise.c": {}, "alignment.c": {} };
const MICROSECONDS = [0.1, 4.5, 14.8, 100];
const LATENCIES = MICROSECONDS.map((latency) => `${latency} µs`);

async function run(): Promise<void> {
  printHeader("Example", "Threads alone", "f", "S_SIMD", "Bound", ...LATENCIES);
  const breakEvens = [];
  for (const [name, args] of subset(Object.entries(EXAMPLES), ([name]) => name)) {
    const runs = [];
    for (const latency of MICROSECONDS) {
      const spec = { file: example("nested", name), args, chip: "gem5-gpu" };
      const { innerLoops, plan } = (await nested(spec, { launchLatency: latency * 1e-6 })).loops[0]!;
      const candidate = innerLoops.find((loop) => loop.candidate)!.candidate!;
      runs.push({ ...candidate, cpuOnly: plan!.byThreads.at(-1)!.cpuOnly });
    }
    const { cpuOnly, share, loopSpeedUp, bound, trips } = runs[0]!;
    const figures = [cpuOnly, share, loopSpeedUp, bound, ...runs.map(({ speedUp }) => speedUp)];
    printRow(`\`${name}\``, ...figures.map((figure) => figure.toFixed(figure < 10 ? 2 : 1)));
    breakEvens.push([
      `\`${name}\``,
      trips,
      ...runs.map((each) => each.breakEvenTrips?.toLocaleString("en") ?? "never"),
    ]);
  }
  printHeader("Example", "Trips", ...LATENCIES);
  for (const cells of breakEvens) printRow(...cells);
}

export default (command: Command): Command => command.action(run);
