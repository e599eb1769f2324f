import type { Chip } from "../../chip/chip.js";
import { loadChip } from "../../chip/load-chip.js";
import type { TrialOptions } from "../../device/trial-runner.js";
import { chooseModel, type ModelOptions } from "../../learn/choose-model.js";
import { isLikeProfiled } from "../../learn/gpu/profiled-forecast.js";
import { formatRatio } from "../../report/format.js";
import { InputError } from "../../support/errors.js";
import type { Monitor } from "../../support/progress.js";
import { seededRandom } from "../../support/random.js";
import { counted } from "../../support/wording.js";
import { DEFAULT_SEED } from "../../workload/workload-spec.js";
import { type Candidate, Evaluations } from "./evaluations.js";
import { resolveTuning, type TuningSpec } from "./file.js";
import { type Measured, measureLeaders } from "./measure.js";
import { formatParams, Problem } from "./problem.js";
import { whyItLoses, whyItWins } from "./reason.js";
import { type Coverage, searchSpace } from "./search.js";
import { simulatedLeaders } from "./simulate-leaders.js";
import { keyOf, type Params } from "./space.js";

export interface TuneOptions extends ModelOptions, Omit<TrialOptions, "device">, Monitor {
  readonly method?: "learned" | "analytic";
  /** Spends at most so many runs: on this machine's device, or on the table that the spec replays. */
  readonly measure?: number;
  /** The seconds after which no further configuration is predicted; 300 unless given. */
  readonly timeLimit?: number;
  /** The seconds after which a run on the device is stopped. */
  readonly runLimit?: number;
  /** Simulates the leaders, and orders them by that. */
  readonly verify?: boolean;
  /** Worker threads; one for each core unless given. */
  readonly jobs?: number;
}

export interface Ranked {
  readonly params: Params;
  /** Its timing if it was `measured`, and otherwise its prediction, corrected by the timings of the others. */
  readonly seconds: number;
  readonly measured: boolean;
  /** Before any run. */
  readonly predictedSeconds: number;
  /** For one that was run: 1 if it was the first. */
  readonly run?: number;
}

export interface Tuning {
  readonly kernel: string;
  readonly chip: string;
  readonly best: Ranked;
  /** Absent if it was rejected. */
  readonly default?: Ranked;
  readonly reason: string;
  /** Best first. */
  readonly ranking: readonly Ranked[];
  readonly rejected: readonly {
    readonly params: Params;
    readonly reason: string;
    readonly run?: number;
    readonly differs?: true;
  }[];
  readonly evaluated: number;
  /** The legal configurations, where they were few enough to count. */
  readonly configurations?: number;
  readonly runs: number;
  /** The device or the table that answered the runs. */
  readonly measuredOn?: string;
  /** After runs on a device: whether every one gave the default's outputs. */
  readonly outputsMatch?: boolean;
  readonly assumptions: readonly string[];
  readonly warnings: readonly string[];
}

const USUAL_TIME_LIMIT = 300;
export const MOST_RUNS = 1000;

/** Finds the values of a kernel's own parameters with which it runs fastest. */
export async function tune(given: TuningSpec, options: TuneOptions = {}): Promise<Tuning> {
  const { measure = 0, method = "learned", timeLimit = USUAL_TIME_LIMIT, model } = options;
  const deadline = performance.now() + 1000 * timeLimit;
  if (measure > 0 && options.verify)
    throw new InputError("--measure times real runs, so it does not go with --verify.");
  const stated = resolveTuning(given);
  const chip = await loadChip(stated.chip, stated);
  const only = stated.only ?? chip.only ?? "gpu";
  const problem = new Problem({ ...stated, only, dataOn: stated.dataOn ?? "device", warm: stated.warm ?? true });
  const { space, usual } = problem;
  const chosen = method === "learned" ? await chooseModel(chip, options) : { model: undefined, warnings: [] };
  const notes = {
    assumptions: [
      ...(stated.chip === undefined ? [`The chip is assumed to be ${chip.name} (--chip, COTUNE_CHIP).`] : []),
      ...((stated.only ?? stated.dataOn)
        ? []
        : [`The ${only.toUpperCase()} works alone, on data that it holds, with warm caches (--only, --data-on).`]),
      ...problem.assumptions,
    ],
    warnings: [...problem.warnings, ...(only === "gpu" && isLikeProfiled(chip) ? [] : chosen.warnings)],
  };
  const random = seededRandom(stated.seed ?? DEFAULT_SEED);
  const evaluations = new Evaluations(problem, { chip, method, model }, options);
  try {
    await evaluations.add([usual]);
    const coverage = await searchSpace(space, evaluations, deadline, random);
    await evaluations.assembleLeaders();
    const { candidates, rejected } = evaluations.judged();
    if (candidates.length === 0)
      throw new InputError(
        `No configuration can run. With ${formatParams(space.paramsOf(rejected[0]!.point))}: ${rejected[0]!.reason}`,
      );
    notes.warnings.push(...coverageWarnings(coverage, evaluations.outcomes.size));
    if (!problem.isUsualStated && rejected.some(({ reason }) => reason.includes("the rest")))
      notes.warnings.push(
        "The configurations do not all do the same work, and the majority is taken to be right. Name one that is with --default.",
      );
    const common = { problem, evaluations, chip, coverage, notes };
    if (options.verify)
      return report({
        ...common,
        measured: { runs: new Map(), corrected: await simulatedLeaders(problem, candidates, chip, options) },
      });
    if (measure === 0) return report(common);

    const { deviceRunner, replayRunner } = await import("./runner.js");
    const reference = (candidates.find(({ point }) => keyOf(point) === keyOf(usual)) ?? candidates[0]!).point;
    const runner = problem.recorded
      ? replayRunner(problem)
      : await deviceRunner(problem, reference, chip, { ...options, timeLimit: options.runLimit });
    if (runner.resumed.size > 0)
      notes.assumptions.push(
        `The ${counted(runner.resumed.size, "run")} of an interrupted search are taken to hold still.`,
      );
    if (runner.reference && reference !== usual && keyOf(reference) !== keyOf(usual))
      notes.assumptions.push(
        `Outputs are checked against those of ${formatParams(space.paramsOf(reference))}, since the default is rejected.`,
      );
    let measured: Measured | undefined;
    try {
      measured = await measureLeaders(space, evaluations, runner, measure, random, { ...options, timeLimit });
    } finally {
      runner.close(measured !== undefined);
    }
    const outputs = runner.reference && { outputsMatch: ![...measured.runs.values()].some(({ differs }) => differs) };
    return { ...report({ ...common, measured }), measuredOn: runner.source, ...outputs };
  } finally {
    await evaluations.close();
  }
}

