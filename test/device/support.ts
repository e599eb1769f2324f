// The drivers run in a child process, which needs compiled code. So these tests import the build.
import { readdirSync } from "node:fs";
import { DriverProcess } from "../../dist/device/driver-process.js";
import { planJob } from "../../dist/device/plan.js";
import { Tracer } from "../../dist/trace/tracer.js";
import { loadSubject } from "../../dist/uses/subject.js";
import { groupCount } from "../../dist/workload/workload.js";

/** Every OpenCL example, at a size that Oclgrind gets through, and in groups that 8 does not divide where it may be. */
export const EXAMPLES = {
  blend: { global: 3000, local: 60 },
  dot: { global: 2048, local: 64, args: { count: 10_000 } },
  heat: { global: [18, 18, 18], local: [6, 3, 2], args: { side: 18 } },
  matmul: { global: [64, 48], args: { inner: 32 } },
  nearest: { global: 1100, local: 20, args: { dimensions: 6 } },
  particles: { global: 3024, local: 36, args: { count: 3000 } },
  spmv: {},
};

export const exampleNames = readdirSync("data/examples").flatMap((file) => /^(.*)\.cl$/.exec(file)?.[1] ?? []);

export function example(name: string) {
  return loadSubject({ file: `data/examples/${name}.yaml`, chip: "comet-lake", ...EXAMPLES[name] });
}

/** Runs every group in the tracer's full mode. */
export function traced({ workload, analysis }, observer?) {
  const tracer = new Tracer(workload, { mode: "full", warpWidth: 32, bufferBytes: analysis.regionBytes });
  for (let group = 0; group < groupCount(workload.launch); group++) tracer.runGroup(group, observer);
  return tracer;
}

/** By name, the buffers that a launch on the CPU device writes; by default the subject's own launch. */
export async function deviceOutputs(driver: DriverProcess, subject, launch?) {
  const job = await planJob(subject);
  await driver.call("load", job);
  const outputs = await driver.call("outputsOf", launch ?? job.plain);
  return new Map([...outputs].map(([region, bytes]) => [subject.workload.kernel.regions[region].name, bytes]));
}

export function integers(bytes: Uint8Array) {
  return [...new Int32Array(new Uint8Array(bytes).buffer)];
}
