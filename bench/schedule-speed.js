// How long `schedule` takes on 100,000 groups, and how near it comes to its lower bound. For docs/schedule.md.
import { scheduleGroups } from "../dist/index.js";
import { seededRandom } from "../dist/support/random.js";

const random = seededRandom(1);
const cases = [
  ["Uniform up to the capacity", 8, () => 1 + Math.floor(1000 * random())],
  ["5% to 45% of it", 8, () => 50 + Math.floor(400 * random())],
  ["25% to 50% of it", 4, () => 250 + Math.floor(250 * random())],
  ["Power law", 120, () => Math.ceil(2 / (random() + 0.002))],
];

console.log(
  "| Sizes | Groups | fixed | variable-lmf | variable-iwfd | search | Lower bound | Search's processor time |",
);
console.log(`|${" --- |".repeat(8)}`);
for (const groups of [1000, 100_000]) {
  for (const [name, maxConcurrent, size] of cases) {
    const problem = { sizes: Array.from({ length: groups }, size), capacity: 1000, maxConcurrent };
    const start = process.cpuUsage();
    const { cost, lowerBound } = scheduleGroups(problem);
    const seconds = (process.cpuUsage(start).user / 1e6).toFixed(2);
    const published = ["fixed", "variable-lmf", "variable-iwfd"].map(
      (algorithm) => scheduleGroups({ ...problem, algorithm }).cost,
    );
    console.log(`| ${[name, groups, ...published, cost, lowerBound, `${seconds} s`].join(" | ")} |`);
  }
}
