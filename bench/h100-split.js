// Scores the split that `predict` advises on h100-host against co-runs measured there, with transfers. Prints Markdown.
// Usage: node bench/h100-split.js
import { loadChip, predict } from "../dist/index.js";
import { scoreOf } from "../dist/learn/scores.js";
import { coRunMilliseconds, launches, measurements, subjectOf } from "./h100-workloads.js";

// These follow the same published design as the suite's two templates, so the score is given without them too.
const PUBLISHED_DESIGN = /^(acc_|rowsum)/;

const chip = await loadChip("h100-host");
const coRuns = measurements("corun");
const results = [];
for (const launch of launches) {
  const rows = coRuns.get(launch.id).filter(({ transfers }) => transfers === 1);
  if (rows.length === 0) continue;
  const subject = await subjectOf(launch, chip, { dataOn: "host" });
  const ofBest = (share) => Math.min(...rows.map(({ time_ms }) => time_ms)) / coRunMilliseconds(rows, share);
  results.push({
    id: launch.id,
    "Learned model, no run": ofBest((await predict(subject)).config.gpuShare),
    "Formulas, no run": ofBest((await predict(subject, { method: "analytic" })).config.gpuShare),
    "Timing both devices and taking the faster": Math.max(ofBest(0), ofBest(1)),
    "All on the GPU": ofBest(1),
  });
}

const others = results.filter(({ id }) => !PUBLISHED_DESIGN.test(id));
console.log(
  `| Split | ${results.length} launches | 95% interval | Worst | ${others.length} outside the published design |`,
);
console.log("| --- | --- | --- | --- | --- |");
for (const rule of Object.keys(results[0]).slice(1)) {
  const score = (some) =>
    scoreOf(
      some.map((result) => result[rule]),
      1,
    );
  const { mean, low, high, worst } = score(results);
  console.log(
    `| ${rule} | ${mean.toFixed(3)} | ${low.toFixed(2)}–${high.toFixed(2)} | ${worst.toFixed(2)} | ${score(others).mean.toFixed(3)} |`,
  );
}
