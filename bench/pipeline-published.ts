import type { Command } from "commander";
import { mean } from "simple-statistics";
import { loadPipeline, type PipelinePlan, planPipeline } from "../src/index.js";
import { example } from "./shared/files.js";
import { inParallel } from "./shared/parallel.js";
import { subset } from "./shared/subset.js";
import { percent, printHeader, printRow } from "./shared/table.js";

// D. Gerzhoy's thesis: the formula, and the best distance for DRAM energy.
const PUBLISHED = [
  { name: "canny", formula: "1638.4", best: "956" },
  { name: "background", formula: "5461.3", best: "8192" },
  { name: "wavelet", formula: "910.2", best: "flat" },
  { name: "kmeans", formula: "57.7", best: "32 (54%)" },
  { name: "evolution", formula: "1.4", best: "3" },
  { name: "lavamd", formula: "267.0", best: "500 (103%)" },
  { name: "smith-waterman", formula: "112.2", best: "65 (65%)" },
];
const SWITCHED_OFF = [
  { name: "kmeans", set: ["llc.gpu=writes"], distances: [28] },
  { name: "background", set: ["llc.speculativeRead=false"], distances: [1364, 5461, 15448] },
];

export async function sweepOf({ name, set }: { name: string; set?: string[] }): Promise<PipelinePlan> {
  return planPipeline(await loadPipeline({ file: example("pipelines", `${name}.yaml`), set }), { sweep: true });
}

/** The accesses, time and DRAM energy at the best distance, each over the unpipelined run's. */
function leftAtBest({ methods, curve }: PipelinePlan): number[] {
  const [best, whole] = [curve!.find(({ runAhead }) => runAhead === methods.best!.runAhead)!, curve!.at(-1)!];
  return [best.dram.accesses / whole.dram.accesses, best.seconds / whole.seconds, best.dram.joules / whole.dram.joules];
}

const accessesAt = ({ curve }: PipelinePlan, distance: number): number =>
  curve!.find(({ runAhead }) => runAhead === distance)!.dram.accesses;

async function run(): Promise<void> {
  const cases = subset(PUBLISHED, ({ name }) => name);
  const plans = await inParallel(import.meta.url, sweepOf, cases);
  const distances = ["Formula", "Published", "Learned", "Best", "Published best"];
  printHeader("Pipeline", ...distances, "Accesses", "Time", "DRAM energy");
  for (const [at, plan] of plans.entries()) {
    const { analytic, learned, best } = plan.methods;
    const published = cases[at]!;
    const cells = [analytic.unrounded.toFixed(1), published.formula, learned.runAhead, best!.runAhead, published.best];
    printRow(plan.pipeline, ...cells, ...leftAtBest(plan).map((left) => percent(left)));
  }
  const savings = [0, 1, 2].map((measure) => percent(1 - mean(plans.map((plan) => leftAtBest(plan)[measure]!))));
  printRow("Mean saving", ...distances.map(() => ""), ...savings);
  printRow("Published mean saving", ...distances.map(() => ""), "30.4%", "26.8%", "27.4%");

  const switched = SWITCHED_OFF.filter(({ name }) => cases.some((each) => each.name === name));
  if (switched.length === 0) return;
  const changed = await inParallel(import.meta.url, sweepOf, switched);
  printHeader("Pipeline", "Distance", "Accesses, of unpipelined", "Switched off", "Accesses then");
  for (const [at, { name, set, distances }] of switched.entries()) {
    const asIs = plans[cases.findIndex((each) => each.name === name)]!;
    for (const distance of distances) {
      const share = (plan: PipelinePlan): string =>
        percent(accessesAt(plan, distance) / asIs.curve!.at(-1)!.dram.accesses);
      printRow(asIs.pipeline, distance, share(asIs), `\`${set}\``, share(changed[at]!));
    }
  }
}

export default (command: Command): Command => command.action(run);
