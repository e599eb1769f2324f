// The tracer's full mode against Oclgrind, each on one thread, by the processor time that a whole launch takes.
import { geometricMean } from "simple-statistics";
import { planJob } from "../dist/device/plan.js";
import { Rig } from "../dist/device/rig.js";
import { loadSubject } from "../dist/index.js";
import { groupCount } from "../dist/kernel/workload.js";
import { Tracer } from "../dist/trace/tracer.js";

process.env.OCL_ICD_VENDORS = "/usr/lib/oclgrind/liboclgrind-rt-icd.so";
process.env.OCLGRIND_NUM_THREADS = "1";

/** The examples, cut down to what Oclgrind does in about ten seconds. */
const LAUNCHES = {
  blend: { global: 2 ** 20 },
  dot: { global: 2 ** 16, args: { count: 2 ** 21 } },
  heat: { global: [96, 96, 96], args: { side: 96 } },
  matmul: { global: [256, 256], args: { inner: 64 } },
  nearest: { global: 2 ** 13 },
  particles: {},
};

function secondsOf(work) {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

const oclgrind = new Rig({});
const ratios = [[], []];
const print = (...cells) => console.log(`| ${cells.join(" | ")} |`);
print("Example", "Oclgrind", "Tracer, first launch", "Tracer, second launch");
print("---", "---", "---", "---");
for (const [name, launch] of Object.entries(LAUNCHES)) {
  const subject = await loadSubject({ file: `data/examples/${name}.yaml`, ...launch });
  const { workload, analysis } = subject;
  const job = await planJob(subject);
  // Neither side is charged for clang or for filling the buffers. The tracer's first launch pays for compiling its code.
  oclgrind.load(job);
  oclgrind.outputsOf({ ...job.plain, global: job.plain.local });
  const theirs = secondsOf(() => oclgrind.outputsOf(job.plain));
  const tracer = new Tracer(workload, { mode: "full", warpWidth: 32, bufferBytes: analysis.regionBytes });
  for (const buffer of workload.buffers.keys()) tracer.contents(buffer);
  const cells = ratios.map((column) => {
    const ours = secondsOf(() => {
      for (let group = 0; group < groupCount(workload.launch); group++) tracer.runGroup(group);
    });
    column.push(theirs / ours);
    return `${ours.toFixed(2)} s, ${(theirs / ours).toFixed(0)}×`;
  });
  print(name, `${theirs.toFixed(1)} s`, ...cells);
}
print("Geometric mean", "", ...ratios.map((column) => `${geometricMean(column).toFixed(0)}×`));
