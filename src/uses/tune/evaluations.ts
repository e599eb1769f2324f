import { availableParallelism } from "node:os";
import { Piscina } from "piscina";
import { InputError } from "../../support/errors.js";
import { checkpoint, type Monitor } from "../../support/progress.js";
import { evaluate, type Evaluation, type Rejection, type Task } from "./evaluate.js";
import type { Problem } from "./problem.js";
import { difference, type Extent } from "./same-work.js";
import { keyOf, type Point } from "./space.js";

export interface Candidate extends Evaluation {
  readonly point: Point;
}

/** Each worker holds a compiler of a few hundred megabytes. */
const MOST_JOBS = 32;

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

  /** The configurations that can run and that write what the rest do, best first, and the others with their reasons. */
  judged(): { candidates: Candidate[]; rejected: (Rejection & { point: Point })[] } {
    const all = [...this.outcomes.values()];
    const able = all.filter((each) => "seconds" in each);
    const writes = this.#usualWrites(able);
    const [candidates, rejected] = [[] as Candidate[], all.filter((each) => "reason" in each)];
    for (const each of able) {
      const differs = difference(each.writes, writes, this.problem.spec.scratch);
      const overrun = each.warnings.find((warning) => /which was given/.test(warning));
      if (differs) rejected.push({ point: each.point, reason: `It writes other elements than the rest: ${differs}.` });
      else if (overrun) rejected.push({ point: each.point, reason: overrun });
      else candidates.push(each);
    }
    return { candidates: candidates.sort((a, b) => a.seconds - b.seconds), rejected };
  }

  async close(): Promise<void> {
    await this.#pool?.destroy();
  }

  /** The default's, if the user stated it, since it is known to be right. Otherwise those of the most configurations. */
  #usualWrites(able: readonly Candidate[]): readonly Extent[] {
    const { usual, isUsualStated } = this.problem;
    const own = isUsualStated && able.find(({ point }) => keyOf(point) === keyOf(usual));
    if (own && own.writes.every(({ bytes }) => bytes !== undefined)) return own.writes;
    const exact = able.filter(({ writes }) => writes.every(({ bytes }) => bytes !== undefined));
    const counts = new Map<string, number>();
    for (const { writes } of exact.length > 0 ? exact : able)
      counts.set(JSON.stringify(writes), (counts.get(JSON.stringify(writes)) ?? 0) + 1);
    return JSON.parse([...counts].reduce((most, each) => (each[1] > most[1] ? each : most), ["[]", 0])[0]) as Extent[];
  }

  async #evaluate(point: Point): Promise<Evaluation | Rejection> {
    let task: Task;
    try {
      task = { ...this.problem.variantOf(point), ...this.shared };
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
