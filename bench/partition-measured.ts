import { join } from "node:path";
import type { Command } from "commander";
import { geometricMean } from "simple-statistics";
import { type OwnTimings, partitionFromTimings, type Timing } from "../src/index.js";
import { leastBy } from "../src/support/least-by.js";
import { publicFolder, readRows } from "./shared/files.js";
import { coRuns, curveOf, launches, type Tables } from "./shared/h100-workloads.js";
import { ofBest, secondsAt, type ShareCurve } from "./shared/share-curve.js";
import { subset } from "./shared/subset.js";
import { percent, printHeader, printRow } from "./shared/table.js";

interface Sweep {
  readonly curve: ShareCurve;
  /** What a user who timed each device alone would give. */
  readonly own: OwnTimings;
}

/** Chooses the GPU's share. */
type Rule = (sweep: Sweep) => number;

/** Only the end points' times are used. The first split's bytes tell which part of them shrinks with the share. */
function h100Sweep(rows: readonly Tables["corun"][]): Sweep {
  const [none, least, all] = [rows[0]!, rows[1]!, rows.at(-1)!];
  const bytes = (row: Tables["corun"]): number => row.h2d_bytes + row.d2h_bytes;
  const splitPart = Math.min(1, (1 - bytes(least) / bytes(all)) / (1 - least.gpu_share));
  const moving = (all.h2d_ms + all.d2h_ms) / 1e3;
  return {
    curve: curveOf(rows),
    own: {
      cpuSeconds: none.time_ms / 1e3,
      gpuSeconds: all.time_ms / 1e3 - moving,
      transferSeconds: moving * splitPart,
      fixedTransferSeconds: moving * (1 - splitPart),
    },
  };
}

export const h100Sweeps = (): Sweep[] =>
  launches
    .map(coRuns)
    .filter((rows) => rows.length > 0)
    .map(h100Sweep);

function fineParSweeps(folder: string): Sweep[] {
  type Row = Record<"program" | "input", string> & Record<"gpu_percent" | "time_ms", number>;
  const rows = readRows<Row>(join(folder, "finepar-split-sweeps.csv"));
  const starts = rows.filter((row) => row.gpu_percent === 0);
  return starts.map(({ program, input }) => {
    const curve = rows
      .filter((row) => row.program === program && row.input === input)
      .map((row) => ({ gpuShare: row.gpu_percent / 100, seconds: row.time_ms / 1e3 }));
    return { curve, own: { cpuSeconds: curve[0]!.seconds, gpuSeconds: curve.at(-1)!.seconds } };
  });
}

const undivided = ({ transferSeconds = 0, fixedTransferSeconds = 0, ...own }: OwnTimings): OwnTimings => ({
  ...own,
  transferSeconds: transferSeconds + fixedTransferSeconds,
});

/** `partition` after `count` timings at the shares that it names, or at what `choose` makes of them. */
export const afterTimings =
  (count: number, choose: (share: number, curve: ShareCurve) => number = (share) => share): Rule =>
  ({ curve, own }) => {
    const timings: Timing[] = [];
    for (let step = 0; step < count; step++) {
      const { nextShare } = partitionFromTimings({ ...own, timings });
      if (nextShare === undefined) break;
      const gpuShare = choose(nextShare, curve);
      timings.push({ gpuShare, seconds: secondsAt(curve, gpuShare) });
    }
    return partitionFromTimings({ ...own, timings }).gpuShare;
  };

const nearestMeasured = (share: number, curve: ShareCurve): number =>
  leastBy(curve.slice(1, -1), ({ gpuShare }) => Math.abs(gpuShare - share)).gpuShare;

const RULES: Record<string, Rule> = {
  "The bare formula, all transfers taken as split": ({ own }) => partitionFromTimings(undivided(own)).formulaShare,
  "The better single device": ({ curve }) => leastBy([0, 1], (share) => secondsAt(curve, share)),
  "`partition`, all transfers taken as split": ({ own }) => partitionFromTimings(undivided(own)).gpuShare,
  "`partition`": afterTimings(0),
  "`partition` with one further timing": afterTimings(1),
  "`partition` with two further timings": afterTimings(2),
  "The same, each moved to the nearest measured share": afterTimings(2, nearestMeasured),
};

export const meanOfBest = (sweeps: readonly Sweep[], rule: Rule): number =>
  geometricMean(sweeps.map((sweep) => ofBest(sweep.curve, rule(sweep))));

function run(folder?: string): void {
  const h100 = h100Sweeps();
  const sets = new Map([["H100", h100]]);
  if (folder) sets.set("FinePar", fineParSweeps(folder));
  printHeader("Rule", ...[...sets].map(([name, sweeps]) => `${name} (${sweeps.length} sweeps)`));
  for (const [name, rule] of subset(Object.entries(RULES), ([name]) => name))
    printRow(name, ...[...sets.values()].map((sweeps) => meanOfBest(sweeps, rule).toFixed(3)));

  const savings = [0, 25e-6, 50e-6, 100e-6];
  printHeader("Least gain", ...savings.map((seconds) => `${Math.round(seconds * 1e6)} µs`));
  for (const minGain of [0, 0.02, 0.05, 0.1, 0.2]) {
    const scores = savings.map((minSavingSeconds) =>
      meanOfBest(h100, ({ own }) => partitionFromTimings({ ...own, minGain, minSavingSeconds }).gpuShare),
    );
    printRow(percent(minGain, 0), ...scores.map((score) => score.toFixed(3)));
  }
}

export default (command: Command): Command => command.addArgument(publicFolder("[folder]")).action(run);
