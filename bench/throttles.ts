import { readdirSync } from "node:fs";
import type { Command } from "commander";
import { InputError, loadSubject, measure, type MeasureOptions, type Subject } from "../src/index.js";
import { formatSeconds } from "../src/support/units.js";
import { example } from "./shared/files.js";
import { subset } from "./shared/subset.js";
import { printHeader, printRow } from "./shared/table.js";

type Setting = readonly [throttle: MeasureOptions["throttle"], gpuLevel: number];

const COLUMNS: Record<string, Setting> = {
  Plain: [undefined, 8],
  "Persistent, 8": ["persistent", 8],
  "Persistent, 4": ["persistent", 4],
  "Lanes, 4": ["lanes", 4],
  "Local memory, 4": ["local-memory", 4],
};

async function cell(subject: Subject, [throttle, gpuLevel]: Setting): Promise<string> {
  try {
    const result = await measure(subject, { throttle, config: { cpuThreads: 0, gpuLevel } });
    const remark = result.outputsIdentical ? "" : result.outputsMatch ? " (rounding differs)" : " (WRONG)";
    return formatSeconds(result.seconds) + remark;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    console.error(error.message);
    return "refused";
  }
}

async function run(chip?: string): Promise<void> {
  printHeader("Example", ...Object.keys(COLUMNS));
  const examples = readdirSync(example()).flatMap((file) => /^(.*)\.cl$/.exec(file)?.[1] ?? []);
  for (const name of subset(examples)) {
    const subject = await loadSubject({ file: example(`${name}.yaml`), chip, warm: true, dataOn: "device" });
    const cells = [];
    for (const setting of Object.values(COLUMNS)) cells.push(await cell(subject, setting));
    printRow(name, ...cells);
  }
}

export default (command: Command): Command =>
  command.argument("[chip]", "the chip that describes this machine").action(run);
