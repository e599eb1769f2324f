import type { Command } from "commander";
import { geometricMean, median } from "simple-statistics";
import { wholeChip } from "../src/chip/configuration.js";
import { loadSubject, measure, type MeasureOptions, predict, type Resources, type Subject } from "../src/index.js";
import { formatSeconds } from "../src/support/units.js";
import { example } from "./shared/files.js";
import { subset } from "./shared/subset.js";
import { percent, printHeader, printRow } from "./shared/table.js";

const EXAMPLES = ["blend", "dot", "heat", "matmul", "nearest", "particles"];

interface Times {
  readonly predicted: number;
  readonly measured: number;
}

async function measuredSeconds(subject: Subject, config: MeasureOptions["config"]): Promise<number> {
  const { seconds, outputsMatch } = await measure(subject, { config });
  if (!outputsMatch) throw new Error(`${subject.workload.name} gives wrong outputs at ${JSON.stringify(config)}.`);
  return seconds;
}

async function alone(subject: Subject, model: string, resources: Resources): Promise<Times> {
  const { grid } = await predict(subject, { model });
  const { seconds } = grid.find(
    ({ config }) => config.cpuThreads === resources.cpuThreads && config.gpuLevel === resources.gpuLevel,
  )!;
  return { predicted: seconds, measured: await measuredSeconds(subject, resources) };
}

const beside = ({ predicted, measured }: Times): string => `${formatSeconds(predicted)} / ${formatSeconds(measured)}`;
const factor = ({ predicted, measured }: Times): number => Math.max(predicted / measured, measured / predicted);
const offBy = (times: readonly Times[]): string => `off by ${median(times.map(factor)).toFixed(2)}×`;

async function run(chip: string, model: string): Promise<void> {
  printHeader("Example", "CPU alone", "GPU alone, data on it", "Advice", "At the advice", "Of best");
  const rows = [];
  for (const name of subset(EXAMPLES)) {
    const spec = { file: example(`${name}.yaml`), chip };
    const onHost = await loadSubject({ ...spec, dataOn: "host" });
    const all = wholeChip(onHost.chip);
    const { config, seconds } = await predict(onHost, { model });
    const advice = { predicted: seconds, measured: await measuredSeconds(onHost, config) };
    const cpu = await alone(onHost, model, { ...all, gpuLevel: 0 });
    const gpu = await alone(await loadSubject({ ...spec, dataOn: "device" }), model, { ...all, cpuThreads: 0 });
    const ofBest = Math.min(1, (await measuredSeconds(onHost, all)) / advice.measured);
    rows.push({ cpu, gpu, advice, ofBest });
    const setting = `${config.cpuThreads}, ${config.gpuLevel}, ${percent(config.gpuShare, 0)}`;
    printRow(name, beside(cpu), beside(gpu), setting, beside(advice), ofBest.toFixed(2));
  }
  printRow(
    "Median",
    offBy(rows.map(({ cpu }) => cpu)),
    offBy(rows.map(({ gpu }) => gpu)),
    "",
    offBy(rows.map(({ advice }) => advice)),
    `mean ${geometricMean(rows.map(({ ofBest }) => ofBest)).toFixed(2)}`,
  );
}

export default (command: Command): Command =>
  command.argument("<chip>", "from cotune calibrate").argument("<model>", "from cotune train").action(run);
