import type { Command } from "commander";
import { mean } from "simple-statistics";
import { tune } from "../src/uses/tune/tune.js";
import { example, scratchFolder } from "./shared/files.js";
import { subset } from "./shared/subset.js";
import { printHeader, printRow } from "./shared/table.js";
import { measuredSpaces, specOfSpace } from "./shared/tuning-data.js";

const processorSeconds = (): number => (process.cpuUsage().user + process.cpuUsage().system) / 1e6;

/** On one thread, with an empty cache. */
async function timeSpaces(): Promise<void> {
  printHeader("Kernel", "Configurations", "Processor seconds for each");
  const costs: { count: number; seconds: number }[] = [];
  for (const space of subset(measuredSpaces(), ({ name }) => name)) {
    const { name, parameters: params, restrictions: restrict, block, grid } = space;
    const before = processorSeconds();
    const { evaluated } = await tune(
      { ...specOfSpace(space), params, restrict, block, grid, default: space.default },
      { jobs: 1 },
    );
    costs.push({ count: evaluated, seconds: processorSeconds() - before });
    printRow(name, evaluated, (costs.at(-1)!.seconds / evaluated).toFixed(3));
  }
  const count = mean(costs.map((cost) => cost.count));
  printRow("All", Math.round(count * costs.length), (mean(costs.map(({ seconds }) => seconds)) / count).toFixed(3));
}

/** Parameters that only the restrictions read make the space ten times larger each. The peak only ever rises. */
async function watchMemory(seconds: number): Promise<void> {
  printHeader("Configurations", "Predicted", "Peak memory so far");
  for (const extra of [4, 5, 6]) {
    const params = Object.fromEntries(Array.from({ length: extra }, (_, at) => [`P${at}`, "range(10)"]));
    const { evaluated } = await tune(
      { file: example("tuning", "distances.yaml"), params, chip: "h100-host" },
      { jobs: 1, timeLimit: seconds },
    );
    printRow(35 * 10 ** extra, evaluated, `${(process.resourceUsage().maxRSS / 1024).toFixed(0)} MiB`);
  }
}

export default (command: Command): Command =>
  command
    .option("--memory <seconds>", "search growing spaces for that long each, in place of timing")
    .action(async ({ memory }: { memory?: string }) => {
      process.env["COTUNE_CACHE"] = scratchFolder();
      await (memory ? watchMemory(Number(memory)) : timeSpaces());
    });
