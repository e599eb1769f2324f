// What each throttle costs on this machine's GPU, and whether its outputs are right. `node bench/throttles.js CHIP`
import { readdirSync } from "node:fs";
import { Testbed } from "../dist/device/testbed.js";
import { InputError, loadSubject } from "../dist/index.js";
import { formatSeconds } from "../dist/report/format.js";

const COLUMNS = [
  ["Plain", undefined, 8],
  ["Persistent, 8", "persistent", 8],
  ["Persistent, 4", "persistent", 4],
  ["Lanes, 4", "lanes", 4],
  ["Local memory, 4", "local-memory", 4],
];

const names = readdirSync("data/examples").flatMap((file) => /^(.*)\.cl$/.exec(file)?.[1] ?? []);
const rows = names.map((name) => [name]);
for (const [, throttle, gpuLevel] of COLUMNS) {
  await Testbed.using({ throttle }, async (testbed) => {
    for (const row of rows) {
      const spec = { file: `data/examples/${row[0]}.yaml`, chip: process.argv[2], warm: true, dataOn: "device" };
      try {
        const run = await testbed.measure(await loadSubject(spec), { cpuThreads: 0, gpuLevel });
        const remark = run.outputsIdentical ? "" : run.outputsMatch ? " (rounding differs)" : " (WRONG)";
        row.push(formatSeconds(run.seconds) + remark);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        console.error(error.message);
        row.push("refused");
      }
    }
  });
}
const header = ["Example", ...COLUMNS.map(([title]) => title)];
for (const row of [header, header.map(() => "---"), ...rows]) console.log(`| ${row.join(" | ")} |`);
