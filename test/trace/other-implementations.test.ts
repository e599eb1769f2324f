import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { serialize } from "node:v8";
import { afterAll, describe, expect, test } from "vitest";
import { DriverProcess } from "../../dist/device/driver-process.js";
import { checkOutput } from "../../dist/device/outputs.js";
import { planJob } from "../../dist/device/plan.js";
import { loadSubject } from "../../dist/uses/subject.js";
import { deviceOutputs, example, exampleNames, traced } from "../device/support.js";
import { executable } from "../helpers.js";

const SEMANTICS = "test/trace/kernels/semantics.cl";
const semanticsNames = [...readFileSync(SEMANTICS, "utf8").matchAll(/__kernel void (\w+)/g)].map((match) => match[1]);
const FULL_RANGE = { in: `random:${-(2 ** 31)}:${2 ** 31}` };
const INPUTS = {
  narrow_integers: { buffers: { in: "random:-128:128" } },
  structs: { args: { "transform.scale": -3, "transform.shift": 5 }, buffers: { records: "random:0:100" } },
  atomics: { buffers: { ...FULL_RANGE, totals: "zeros" } },
  ...Object.fromEntries(["conversions", "float_builtins", "doubles", "halves", "vectors"].map((name) => [name, {}])),
};

function subjectOf(name: string) {
  if (exampleNames.includes(name)) return example(name);
  return loadSubject({
    file: SEMANTICS,
    kernel: name,
    global: 192,
    local: 48,
    ...(INPUTS[name] ?? { buffers: FULL_RANGE }),
  });
}

describe("the tracer's outputs equal PoCL's", () => {
  const driver = new DriverProcess();
  afterAll(() => driver.close());

  test.each([...exampleNames, ...semanticsNames])("%s", async (name) => {
    const subject = await subjectOf(name);
    const tracer = traced(subject);
    const outputs = await deviceOutputs(driver, subject);
    expect(outputs.size).toBeGreaterThan(0);
    for (const [buffer, expected] of outputs) {
      const region = subject.workload.kernel.regions.find((each) => each.name === buffer);
      // A device's buffer may have a margin beyond the inferred size.
      const { bytes } = subject.analysis.buffers.find(({ name }) => name === buffer);
      expect(tracer.contents(buffer).length).toBeGreaterThan(bytes - region.element.bytes);
      expect(checkOutput(region, tracer.contents(buffer), [expected]).mismatch).toBeUndefined();
    }
  });
});

/** Oclgrind reports on stdout, so the launch gets a process of its own. */
function underOclgrind(job) {
  const script = `
    import { readFileSync } from "node:fs";
    import { deserialize } from "node:v8";
    import { Rig } from "${pathToFileURL(join(executable, "../../device/rig/rig.js"))}";
    const [rig, job] = [new Rig({}), deserialize(readFileSync(0))];
    rig.load(job);
    rig.outputsOf(job.plain);`;
  const env = { ...process.env, OCL_ICD_VENDORS: "/usr/lib/oclgrind/liboclgrind-rt-icd.so", OCLGRIND_INST_COUNTS: "1" };
  return spawnSync(process.execPath, ["--input-type=module", "-e", script], {
    input: serialize(job),
    env,
    encoding: "utf8",
  });
}

// Oclgrind counts built-ins that touch memory as calls, so kernels with those are left out.
test.each([...exampleNames, "integer_arithmetic", "narrow_integers", "hashed_index"])(
  "%s loads and stores as many bytes in the tracer as in Oclgrind, all inside the inferred buffers",
  async (name) => {
    const subject = await subjectOf(name);
    const bytes = {};
    const ignore = () => {};
    const access = (index, _pointers, { count }) => {
      const site = subject.workload.kernel.sites[index];
      const kind = `${site.op === "read" ? "load" : "store"} ${site.space}`;
      if (site.space !== "private") bytes[kind] = (bytes[kind] ?? 0) + count * site.bytes;
    };
    traced(subject, { access, warp: ignore, block: ignore, barrier: ignore, weigh: ignore });

    const { stdout, stderr } = underOclgrind(await planJob(subject));
    const counted = stdout.matchAll(/((?:load|store) (?:global|constant|local)) \(([\d,]+) bytes\)/g);
    expect(stderr).toBe("");
    expect(bytes).toEqual(
      Object.fromEntries([...counted].map(([, kind, count]) => [kind, Number(count.replaceAll(",", ""))])),
    );
  },
);
