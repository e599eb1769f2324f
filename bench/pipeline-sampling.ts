import type { Command } from "commander";
import { mean } from "simple-statistics";
import { loadPipeline, planPipeline } from "../src/index.js";
import { example } from "./shared/files.js";
import { type JsonFlag, jsonOption, printJson } from "./shared/json.js";
import { inParallel } from "./shared/parallel.js";
import { subset } from "./shared/subset.js";
import { percent, printHeader, printRow } from "./shared/table.js";

const EXAMPLES = ["canny", "lavamd", "wavelet"];
const MEASURES = { time: "Time", energy: "DRAM energy" } as const;

/** Each measure is the sampled one over the exact one. */
type Point = Readonly<Record<keyof typeof MEASURES | "runAhead", number>> & { readonly name: string };

export async function pointsOf(name: string): Promise<Point[]> {
  const pipeline = await loadPipeline({ file: example("pipelines", `${name}.yaml`) });
  const sampled = (await planPipeline(pipeline, { sweep: true })).curve!;
  const exact = (await planPipeline(pipeline, { sweep: true, exact: true })).curve!;
  return exact.map(({ runAhead, seconds, dram }, at) => ({
    name,
    runAhead,
    time: sampled[at]!.seconds / seconds,
    energy: sampled[at]!.dram.joules / dram.joules,
  }));
}

async function run({ json }: JsonFlag): Promise<void> {
  const points = (await inParallel(import.meta.url, pointsOf, subset(EXAMPLES))).flat();
  if (json) return printJson(points);
  printHeader(`Error over ${points.length} distances`, "Mean", "Worst");
  for (const measure of ["time", "energy"] as const) {
    const errors = points.map((point) => Math.abs(point[measure] - 1));
    printRow(MEASURES[measure], percent(mean(errors)), percent(Math.max(...errors)));
  }
}

export default (command: Command): Command => command.addOption(jsonOption).action(run);
