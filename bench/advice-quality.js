// How near the simulated best the advice comes on workloads that no model was trained on. Prints Markdown.
// Usage: node bench/advice-quality.js [--chip NAME] [--model FILE] [--each] FOLDER...
// Each folder holds workload files. --model scores a second model beside the shipped one; --each lists every workload.
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { rank } from "../dist/advise/predict/ranking.js";
import { candidates } from "../dist/advise/predict/verify.js";
import { choosePlan } from "../dist/analytic/split-planner.js";
import { compare, loadChip, loadSubject, predict } from "../dist/index.js";
import { shippedModel } from "../dist/learn/model-file.js";
import { scoreOf } from "../dist/learn/scores.js";
import { Simulation } from "../dist/sim/simulation.js";

const HARD = 0.9;
const options = { chip: { type: "string" }, model: { type: "string" }, each: { type: "boolean" } };
const { values: flags, positionals: folders } = parseArgs({ options, allowPositionals: true });
const chip = await loadChip(flags.chip);

async function scores(file) {
  const subject = await loadSubject({ file }, chip);
  // One simulation serves every method, so each point of the grid is simulated once.
  const simulation = new Simulation(subject);
  const stopwatch = () => simulation;
  const { methods, learnedAtBestShare } = await compare(subject, { stopwatch });
  const verified = candidates(rank(subject, await shippedModel(chip), "time"))
    .map((resources) => simulation.best(resources))
    .map((result) => ({ ...result, expectedCost: result.seconds }))
    .sort((a, b) => a.seconds - b.seconds);
  const { interval } = await predict(subject);
  return {
    name: basename(file).replace(/\.\w+$/, ""),
    atBestShare: learnedAtBestShare.ofBest,
    verify: Math.min(1, methods.best.seconds / choosePlan(verified, chip).seconds),
    ...Object.fromEntries(Object.entries(methods).map(([method, { ofBest }]) => [method, ofBest])),
    other: flags.model && (await compare(subject, { stopwatch, model: flags.model })).methods.learned.ofBest,
    covered: interval.low <= methods.learned.seconds && methods.learned.seconds <= interval.high,
  };
}

const line = (...cells) => console.log(`| ${cells.join(" | ")} |`);
const header = (...cells) => [cells, cells.map(() => "---")].forEach((row) => line(...row));
const scored = (rows, field) =>
  scoreOf(
    rows.map((row) => row[field]),
    1,
  );
const mean = (rows, field) => (rows.length > 0 ? scored(rows, field).mean.toFixed(3) : "-");

function withInterval(rows, field) {
  if (rows.length === 0) return "-";
  const { low, high } = scored(rows, field);
  return `${mean(rows, field)} (${low.toFixed(2)}–${high.toFixed(2)})`;
}

const sets = [];
for (const folder of folders) {
  const rows = [];
  for (const name of readdirSync(folder).filter((each) => /\.(ya?ml|json)$/.test(each)))
    rows.push(await scores(join(folder, name)));
  sets.push([basename(folder), rows]);
}
const everyRow = sets.flatMap(([, rows]) => rows);
if (sets.length > 1) sets.push(["together", everyRow]);

const RIVALS = ["analytic", "cpuOnly", "gpuOnly", "all"];
header(
  "Chip",
  "Workloads",
  "Best share",
  "Hard ones",
  "Own share",
  "`--verify`",
  "Formulas",
  "CPU",
  "GPU",
  "All",
  "In interval",
);
for (const [name, rows] of sets) {
  const hard = rows.filter(({ all }) => all < HARD);
  line(
    chip.name,
    `${name}, ${rows.length}`,
    withInterval(rows, "atBestShare"),
    `${hard.length}: ${withInterval(hard, "atBestShare")}`,
    withInterval(rows, "learned"),
    withInterval(rows, "verify"),
    ...RIVALS.map((method) => mean(rows, method)),
    `${Math.round((100 * rows.filter(({ covered }) => covered).length) / rows.length)}%`,
  );
}
if (flags.model) console.log(`\n${flags.model} at its own share: ${withInterval(everyRow, "other")}`);

for (const [name, rows] of flags.each ? sets.slice(0, folders.length) : []) {
  console.log();
  header(name, "Learned", "Analytic", "CPU only", "GPU only", "All");
  const methods = ["learned", ...RIVALS];
  for (const row of rows) line(row.name, ...methods.map((method) => row[method].toFixed(2)));
  line("**Geometric mean**", ...methods.map((method) => scored(rows, method).mean.toFixed(2)));
  line("**Worst**", ...methods.map((method) => scored(rows, method).worst.toFixed(2)));
}
