import type { Command } from "commander";
import { loadChip, predict } from "../src/index.js";
import { coRuns, curveOf, type Launch, launches, subjectOf } from "./shared/h100-workloads.js";
import { type JsonFlag, jsonOption, printJson } from "./shared/json.js";
import { inParallel } from "./shared/parallel.js";
import { formatInterval, score } from "./shared/scores.js";
import { ofBest } from "./shared/share-curve.js";
import { subset } from "./shared/subset.js";
import { printHeader, printRow } from "./shared/table.js";

// These follow the same published design as the suite's two templates, so the score is given without them too.
const PUBLISHED_DESIGN = /^(acc_|rowsum)/;

export async function scoresOf(launch: Launch): Promise<Record<string, number>> {
  const curve = curveOf(coRuns(launch));
  const subject = await subjectOf(launch, await loadChip("h100-host"), { dataOn: "host" });
  return {
    "Learned model, no run": ofBest(curve, (await predict(subject)).config.gpuShare),
    "Formulas, no run": ofBest(curve, (await predict(subject, { method: "analytic" })).config.gpuShare),
    "Timing both devices and taking the faster": Math.max(ofBest(curve, 0), ofBest(curve, 1)),
    "All on the GPU": ofBest(curve, 1),
  };
}

async function run({ json }: JsonFlag): Promise<void> {
  const swept = subset(
    launches.filter((launch) => coRuns(launch).length > 0),
    ({ id }) => id,
  );
  const all = await inParallel(import.meta.url, scoresOf, swept);
  if (json) return printJson(all.map((scores, at) => ({ id: swept[at]!.id, ...scores })));
  const others = all.filter((_, at) => !PUBLISHED_DESIGN.test(swept[at]!.id));
  printHeader(
    "Split",
    `${all.length} launches`,
    "95% interval",
    "Worst",
    `${others.length} outside the published design`,
  );
  for (const rule of Object.keys(all[0]!)) {
    const whole = score(all.map((row) => row[rule]!));
    const outside = others.length > 0 ? score(others.map((row) => row[rule]!)).mean.toFixed(3) : "-";
    printRow(rule, whole.mean.toFixed(3), formatInterval(whole), whole.worst.toFixed(2), outside);
  }
}

export default (command: Command): Command => command.addOption(jsonOption).action(run);
