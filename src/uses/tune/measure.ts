import { checkpoint, type Monitor } from "../../support/progress.js";
import type { Candidate, Evaluations } from "./evaluations.js";
import { beliefs, expectedImprovement } from "./posterior.js";
import type { CheckedRun, Runner } from "./runner.js";
import { keyOf, type Space } from "./space.js";

/** The neighbours of the best timing that are predicted, where the search has left some out. It takes a quarter as many after a run that is no better. */
const NEIGHBOURS = 12;

export interface Measured {
  /** In the order in which they were run. */
  readonly runs: ReadonlyMap<string, CheckedRun>;
  /** For each candidate that was not run, its prediction as the timings correct it. */
  readonly corrected: ReadonlyMap<string, number>;
}

/** Spends the runs one at a time, each on the configuration that is expected to improve most on the best so far. */
export async function measureLeaders(
  space: Space,
  evaluations: Evaluations,
  runner: Runner,
  budget: number,
  random: () => number,
  monitor: Monitor & { readonly timeLimit: number },
): Promise<Measured> {
  const deadline = performance.now() + 1000 * monitor.timeLimit;
  const runs = new Map(runner.resumed);
  await evaluations.add([...runs.keys()].map((key) => key.split(",").map(Number)));
  const secondsOf = ({ point }: Candidate): number | undefined =>
    (runs.get(keyOf(point)) as { seconds?: number } | undefined)?.seconds;
  let leader = evaluations.judged().candidates[0]!.point;
  for (;;) {
    const { candidates } = evaluations.judged();
    const timed = new Map(
      candidates.flatMap((each, at) => (secondsOf(each) === undefined ? [] : [[at, secondsOf(each)!] as const])),
    );
    const best = Math.min(...timed.values());
    const open = beliefs(space, candidates, timed)
      .map((belief, at) => ({ ...belief, point: candidates[at]!.point }))
      .filter(({ point }) => !runs.has(keyOf(point)));
    if (runs.size >= budget || open.length === 0)
      return { runs, corrected: new Map(open.map(({ point, mean }) => [keyOf(point), Math.exp(mean)])) };

    const worth = (belief: (typeof open)[number]): number =>
      timed.size === 0 ? -belief.mean : expectedImprovement(belief, best);
    const next =
      runner.reference && !runs.has(keyOf(runner.reference))
        ? runner.reference
        : open.reduce((a, b) => (worth(b) > worth(a) ? b : a)).point;
    await checkpoint(monitor, { task: "Timing", done: runs.size, total: budget });
    const run = await runner.run(next);
    runs.set(keyOf(next), run);
    const improves = "seconds" in run && run.seconds < best;
    if (improves) leader = next;
    if (runs.size >= budget) continue;
    const near = space.near(leader, 2 * NEIGHBOURS * (improves ? 1 : runs.size), random);
    await evaluations.add(
      near.filter((point) => !evaluations.has(point)).slice(0, improves ? NEIGHBOURS : NEIGHBOURS / 4),
      deadline,
    );
  }
}
