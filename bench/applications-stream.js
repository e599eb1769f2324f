// Ranks the strategies for STREAM in a loop, with and without syncs. Prints the table of docs/applications.md.
import { compareApplication, loadApplication } from "../dist/index.js";
import { packageFile } from "../dist/support/package-files.js";
import { formatBytes, formatSeconds } from "../dist/support/units.js";

const PUBLISHED = {
  stream: ["SP-Unified", "DP-Perf", "DP-Dep", "SP-Varied"],
  "stream-sync": ["SP-Varied", "DP-Perf", "DP-Dep", "SP-Unified"],
};
const COLUMNS = ["SP-Unified", "SP-Varied", "DP-Perf", "DP-Dep", "HyGraph", "cpuOnly", "gpuOnly"];

console.log(`| Chip | Syncs | ${COLUMNS.join(" | ")} | As published |\n|${" --- |".repeat(COLUMNS.length + 3)}`);
for (const chip of ["fermi", "h100-host"]) {
  for (const [name, order] of Object.entries(PUBLISHED)) {
    const file = packageFile("data", "examples", "applications", `${name}.yaml`);
    const { strategies } = await compareApplication(await loadApplication({ file, chip }));
    const runOf = (wanted) => strategies.find(({ strategy }) => strategy === wanted);
    const cells = COLUMNS.map(runOf).map(
      (run) => `${formatSeconds(run.seconds)}, ${formatBytes(run.toDeviceBytes + run.fromDeviceBytes)}`,
    );
    const agrees = order.map(runOf).every((run, at, runs) => at === 0 || runs[at - 1].seconds <= run.seconds);
    console.log(`| ${[chip, name === "stream" ? "no" : "yes", ...cells, agrees ? "yes" : "no"].join(" | ")} |`);
  }
}
