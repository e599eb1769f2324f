// Sets the shipped model's run-ahead distances against the simulated best, on generated pipelines that it has not
// seen, on the chip at its full size. Usage: node bench/pipeline-accuracy.js [CHIP] [PIPELINES]
import { comparePipelines, loadChip, loadPipeline } from "../dist/index.js";
import { randomPipelines } from "../dist/microbench/random-pipelines.js";

/** Training uses seed 1. */
const SEED = 2;
const [chipName = "gem5-apu", count = 24] = process.argv.slice(2);

const generated = [];
for await (const pipeline of randomPipelines(await loadChip(chipName), Number(count), SEED)) generated.push(pipeline);
const examples = (...names) =>
  Promise.all(names.map((name) => loadPipeline({ file: `data/examples/pipelines/${name}.yaml`, chip: chipName })));
const sets = {
  "Published profiles": await examples(
    "canny",
    "background",
    "wavelet",
    "kmeans",
    "evolution",
    "lavamd",
    "smith-waterman",
  ),
  "Real kernels": await examples("edges", "radio"),
  Generated: generated,
};

console.log("| Held-out pipelines | Count | Learned | Its worst | Analytic | Unpipelined |\n|" + " --- |".repeat(6));
for (const [name, loaded] of Object.entries(sets)) {
  const { pipelines, means, warnings } = await comparePipelines(loaded);
  for (const warning of warnings) console.error(warning);
  const worst = Math.min(...pipelines.map(({ methods }) => methods.learned.ofBest));
  const figures = [means.learned, worst, means.analytic, means.unpipelined].map((ratio) => ratio.toFixed(3));
  console.log(`| ${name} | ${loaded.length} | ${figures.join(" | ")} |`);
}
