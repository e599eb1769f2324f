import type { Command } from "commander";
import { comparePipelines, loadChip, loadPipeline, type Pipeline } from "../src/index.js";
import { randomPipelines } from "../src/uses/pipeline/microbench/random-pipelines.js";
import { example } from "./shared/files.js";
import { subset } from "./shared/subset.js";
import { printHeader, printRow } from "./shared/table.js";

/** Training uses seed 1. */
const SEED = 2;
const PROFILES = ["canny", "background", "wavelet", "kmeans", "evolution", "lavamd", "smith-waterman"];

async function run(chip: string, count: number): Promise<void> {
  const generated = async (): Promise<Pipeline[]> => {
    const pipelines = [];
    for await (const pipeline of randomPipelines(await loadChip(chip), count, SEED)) pipelines.push(pipeline);
    return pipelines;
  };
  const examples = (names: readonly string[]) => (): Promise<Pipeline[]> =>
    Promise.all(names.map((name) => loadPipeline({ file: example("pipelines", `${name}.yaml`), chip })));
  const sets = {
    "Published profiles": examples(PROFILES),
    "Real kernels": examples(["edges", "radio"]),
    Generated: generated,
  };
  printHeader("Held-out pipelines", "Count", "Learned", "Its worst", "Analytic", "Unpipelined");
  for (const [name, load] of subset(Object.entries(sets), ([name]) => name)) {
    const loaded = await load();
    const { pipelines, means, warnings } = await comparePipelines(loaded);
    for (const warning of warnings) console.error(warning);
    const worst = Math.min(...pipelines.map(({ methods }) => methods.learned.ofBest!));
    const figures = [means.learned, worst, means.analytic, means.unpipelined];
    printRow(name, loaded.length, ...figures.map((ratio) => ratio.toFixed(3)));
  }
}

export default (command: Command): Command =>
  command
    .argument("[chip]", "a preset or a chip file", "gem5-apu")
    .argument("[count]", "how many pipelines to generate", Number, 24)
    .action(run);