function coverageWarnings({ size, ending }: Coverage, evaluated: number): string[] {
  if (ending !== "time") return [];
  return [
    `Time ran out after ${evaluated}${size ? ` of ${size}` : ""} configurations, the most promising first. A longer --time-limit may find a better one.`,
  ];
}

interface Findings {
  readonly problem: Problem;
  readonly evaluations: Evaluations;
  readonly chip: Chip;
  readonly coverage: Coverage;
  readonly notes: Pick<Tuning, "assumptions" | "warnings">;
  readonly measured?: Measured;
}

function report({ problem, evaluations, chip, coverage, notes, measured }: Findings): Tuning {
  const { space, usual, spec } = problem;
  const { runs = new Map(), corrected = new Map() }: Partial<Measured> = measured ?? {};
  const order = [...runs.keys()];
  const judged = evaluations.judged();
  const rejected: Tuning["rejected"][number][] = judged.rejected.map(({ point, reason }) => ({
    params: space.paramsOf(point),
    reason,
  }));
  // A timing is trusted over a prediction, so nothing that was not run is put ahead of the best that was.
  const least = Math.min(...[...runs.values()].map((run) => ("seconds" in run ? run.seconds : Infinity)));
  const rows = judged.candidates.flatMap((candidate): { candidate: Candidate; ranked: Ranked }[] => {
    const key = keyOf(candidate.point);
    const [params, run] = [space.paramsOf(candidate.point), runs.get(key)];
    const number = run && { run: order.indexOf(key) + 1 };
    if (run && "failure" in run)
      return (rejected.push({ params, reason: run.failure, ...number, ...(run.differs && { differs: true }) }), []);
    const seconds = run?.seconds ?? Math.max(least === Infinity ? 0 : least, corrected.get(key) ?? candidate.seconds);
    return [
      {
        candidate,
        ranked: { params, seconds, measured: run !== undefined, predictedSeconds: candidate.seconds, ...number },
      },
    ];
  });
  const expected = ({ candidate }: (typeof rows)[number]): number => corrected.get(keyOf(candidate.point)) ?? 0;
  rows.sort((a, b) => a.ranked.seconds - b.ranked.seconds || expected(a) - expected(b));
  const [best] = rows;
  if (!best)
    throw new InputError(
      `No configuration ran. With ${formatParams(rejected.at(-1)!.params)}: ${rejected.at(-1)!.reason}`,
    );
  const own = rows.find(({ candidate }) => keyOf(candidate.point) === keyOf(usual));
  const refusal = rejected.find(({ params }) => formatParams(params) === formatParams(space.paramsOf(usual)));
  const ofDefault = !own
    ? `The default is rejected. ${refusal?.reason ?? ""}`
    : own === best
      ? "It is the default."
      : `The default takes ${formatRatio(own.ranked.seconds / best.ranked.seconds)} as long. ${whyItLoses(own.candidate, best.candidate)}`;
  return {
    kernel: spec.name ?? spec.kernel ?? spec.file,
    chip: chip.name,
    best: best.ranked,
    default: own?.ranked,
    reason: `${whyItWins(best.candidate)} ${ofDefault}`,
    ranking: rows.map(({ ranked }) => ranked),
    rejected,
    evaluated: evaluations.outcomes.size,
    configurations: coverage.size,
    runs: runs.size,
    assumptions: [...notes.assumptions, ...best.candidate.assumptions],
    warnings: [...notes.warnings, ...best.candidate.warnings],
  };
}
