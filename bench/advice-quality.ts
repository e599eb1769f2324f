import type { Command } from "commander";
import { compare, loadChip, loadSubject, predict } from "../src/index.js";
import { type JsonFlag, jsonOption, printJson } from "./shared/json.js";
import { bySet, type Entry, nameOf, workloadSets } from "./shared/launches.js";
import { inParallel } from "./shared/parallel.js";
import { formatInterval, score } from "./shared/scores.js";
import { subset } from "./shared/subset.js";
import { percent, printHeader, printRow } from "./shared/table.js";

/** A workload is hard when using everything reaches less of the best than this. */
const HARD = 0.9;
const RIVALS = ["analytic", "cpuOnly", "gpuOnly", "all"] as const;

type Method = (typeof RIVALS)[number] | "learned" | "atBestShare" | "verified" | "otherModel";

interface Job extends Entry {
  readonly chip: string;
  readonly model?: string;
}

type Case = Readonly<Record<"chip" | "set" | "name", string>>;
type Scores = Case & Readonly<Record<Method, number>> & { readonly inInterval: boolean };
type Failure = Case & { readonly why: string };

interface Flags extends JsonFlag {
  readonly chip: readonly string[];
  readonly model?: string;
  readonly each?: boolean;
  readonly patience: number;
}

const caseOf = ({ chip, set, spec }: Job): Case => ({ chip, set, name: spec.name! });
const failed = ({ message }: Error, job: Job): Failure => ({ ...caseOf(job), why: message });

export async function scoresOf(job: Job): Promise<Scores | Failure> {
  const { spec, chip, model } = job;
  const subject = await loadSubject({ ...spec, chip });
  const { methods, learnedAtBestShare } = await compare(subject);
  const { interval } = await predict(subject);
  const { learned } = methods;
  if (!learned || !interval) throw new Error(`${subject.chip.name} has no model.`);
  return {
    ...caseOf(job),
    learned: learned.ofBest,
    analytic: methods.analytic.ofBest,
    cpuOnly: methods.cpuOnly!.ofBest,
    gpuOnly: methods.gpuOnly!.ofBest,
    all: methods.all.ofBest,
    atBestShare: learnedAtBestShare!.ofBest,
    verified: Math.min(1, methods.best.seconds / (await predict(subject, { verify: true })).seconds),
    otherModel: model ? (await compare(subject, { model })).methods.learned!.ofBest : NaN,
    inInterval: interval.low <= learned.seconds && learned.seconds <= interval.high,
  };
}

const column = (rows: readonly Scores[], method: Method): number[] => rows.map((row) => row[method]);

function withInterval(rows: readonly Scores[], method: Method): string {
  if (rows.length === 0) return "-";
  const scored = score(column(rows, method));
  return `${scored.mean.toFixed(3)} (${formatInterval(scored)})`;
}

function printSummary(name: string, rows: readonly Scores[]): void {
  const hard = rows.filter(({ all }) => all < HARD);
  printRow(
    `${name}, ${rows.length}`,
    withInterval(rows, "atBestShare"),
    `${hard.length}: ${withInterval(hard, "atBestShare")}`,
    withInterval(rows, "learned"),
    withInterval(rows, "verified"),
    ...RIVALS.map((method) => score(column(rows, method)).mean.toFixed(3)),
    percent(rows.filter(({ inInterval }) => inInterval).length / rows.length, 0),
  );
}

function printEach(name: string, rows: readonly Scores[]): void {
  const methods = ["learned", ...RIVALS] as const;
  const scores = methods.map((method) => score(column(rows, method)));
  printHeader(name, "Learned", "Analytic", "CPU only", "GPU only", "All");
  for (const row of rows) printRow(row.name, ...methods.map((method) => row[method].toFixed(2)));
  printRow("**Geometric mean**", ...scores.map(({ mean }) => mean.toFixed(2)));
  printRow("**Worst**", ...scores.map(({ worst }) => worst.toFixed(2)));
}

function printChip(chip: string, rows: readonly Scores[], { model, each }: Flags): void {
  const advice = ["Best share", "Hard ones", "Own share", "`--verify`"];
  printHeader(`Workloads on ${chip}`, ...advice, "Formulas", "CPU", "GPU", "All", "In interval");
  const sets = bySet(rows);
  for (const set of sets) printSummary(...set);
  if (sets.length > 1) printSummary("together", rows);
  if (model) console.log(`\n${model} at its own share: ${withInterval(rows, "otherModel")}`);
  if (each) for (const set of sets) printEach(...set);
}

async function run(entries: readonly Entry[], flags: Flags): Promise<void> {
  const { chip: chips, model, patience } = flags;
  // A misspelt chip is refused before the long work.
  for (const chip of chips) await loadChip(chip);
  const jobs = subset(entries, nameOf).flatMap((entry) => chips.map((chip) => ({ ...entry, chip, model })));
  const results = await inParallel(import.meta.url, scoresOf, jobs, { seconds: patience, failed });
  const scores = results.filter((result): result is Scores => !("why" in result));
  const failures = results.filter((result) => "why" in result);
  if (failures.length > 0) process.exitCode = 1;
  if (flags.json) return printJson({ scores, failures });
  for (const chip of chips) {
    const rows = scores.filter((row) => row.chip === chip);
    printChip(chip, rows, flags);
  }
  for (const { chip, set, name, why } of failures) console.log(`\n${set}/${name} on ${chip} has no score: ${why}`);
}

export default (command: Command): Command =>
  command
    .addArgument(workloadSets())
    .option("--chip <chips...>", "presets or chip files", ["comet-lake"])
    .option("--model <file>", "score a second model beside the shipped one")
    .option("--each", "list every workload")
    .option("--patience <seconds>", "give a workload up after this long", Number, 600)
    .addOption(jsonOption)
    .action(run);
