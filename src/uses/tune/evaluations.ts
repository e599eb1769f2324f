import { availableParallelism } from "node:os";
import { Piscina } from "piscina";
import { InputError } from "../../support/errors.js";
import { checkpoint, type Monitor } from "../../support/progress.js";
import { evaluate, type Evaluation, type Rejection, type Task } from "./evaluate.js";
import type { Problem } from "./problem.js";
import { difference } from "./same-work.js";
import { keyOf, type Point } from "./space.js";

export interface Candidate extends Evaluation {
  readonly point: Point;
}

/** Each worker holds a compiler of a few hundred megabytes. */
const MOST_JOBS = 32;
const MOST_VOTERS = 200;
const LEADERS = 6;
const MOST_ASSEMBLED = 36;
/** Staging a tile reads the corners of a halo that a direct form may skip, which stays within this. */
const LEAST_READ = 0.98;

/** Predicts configurations on every core, and keeps what it found. Close it when done. */
export class Evaluations {
  readonly outcomes = new Map<string, (Evaluation | Rejection) & { readonly point: Point }>();
  readonly jobs: number;
  readonly #pool: Piscina<Task, Evaluation | Rejection> | undefined;
  /** Configurations share their assumptions, so one copy of each list is kept. */
  readonly #texts = new Map<string, readonly string[]>();

  constructor(
    private readonly problem: Problem,
    private readonly shared: Pick<Task, "chip" | "method" | "model">,
    private readonly options: Monitor & { readonly jobs?: number | undefined },
  ) {
    this.jobs = options.jobs ?? Math.min(MOST_JOBS, availableParallelism());
    const filename = new URL("evaluate-worker.js", import.meta.url).href;
    this.#pool =
      this.jobs > 1 ? new Piscina({ filename, minThreads: 0, maxThreads: this.jobs, idleTimeout: 60_000 }) : undefined;
  }

  has(point: Point): boolean {
    return this.outcomes.has(keyOf(point));
  }

  /** Evaluates those that are new, in order, and begins none after `deadline`. `total` is for the progress. */
  async add(points: readonly Point[], deadline = Infinity, total = 0): Promise<void> {
    const fresh = [
      ...new Map(points.filter((point) => !this.has(point)).map((point) => [keyOf(point), point])).values(),
    ];
    const done: (Evaluation | Rejection | undefined)[] = [];
    const waiting = fresh.entries();
    let count = this.outcomes.size;
    const work = async (): Promise<void> => {
      for (const [at, point] of waiting) {
        if (performance.now() > deadline) return;
        done[at] = await this.#evaluate(point);
        await checkpoint(this.options, {
          task: "Ranking",
          done: ++count,
          total: Math.max(total, this.outcomes.size + fresh.length),
        });
      }
    };
    await Promise.all(Array.from({ length: this.jobs }, work));
    fresh.forEach((point, at) => done[at] && this.outcomes.set(keyOf(point), { ...done[at], point }));
  }

  /**
   * A few registers can halve the groups that fit, and no estimate is that near. So where the toolkit is at hand, the
   * leaders are predicted again with what `ptxas` gives them, until those in front are all known.
   */
  async assembleLeaders(): Promise<void> {
    for (let done = 0; done < MOST_ASSEMBLED;) {
      const open = this.judged()
        .candidates.slice(0, LEADERS)
        .filter(({ canAssemble }) => canAssemble);
      if (open.length === 0) return;
      await checkpoint(this.options, { task: "Assembling", done, total: done + open.length });
      for (const outcome of await Promise.all(
        open.map(async ({ point }) => ({ ...(await this.#evaluate(point, true)), point })),
      ))
        this.outcomes.set(keyOf(outcome.point), outcome);
      done += open.length;
    }
  }

  /** The configurations that can run and that write what the rest do, best first, and the others with their reasons. */
  judged(): { candidates: Candidate[]; rejected: (Rejection & { point: Point })[] } {
    const all = [...this.outcomes.values()];
    const able = all.filter((each) => "seconds" in each);
    const { writes = [], readBytes = 0 } = this.#reference(able) ?? {};
    const [candidates, rejected] = [[] as Candidate[], all.filter((each) => "reason" in each)];
    for (const each of able) {
      const differs = difference(each.writes, writes, this.problem.spec.scratch);
      const overrun = each.warnings.find((warning) => /which was given/.test(warning));
      if (differs) rejected.push({ point: each.point, reason: `It writes other elements than the rest: ${differs}.` });
      else if (each.readBytes! < LEAST_READ * readBytes)
        rejected.push({
          point: each.point,
          reason: `It reads ${each.readBytes} bytes where the rest read ${readBytes}, so it skips some of the work.`,
        });
      else if (overrun) rejected.push({ point: each.point, reason: overrun });
      else candidates.push(each);
    }
    return { candidates: candidates.sort((a, b) => a.seconds - b.seconds), rejected };
  }

  async close(): Promise<void> {
    await this.#pool?.destroy();
  }

  /** The default, if the user stated it. Otherwise one of the majority, among those whose sizes divide the launch. */
  #reference(able: readonly Candidate[]): Candidate | undefined {
    const { usual, isUsualStated } = this.problem;
    const narrowed = (some: readonly Candidate[], test: (each: Candidate) => boolean): readonly Candidate[] =>
      some.some(test) ? some.filter(test) : some;
    const exact = narrowed(able, ({ writes }) => writes.every(({ bytes }) => bytes !== undefined));
    const stated = narrowed(exact, ({ point }) => isUsualStated && keyOf(point) === keyOf(usual));
    const groups = new Map<string, Candidate[]>();
    for (const each of narrowed(stated.slice(0, MOST_VOTERS), ({ point }) => this.problem.dividesLaunch(point)))
      groups.set(JSON.stringify(each.writes), [...(groups.get(JSON.stringify(each.writes)) ?? []), each]);
    const majority = [...groups.values()].reduce((most, each) => (each.length > most.length ? each : most), []);
    return majority.sort((a, b) => (b.readBytes ?? 0) - (a.readBytes ?? 0))[Math.floor((majority.length - 1) / 4)];
  }

  async #evaluate(point: Point, assembles = false): Promise<Evaluation | Rejection> {
    let task: Task;
    try {
      task = { ...this.problem.variantOf(point), ...this.shared, assembles };
    } catch (error) {
      if (error instanceof InputError) return { reason: error.message };
      throw error;
    }
    const outcome = await (this.#pool ? this.#pool.run(task) : evaluate(task));
    if ("reason" in outcome) return outcome;
    const key = outcome.assumptions.join();
    if (!this.#texts.has(key)) this.#texts.set(key, outcome.assumptions);
    return { ...outcome, assumptions: this.#texts.get(key)! };
  }
}
