import type { Demand, Demands } from "../../analytic/profile/profiled-time.js";
import { formatRatio } from "../../report/format.js";
import type { Candidate } from "./evaluations.js";

/** What each demand is called, and what it means that one configuration has more of it than another. */
const WORDS: Readonly<Record<Demand, readonly [name: string, excess: string]>> = {
  arithmetic: ["its arithmetic", "as much time on instructions"],
  loadStore: [
    "the pipe to shared memory and the first cache",
    "as much time in the pipe to shared memory and the first cache",
  ],
  secondLevel: ["the second-level cache", "as much time on traffic to the second-level cache"],
  dram: ["DRAM's bandwidth", "as much time on traffic to DRAM"],
  atomics: ["atomics that meet on the same words", "as much time on atomics that meet on the same words"],
  dispatch: ["the rate at which groups start", "as much time starting groups"],
  latency: ["waiting, with too few warps to hide it", "as long on waits that other warps do not hide"],
};

const DEMANDS = Object.keys(WORDS) as Demand[];

function greatest(amount: (demand: Demand) => number): Demand {
  return DEMANDS.reduce((most, each) => (amount(each) > amount(most) ? each : most));
}

function occupancyOf({ registers, warpsPerUnit, groups }: Candidate): string {
  return `${groups} groups, ${registers} registers and ${warpsPerUnit} warps on a unit`;
}

export function whyItWins(best: Candidate): string {
  const { demands } = best;
  return `It has ${occupancyOf(best)}${demands ? `, and is bound by ${WORDS[greatest((each) => demands[each])][0]}` : ""}.`;
}

/** Names the demand on which it loses the most time. */
export function whyItLoses(loser: Candidate, best: Candidate): string {
  const [own, least] = [loser.demands, best.demands] as [Demands?, Demands?];
  if (!own || !least) return `It has ${occupancyOf(loser)}.`;
  const bound = Math.max(...Object.values(least));
  const cause = greatest((each) => own[each] - Math.max(least[each], bound / 2));
  const ratio = own[cause] / least[cause];
  if (!(ratio > 1.05)) return `It has ${occupancyOf(loser)}, and no one demand of it stands out.`;
  return `With ${occupancyOf(loser)}, it spends ${ratio < 100 ? formatRatio(ratio) : "over 100x"} ${WORDS[cause][1]}.`;
}
