// Prints the tables of docs/nested.md: the examples on gem5-gpu at each published launch latency.
import { nested } from "../dist/index.js";

const EXAMPLES = { forces: { n: 4096 }, factorise: {}, alignment: {} };
const MICROSECONDS = [0.1, 4.5, 14.8, 100];
const row = (cells) => `| ${cells.join(" | ")} |`;
const header = (cells) => [row(cells), row(cells.map(() => "---"))];
const latencies = MICROSECONDS.map((latency) => `${latency} µs`);

const speedUps = header(["Example", "Threads alone", "f", "S_SIMD", "Bound", ...latencies]);
const breakEvens = header(["Example", "Trips", ...latencies]);
for (const [name, args] of Object.entries(EXAMPLES)) {
  const runs = [];
  for (const latency of MICROSECONDS) {
    const spec = { file: `data/examples/nested/${name}.c`, args, chip: "gem5-gpu" };
    const [{ innerLoops, plan }] = (await nested(spec, { launchLatency: latency * 1e-6 })).loops;
    runs.push({ ...innerLoops.find(({ candidate }) => candidate).candidate, cpuOnly: plan.byThreads.at(-1).cpuOnly });
  }
  const [{ cpuOnly, share, loopSpeedUp, bound, trips }] = runs;
  const figures = [cpuOnly, share, loopSpeedUp, bound, ...runs.map(({ speedUp }) => speedUp)];
  speedUps.push(row([`\`${name}.c\``, ...figures.map((figure) => figure.toFixed(figure < 10 ? 2 : 1))]));
  breakEvens.push(
    row([`\`${name}.c\``, trips, ...runs.map((run) => run.breakEvenTrips?.toLocaleString("en") ?? "never")]),
  );
}
console.log([...speedUps, "", ...breakEvens].join("\n"));
