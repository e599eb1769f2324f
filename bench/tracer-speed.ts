// The tracer's full mode against Oclgrind, each on one thread, by the processor time that a whole launch takes.
import type { Command } from "commander";
import { geometricMean } from "simple-statistics";
import { Rig } from "../src/device/rig/rig.js";
import { planJob } from "../src/device/plan.js";
import { features, loadSubject } from "../src/index.js";
import { Tracer } from "../src/trace/tracer.js";
import { example } from "./shared/files.js";
import { subset } from "./shared/subset.js";
import { printHeader, printRow } from "./shared/table.js";
import { processorSeconds } from "./shared/timing.js";

/** The examples, cut down to what Oclgrind does in about ten seconds. */
const LAUNCHES = {
  blend: { global: 2 ** 20 },
  dot: { global: 2 ** 16, args: { count: 2 ** 21 } },
  heat: { global: [96, 96, 96], args: { side: 96 } },
  matmul: { global: [256, 256], args: { inner: 64 } },
  nearest: { global: 2 ** 13 },
  particles: {},
};

async function run(driver: string): Promise<void> {
  process.env.OCL_ICD_VENDORS = driver;
  process.env.OCLGRIND_NUM_THREADS = "1";
  const oclgrind = new Rig({});
  const ratios: number[][] = [[], []];
  printHeader("Example", "Oclgrind", "Tracer, first launch", "Tracer, second launch");
  for (const [name, launch] of subset(Object.entries(LAUNCHES), ([name]) => name)) {
    const subject = await loadSubject({ file: example(`${name}.yaml`), ...launch });
    const { workload, analysis } = subject;
    const { groups } = features(subject);
    const job = await planJob(subject);
    // Neither side is charged for clang or for filling the buffers. The tracer's first launch pays for compiling its code.
    oclgrind.load(job);
    oclgrind.outputsOf({ ...job.plain, global: job.plain.local });
    const theirs = processorSeconds(() => oclgrind.outputsOf(job.plain));
    const tracer = new Tracer(workload, { mode: "full", warpWidth: 32, bufferBytes: analysis.regionBytes });
    for (const buffer of workload.buffers.keys()) tracer.contents(buffer);
    const cells = ratios.map((column) => {
      const ours = processorSeconds(() => {
        for (let group = 0; group < groups; group++) tracer.runGroup(group);
      });
      column.push(theirs / ours);
      return `${ours.toFixed(2)} s, ${(theirs / ours).toFixed(0)}×`;
    });
    printRow(name, `${theirs.toFixed(1)} s`, ...cells);
  }
  printRow("Geometric mean", "", ...ratios.map((column) => `${geometricMean(column).toFixed(0)}×`));
}

export default (command: Command): Command =>
  command.argument("[driver]", "Oclgrind's OpenCL driver", "/usr/lib/oclgrind/liboclgrind-rt-icd.so").action(run);
