// Predicted beside measured, on this machine's devices. `node bench/devices.js CHIP MODEL`, from calibrate and train.
import { geometricMean, median } from "simple-statistics";
import { wholeChip } from "../dist/chip/configuration.js";
import { Testbed } from "../dist/device/testbed.js";
import { loadSubject, predict } from "../dist/index.js";
import { formatPercent, formatSeconds } from "../dist/report/format.js";

const EXAMPLES = ["blend", "dot", "heat", "matmul", "nearest", "particles"];
const [chip, model] = process.argv.slice(2);
const errors = { cpu: [], gpu: [], advice: [] };
const ofBest = [];

function beside(column, predicted, measured) {
  if (!measured.outputsMatch) throw new Error(`Wrong outputs at ${JSON.stringify(measured.config)}`);
  errors[column].push(Math.max(predicted.seconds / measured.seconds, measured.seconds / predicted.seconds));
  return `${formatSeconds(predicted.seconds)} / ${formatSeconds(measured.seconds)}`;
}

async function row(testbed, name) {
  const load = (dataOn) => loadSubject({ file: `data/examples/${name}.yaml`, chip, dataOn });
  const [onHost, onDevice] = [await load("host"), await load("device")];
  const all = wholeChip(onHost.chip);
  const [cpuOnly, gpuOnly] = [
    { ...all, gpuLevel: 0 },
    { ...all, cpuThreads: 0 },
  ];
  const predicted = async (subject, { cpuThreads, gpuLevel }) =>
    (await predict(subject, { model })).grid.find(
      ({ config }) => config.cpuThreads === cpuThreads && config.gpuLevel === gpuLevel,
    );

  const advice = await predict(onHost, { model });
  const advised = await testbed.measure(onHost, advice.config);
  const cpu = await testbed.measure(onHost, cpuOnly);
  ofBest.push(Math.min(1, (await testbed.measure(onHost, all)).seconds / advised.seconds));
  const { cpuThreads, gpuLevel, gpuShare } = advice.config;
  return [
    name,
    beside("cpu", await predicted(onHost, cpuOnly), cpu),
    beside("gpu", await predicted(onDevice, gpuOnly), await testbed.measure(onDevice, gpuOnly)),
    `${cpuThreads}, ${gpuLevel}, ${formatPercent(gpuShare)}`,
    beside("advice", advice, advised),
    ofBest.at(-1).toFixed(2),
  ];
}

const print = (cells) => console.log(`| ${cells.join(" | ")} |`);
const header = ["Example", "CPU alone", "GPU alone, data on it", "Advice", "At the advice", "Of best"];
print(header);
print(header.map(() => "---"));
await Testbed.using({}, async (testbed) => {
  for (const name of EXAMPLES) print(await row(testbed, name));
});
const factor = (column) => `off by ${median(errors[column]).toFixed(2)}×`;
print(["Median", factor("cpu"), factor("gpu"), "", factor("advice"), `mean ${geometricMean(ofBest).toFixed(2)}`]);
