import type { Command } from "commander";
import { type Schedule, scheduleGroups } from "../src/index.js";
import { seededRandom } from "../src/support/random.js";
import { subset } from "./shared/subset.js";
import { printHeader, printRow } from "./shared/table.js";
import { processorSeconds } from "./shared/timing.js";

const PUBLISHED = ["fixed", "variable-lmf", "variable-iwfd"] as const;
/** Each makes a group's size from a uniform number. */
const CASES: [name: string, maxConcurrent: number, size: (uniform: number) => number][] = [
  ["Uniform up to the capacity", 8, (uniform) => 1 + Math.floor(1000 * uniform)],
  ["5% to 45% of it", 8, (uniform) => 50 + Math.floor(400 * uniform)],
  ["25% to 50% of it", 4, (uniform) => 250 + Math.floor(250 * uniform)],
  ["Power law", 120, (uniform) => Math.ceil(2 / (uniform + 0.002))],
];

function run(): void {
  const random = seededRandom(1);
  printHeader("Sizes", "Groups", ...PUBLISHED, "search", "Lower bound", "Search's processor time");
  for (const groups of [1000, 100_000]) {
    for (const [name, maxConcurrent, size] of subset(CASES, ([name]) => name)) {
      const problem = { sizes: Array.from({ length: groups }, () => size(random())), capacity: 1000, maxConcurrent };
      let found!: Schedule;
      const seconds = processorSeconds(() => (found = scheduleGroups(problem)));
      const published = PUBLISHED.map((algorithm) => scheduleGroups({ ...problem, algorithm }).cost);
      printRow(name, groups, ...published, found.cost, found.lowerBound, `${seconds.toFixed(2)} s`);
    }
  }
}

export default (command: Command): Command => command.action(run);
