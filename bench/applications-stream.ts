import type { Command } from "commander";
import { compareApplication, loadApplication } from "../src/index.js";
import { formatBytes, formatSeconds } from "../src/support/units.js";
import { example } from "./shared/files.js";
import { subset } from "./shared/subset.js";
import { printHeader, printRow } from "./shared/table.js";

const PUBLISHED = {
  stream: ["SP-Unified", "DP-Perf", "DP-Dep", "SP-Varied"],
  "stream-sync": ["SP-Varied", "DP-Perf", "DP-Dep", "SP-Unified"],
};
const COLUMNS = ["SP-Unified", "SP-Varied", "DP-Perf", "DP-Dep", "HyGraph", "cpuOnly", "gpuOnly"];

async function run(): Promise<void> {
  printHeader("Chip", "Syncs", ...COLUMNS, "As published");
  for (const chip of subset(["fermi", "h100-host"])) {
    for (const [name, order] of Object.entries(PUBLISHED)) {
      const file = example("applications", `${name}.yaml`);
      const { strategies } = await compareApplication(await loadApplication({ file, chip }));
      const runs = new Map(strategies.map((each) => [String(each.strategy), each]));
      const cells = COLUMNS.map((strategy) => {
        const { seconds, toDeviceBytes, fromDeviceBytes } = runs.get(strategy)!;
        return `${formatSeconds(seconds)}, ${formatBytes(toDeviceBytes + fromDeviceBytes)}`;
      });
      const times = order.map((strategy) => runs.get(strategy)!.seconds);
      const agrees = times.every((seconds, at) => at === 0 || times[at - 1]! <= seconds);
      printRow(chip, name === "stream" ? "no" : "yes", ...cells, agrees ? "yes" : "no");
    }
  }
}

export default (command: Command): Command => command.action(run);
