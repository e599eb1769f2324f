import { shuffle } from "simple-statistics";
import { extraTrees } from "../../learn/ensembles.js";
import { ensembleValue } from "../../support/trees.js";
import type { Evaluations } from "./evaluations.js";
import { keyOf, type Point, type Space } from "./space.js";

/** A space of up to this many configurations is evaluated whole, if time allows. */
const MOST_LISTED = 1200;
const FIRST_DRAWS = 48;
const BATCH = 16;
/** The leaders whose neighbours are proposed, and the proposals that the trees sift for one batch. */
const PARENTS = 12;
const PROPOSALS_PER_PARENT = 40;
/** A large space is left once this many evaluations have not changed the leaders. */
const PATIENCE = 400;
/** The trees are fitted to the latest evaluations and the best, so that a round costs the same however long the search. */
const MOST_EXAMPLES = 600;

export interface Coverage {
  /** The number of legal configurations, where they were few enough to count. */
  readonly size?: number;
  readonly ending: "whole" | "settled" | "time";
}

/**
 * Evaluates the most promising configurations first. Trees that are fitted to the predictions so far choose among the
 * neighbours of the leaders and some random points, as in SMAC (Hutter, Hoos and Leyton-Brown, LION 2011).
 */
export async function searchSpace(
  space: Space,
  evaluations: Evaluations,
  deadline: number,
  random: () => number,
): Promise<Coverage> {
  const all = space.list(MOST_LISTED);
  const size = all && { size: all.length };
  const draws = (count: number): Point[] =>
    all
      ? shuffle(
          all.filter((point) => !evaluations.has(point)),
          random,
        ).slice(0, count)
      : Array.from({ length: count }, () => space.draw(random)).filter((point) => point !== undefined);
  const batch = Math.max(BATCH, 2 * evaluations.jobs);
  await evaluations.add(draws(Math.max(FIRST_DRAWS, batch)), deadline, all?.length);
  for (let [leaders, changedAt] = ["", 0]; performance.now() < deadline;) {
    const { candidates, rejected } = evaluations.judged();
    const now = candidates
      .slice(0, 3)
      .map(({ seconds }) => seconds.toPrecision(3))
      .join();
    if (now !== leaders) [leaders, changedAt] = [now, evaluations.outcomes.size];
    if (!all && evaluations.outcomes.size - changedAt >= PATIENCE) return { ending: "settled" };

    const near = candidates.slice(0, PARENTS).flatMap(({ point }) => space.near(point, PROPOSALS_PER_PARENT, random));
    const proposals = [
      ...new Map([...near, ...draws(4 * batch)].map((point) => [keyOf(point), point])).values(),
    ].filter((point) => !evaluations.has(point));
    if (proposals.length === 0) return { ...size, ending: all ? "whole" : "settled" };
    const worst = Math.log(candidates[Math.floor(0.8 * candidates.length)]?.seconds ?? 1);
    const examples = [
      ...candidates.map(({ point, seconds }) => ({ inputs: point, target: Math.min(worst, Math.log(seconds)) })),
      ...rejected.map(({ point }) => ({ inputs: point, target: worst })),
    ];
    const trees = extraTrees(
      [
        ...examples.slice(0, MOST_EXAMPLES / 2),
        ...shuffle(examples.slice(MOST_EXAMPLES / 2), random).slice(0, MOST_EXAMPLES / 2),
      ],
      evaluations.outcomes.size,
    );
    const sifted = proposals
      .map((point) => ({ point, promise: ensembleValue(trees, point) }))
      .sort((a, b) => a.promise - b.promise);
    await evaluations.add(
      [...sifted.slice(0, (3 * batch) / 4).map(({ point }) => point), ...draws(batch / 4)],
      deadline,
      all?.length ?? changedAt + PATIENCE,
    );
  }
  return { ...size, ending: all?.every((point) => evaluations.has(point)) ? "whole" : "time" };
}
