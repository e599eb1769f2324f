import type { Command } from "commander";
import { features, InputError, loadSubject, simulate, type WorkloadSpec } from "../src/index.js";
import { type JsonFlag, jsonOption, printJson } from "./shared/json.js";
import { bySet, type Entry, nameOf, workloadSets } from "./shared/launches.js";
import { inParallel } from "./shared/parallel.js";
import { subset } from "./shared/subset.js";
import { printHeader, printRow } from "./shared/table.js";

const PATIENCE_SECONDS = 120;

interface Attempt {
  readonly outcome: "splittable" | "whole" | "refused" | "crashed" | "hung";
  readonly why?: string;
}

interface Flags extends JsonFlag {
  readonly simulate: boolean;
  readonly obstacles?: boolean;
}

function refuseNonFinite(key: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) throw new Error(`${key} is ${value}`);
  return value;
}

export async function attempt({ spec, simulates }: { spec: WorkloadSpec; simulates: boolean }): Promise<Attempt> {
  try {
    const subject = await loadSubject(spec);
    const report = features(subject);
    JSON.stringify([report, simulates && simulate(subject)], refuseNonFinite);
    return { outcome: report.split.possible ? "splittable" : "whole", why: report.split.obstacle };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { outcome: "refused", why: error.message };
  }
}

const failed = ({ name, stack }: Error): Attempt => ({
  outcome: name === "AbortError" ? "hung" : "crashed",
  why: stack,
});

async function run(entries: readonly Entry[], flags: Flags): Promise<void> {
  const jobs = subset(entries, nameOf).map((entry) => ({ ...entry, simulates: flags.simulate }));
  const attempts = await inParallel(import.meta.url, attempt, jobs, { seconds: PATIENCE_SECONDS, failed });
  const results = jobs.map((job, at) => ({ set: job.set, name: nameOf(job), ...attempts[at]! }));
  if (flags.json) return printJson(results);
  const failures = ["Refused with a message", "Crash or NaN", `Over ${PATIENCE_SECONDS} s`];
  printHeader("Set", "Kernels", flags.simulate ? "Read and simulated" : "Read", "Splittable", ...failures);
  for (const [set, rows] of bySet(results)) {
    const count = (...outcomes: Attempt["outcome"][]): number =>
      rows.filter(({ outcome }) => outcomes.includes(outcome)).length;
    const working = [count("splittable", "whole"), count("splittable")];
    printRow(set, rows.length, ...working, count("refused"), count("crashed"), count("hung"));
  }
  for (const { name, outcome, why } of results)
    if (why && (flags.obstacles || outcome !== "whole")) console.error(`${name}, ${outcome}: ${why}`);
}

export default (command: Command): Command =>
  command
    .addArgument(workloadSets())
    .option("--no-simulate", "only read and analyse the kernels")
    .option("--obstacles", "say why each kernel that must run whole cannot be split")
    .addOption(jsonOption)
    .action(run);
