import { writeFileSync } from "node:fs";
import type { Command } from "commander";
import { mean, median, quantile } from "simple-statistics";
import { registerFeatures } from "../src/analysis/register-features.js";
import { baseRegisters, REGISTER_MODEL, registerLimit } from "../src/analysis/registers.js";
import { type GroupProfile, profileGroup } from "../src/analytic/profile/group-profile.js";
import { profiledTime, WEIGHTS } from "../src/analytic/profile/profiled-time.js";
import { loadChip } from "../src/chip/load-chip.js";
import { compileKernels } from "../src/kernel/compile.js";
import { boost, type BoostingSettings, type Example } from "../src/learn/ensembles.js";
import { profileFeatures } from "../src/learn/gpu/profile-features.js";
import { PROFILE_MODEL } from "../src/learn/gpu/profiled-forecast.js";
import { descend } from "../src/support/descend.js";
import { packageFile } from "../src/support/package-files.js";
import { ensembleValue } from "../src/support/trees.js";
import { analyzeOnChip } from "../src/uses/analyze-on-chip.js";
import { bindWorkload, readSource } from "../src/workload/load-workload.js";
import { KINDS } from "./generated/generate.js";
import { type GpuTiming, readGpuTimings, specOf, timeGenerated } from "./generated/timings.js";
import { inParallel } from "./shared/parallel.js";
import { percent, printHeader, printRow } from "./shared/table.js";

/** One timing, with what each model sees of it. */
export interface Row {
  readonly program: number;
  readonly seconds: number;
  readonly profile: GroupProfile;
  readonly time: Example;
  readonly registers: Example & { readonly base: number; readonly most: number };
}

const TREES = { featureShare: 0.3, randomThresholds: false, rowShare: 0.7, leafRows: 12 };
const TIME_TREES: BoostingSettings = { ...TREES, depth: 7, trees: 500, scale: 0.1, residualLimit: 0.06 };
const REGISTER_TREES: BoostingSettings = { ...TREES, depth: 7, trees: 250, scale: 0.15, residualLimit: 0.1 };
const HELD_OUT_EVERY = 5;
/** What is left of a launch that takes no longer than an empty one. */
const LEAST_RUNNING = 5e-7;

/** The timings are those of one program. The time is worked out with the true registers. */
export async function rowsOf(timings: readonly GpuTiming[]): Promise<Row[]> {
  const chip = await loadChip("h100-host");
  const source = readSource(specOf(timings[0]!.program, 0));
  const kernels = await compileKernels(source);
  return timings.flatMap(({ program, variant, registers, stackBytes, seconds }) => {
    const spec = specOf(program, variant);
    const kernel = kernels.find(({ name }) => name === spec.kernel)!;
    const spilled = Math.max(0, stackBytes - registerFeatures(kernel)["privateBytes"]!);
    const assembled = { architecture: "sm_90", registers, spillLoads: spilled, spillStores: spilled };
    const subject = analyzeOnChip(
      bindWorkload({ ...kernel, compiler: { ...kernel.compiler, assembled } }, source, spec),
      chip,
    );
    const profile = profileGroup(subject);
    if (!profile) return [];
    const time = profiledTime(chip, profile);
    const base = baseRegisters(kernel);
    return {
      program: program.index,
      seconds,
      profile,
      time: {
        inputs: Object.values(profileFeatures(subject, profile, time)),
        target: Math.log(Math.max(LEAST_RUNNING, seconds - chip.gpu.queuedLaunchLatency) / time.running),
      },
      registers: {
        inputs: Object.values(registerFeatures(kernel)),
        target: Math.log(registers / base),
        base,
        most: registerLimit(subject.workload, chip.gpu),
      },
    };
  });
}

async function printWeights(rows: readonly Row[]): Promise<void> {
  const chip = await loadChip("h100-host");
  const names = Object.keys(WEIGHTS) as (keyof typeof WEIGHTS)[];
  const { figures } = await descend(Object.values(WEIGHTS), (weights) => {
    names.forEach((name, at) => (WEIGHTS[name] = weights[at]!));
    return mean(
      rows.map(({ profile, seconds }) =>
        Math.abs(Math.log((profiledTime(chip, profile).running + chip.gpu.queuedLaunchLatency) / seconds)),
      ),
    );
  });
  names.forEach((name, at) => console.log(`${name}: ${figures[at]!.toPrecision(3)},`));
}

/** Scores each model on the programs that a fit leaves out, and then writes the one that is fitted to all. */
export function fitTrees(rows: readonly Row[]): void {
  const isHeldOut = ({ program }: Row): boolean => Math.floor(program / KINDS) % HELD_OUT_EVERY === 0;
  printHeader("Programs held out", "Rows", "Median error", "90th percentile");
  for (const [name, settings, path] of [
    ["time", TIME_TREES, PROFILE_MODEL],
    ["registers", REGISTER_TREES, REGISTER_MODEL],
  ] as const) {
    const trees = boost(
      rows.flatMap((row) => (isHeldOut(row) ? [] : row[name])),
      settings,
      1,
    );
    const errors = rows.filter(isHeldOut).map((row) => {
      const cap = name === "registers" ? Math.log(row.registers.most / row.registers.base) : Infinity;
      return Math.abs(Math.exp(Math.min(cap, ensembleValue(trees, row[name].inputs)) - row[name].target) - 1);
    });
    printRow(name, errors.length, percent(median(errors)), percent(quantile(errors, 0.9)));
    writeFileSync(
      path,
      JSON.stringify(
        boost(
          rows.map((row) => row[name]),
          settings,
          1,
        ),
      ),
    );
  }
}

async function run({
  timings: path,
  measure,
  weights,
}: {
  timings: string;
  measure?: string;
  weights?: boolean;
}): Promise<void> {
  if (measure) return (await timeGenerated(path, Number(measure), {})).forEach((failure) => console.error(failure));
  const programs: GpuTiming[][] = [];
  for (const timing of readGpuTimings(path)) (programs[timing.program.index] ??= []).push(timing);
  const rows = (await inParallel(import.meta.url, rowsOf, programs.filter(Boolean))).flat();
  fitTrees(rows);
  if (weights) await printWeights(rows);
}

export default (command: Command): Command =>
  command
    .option("--timings <csv>", "the timings", packageFile("data", "measurements", "h100-generated", "timings.csv"))
    .option("--measure <programs>", "time that many programs on this machine's GPU into the file, and fit nothing")
    .option("--weights", "also print the formula's best weights; after changing them, fit again")
    .action(run);
