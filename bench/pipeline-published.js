// Sweeps the seven published profiles on `gem5-apu`, and shows two mechanisms by switching them off.
// Prints the tables of docs/pipelines.md.
import { loadPipeline, planPipeline } from "../dist/index.js";
import { PipelineSimulation } from "../dist/sim/pipeline/simulation.js";

// D. Gerzhoy's thesis: the formula, and the best distance for DRAM energy.
const PUBLISHED = {
  canny: ["1638.4", "956"],
  background: ["5461.3", "8192"],
  wavelet: ["910.2", "flat"],
  kmeans: ["57.7", "32 (54%)"],
  evolution: ["1.4", "3"],
  lavamd: ["267.0", "500 (103%)"],
  "smith-waterman": ["112.2", "65 (65%)"],
};
const MEASURES = [(run) => run.dram.accesses, (run) => run.seconds, (run) => run.dram.joules];

const load = (name, set) => loadPipeline({ file: `data/examples/pipelines/${name}.yaml`, set });
const percent = (fraction) => `${(100 * fraction).toFixed(1)}%`;
const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);
const header = (...cells) => [cells, cells.map(() => "---")].forEach((line) => row(...line));
const left = (run, whole) => MEASURES.map((of) => of(run) / of(whole));

header("Pipeline", "Formula", "Published", "Learned", "Best", "Published best", "Accesses", "Time", "DRAM energy");
const plans = {};
for (const [name, [formula, published]] of Object.entries(PUBLISHED)) {
  const { pipeline, methods } = (plans[name] = await planPipeline(await load(name), { sweep: true }));
  const { analytic, learned, best, unpipelined } = methods;
  const shares = left(best, unpipelined).map(percent);
  row(pipeline, analytic.unrounded.toFixed(1), formula, learned.runAhead, best.runAhead, published, ...shares);
}
const all = Object.values(plans).map(({ methods }) => left(methods.best, methods.unpipelined));
const means = MEASURES.map((_, at) => 1 - all.reduce((sum, shares) => sum + shares[at], 0) / all.length);
row("Mean saving", "", "", "", "", "", ...means.map(percent));
row("Published mean saving", "", "", "", "", "", "30.4%", "26.8%", "27.4%");

console.log();
header("Pipeline", "Distance", "Accesses, of unpipelined", "Switched off", "Accesses then");
for (const [name, setting, distances] of [
  ["kmeans", "llc.gpu=writes", [28]],
  ["background", "llc.speculativeRead=false", [1364, 5461, 15448]],
]) {
  const simulation = new PipelineSimulation(await load(name, [setting]));
  const { pipeline, curve } = plans[name];
  const share = (run) => percent(run.dram.accesses / curve.at(-1).dram.accesses);
  for (const distance of distances) {
    const asIs = curve.find(({ runAhead }) => runAhead === distance);
    row(pipeline, distance, share(asIs), `\`${setting}\``, share(simulation.run(distance)));
  }
}
