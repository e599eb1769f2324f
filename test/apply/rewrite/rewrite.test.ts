import { afterAll, describe, expect, test } from "vitest";
import { throttleFor } from "../../../dist/apply/rewrite/throttle.js";
import { occupancy } from "../../../dist/chip/occupancy.js";
import { DriverProcess } from "../../../dist/device/driver-process.js";
import { rewrite } from "../../../dist/uses/rewrite/rewrite.js";
import { loadSubject } from "../../../dist/uses/subject.js";
import { deviceOutputs, example, integers, traced } from "../../device/support.js";

const driver = new DriverProcess();
afterAll(() => driver.close());

const load = (file: string, spec) =>
  loadSubject({ file: `test/apply/rewrite/kernels/${file}`, chip: "comet-lake", ...spec });

/** A rewritten launch as a workload of its own, which is how `simulate` reads it. */
function reloaded(spec, { source, kernel, global, local, args }) {
  const launch = { kernel, global, local, offset: undefined, args };
  return loadSubject({ chip: "comet-lake", ...spec, ...launch, text: source });
}

/** What ids.cl records, from the definitions in the OpenCL specification. */
function idsByDefinition({ global, local, offset }) {
  const [size, width, start] = [
    [...global, 1, 1],
    [...local, 1, 1],
    [...offset, 0, 0],
  ];
  return Array.from({ length: size[0] * size[1] * size[2] }, (_, cell) => {
    const at = [cell % size[0], Math.floor(cell / size[0]) % size[1], Math.floor(cell / size[0] / size[1])];
    const answers = at.flatMap((position, d) => {
      const group = Math.floor(position / width[d]);
      const ownWidth = Math.min(width[d], size[d] - group * width[d]);
      return [
        start[d] + position,
        position % width[d],
        group,
        size[d],
        ownWidth,
        Math.ceil(size[d] / width[d]),
        start[d],
      ];
    });
    return [2 * global.length, ...answers];
  }).flat();
}

describe.each([
  { global: [300], local: [12], offset: [0] },
  { global: [20, 18], local: [5, 3], offset: [7, 1] },
  { global: [10, 7, 5], local: [3, 2, 2], offset: [5, 0, 1] },
])("in a launch of $global in groups of $local from $offset", (launch) => {
  const spec = { kernel: "ids", args: { dimensions: 3 }, buffers: { ids: "zeros" }, ...launch };

  test.each([{ throttle: "persistent" }, { throttle: "lanes", mod: 7 }])(
    "two slices see the ids of the whole, with $throttle",
    async (choice) => {
      const subject = await load("ids.cl", spec);
      // Analysis cannot tell that these writes never overlap.
      const splittable = { ...subject, analysis: Object.create(subject.analysis, { splitObstacle: {} }) };
      const { split } = await rewrite(splittable, { gpuLevel: 3, gpuShare: 0.6, ...choice });
      const onGpu = integers((await deviceOutputs(driver, subject, split.gpu)).get("ids"));
      const onCpu = integers((await deviceOutputs(driver, subject, split.cpu)).get("ids"));
      expect(onGpu.map((value, at) => value + onCpu[at])).toEqual(idsByDefinition(launch));
    },
  );
});

describe.each([
  ["variables.cl", { global: 720, local: 24, args: { activeGroups: 27 } }],
  ["generated.cl", { kernel: "mirror_int", global: 480, local: 16, defines: ["WIDTH=16"] }],
  ["conditional.cl", { global: 480, local: 16, defines: ["WIDE"] }],
  ["unsafe.cl", { kernel: "skips_barrier", global: 640, local: 32, args: { count: 512 } }],
  ["unsafe.cl", { kernel: "copies_together", global: 640, local: 32 }],
])("%s %j", (file, spec) => {
  test("gives the same outputs with persistent groups, on PoCL and in the tracer", async () => {
    const subject = await load(file, { ...spec, set: ["gpu.groupLimitFor=all", "gpu.residentGroups=16"] });
    const rewritten = await rewrite(subject, { gpuLevel: 1 });
    const expected = await deviceOutputs(driver, subject);
    expect(rewritten.global[0]).toBeLessThan(spec.global / 3);
    expect(await deviceOutputs(driver, subject, rewritten)).toEqual(expected);

    const { workload } = await reloaded({ file, ...spec }, rewritten);
    const tracer = traced({ ...subject, workload: { ...workload, buffers: subject.workload.buffers } });
    for (const [name, bytes] of expected) expect(integers(tracer.contents(name))).toEqual(integers(bytes));
  });
});

test("the source keeps its macros and comments, and loses the other kernels", async () => {
  const subject = await load("ids.cl", { kernel: "ids", global: 64, args: { dimensions: 1 } });
  const { source } = await rewrite(subject, { gpuLevel: 4 });
  expect(source).toContain("return COLUMN + ");
  expect(source).toContain("// get_global_id(0) in a comment is left alone");
  expect(source.match(/__kernel void \w+/g)).toEqual(["__kernel void ids_persistent"]);
});

test.each([
  [{ kernel: "skips_barrier", args: { count: 100 } }, "persistent", /unsafe.cl:5: .*skip this barrier/],
  [{ kernel: "skips_barrier", args: { count: 96 }, global: 100 }, "persistent", /last group is not whole/],
  [{ kernel: "skips_barrier", args: { count: 128 } }, "lanes", /unsafe.cl:5: .*meet at a barrier/],
  [{ kernel: "copies_together" }, "lanes", /meet at async_work_group_copy/],
  [{ kernel: "waits_for_all" }, "persistent", /unsafe.cl:12: .*may wait for another work-item/],
])("%j is refused the %s throttle", async (spec, throttle, reason) => {
  const subject = await load("unsafe.cl", { global: 128, local: 32, ...spec });
  await expect(rewrite(subject, { gpuLevel: 2, throttle })).rejects.toThrow(reason);
});

test("a level keeps its eighths of the groups that fit resident", async () => {
  // 132 units, each of which holds 2048 / 256 groups.
  const subject = await loadSubject({ file: "data/examples/blend.yaml", chip: "h100-host" });
  for (const gpuLevel of [1, 3, 8])
    expect((await rewrite(subject, { gpuLevel })).global).toEqual([132 * gpuLevel * 256]);
});

test.each(["comet-lake", "picasso", "h100-host"])(
  "on %s, the padding lets just the level's groups fit",
  async (chip) => {
    const subject = await loadSubject({ file: "data/examples/matmul.yaml", chip });
    const { localBytes, registers, occupancy: unthrottled } = subject.analysis;
    for (let level = 1; level <= 8; level++) {
      const { bytes } = throttleFor(subject, level, { throttle: "local-memory" });
      const { groupsPerUnit } = occupancy(subject.chip.gpu, {
        groupSize: 256,
        registers,
        localBytes: localBytes + bytes,
      });
      const asked = Math.max(1, Math.floor((level / 8) * unthrottled.groupsPerUnit));
      // Gen9 allots powers of two, so padding can leave only such a number of groups.
      const isRounded = chip === "comet-lake" && level < 8;
      expect(groupsPerUnit).toBe(isRounded ? 2 ** Math.floor(Math.log2(asked)) : asked);
    }
  },
);

test("analysis finds the padding, and the original's footprint, in a rewritten kernel", async () => {
  const subject = await example("blend");
  for (const throttle of ["persistent", "lanes", "local-memory"]) {
    const rewritten = await rewrite(subject, { gpuLevel: 3, throttle });
    const { analysis } = await reloaded({ file: "blend.cl" }, rewritten);
    expect(analysis.footprintBytes / subject.analysis.footprintBytes).toBeCloseTo(1, 1);
    expect(analysis.localBytes).toBe(rewritten.throttle.bytes ?? 0);
  }
});

test.each(["persistent", "lanes"])(
  "a CUDA template with host code keeps its outputs under the %s throttle",
  async (throttle) => {
    const spec = {
      file: "test/apply/rewrite/kernels/ids.cu",
      global: [40, 20],
      local: [5, 4],
      buffers: { out: "zeros" },
    };
    const subject = await loadSubject({ chip: "comet-lake", ...spec });
    const { workload } = await reloaded(spec, await rewrite(subject, { gpuLevel: 1, throttle }));
    const expected = Array.from({ length: 800 }, (_, at) =>
      at % 20 === 3 ? 0 : 1000 * Math.floor(at / 20) + 500 + (at % 20),
    );
    expect(integers(traced({ ...subject, workload }).contents("out"))).toEqual(expected);
  },
);

test("the launch holds the original arguments as they were given", async () => {
  const text = `typedef struct { int step; } View;
    kernel void k(global long *out, uint mask, ulong key, float scale, View view, local int *tile) {
      out[get_global_id(0) * view.step] = (key & mask) * scale;
    }`;
  const args = { mask: 2 ** 32 - 1, key: 2n ** 64n - 1n, scale: -0.5, "view.step": 2, tile: 256 };
  const rewriting = await rewrite(await loadSubject({ file: "k.cl", text, global: 256, args }), { gpuLevel: 1 });
  expect(rewriting.args).toEqual({ ...args, ...rewriting.addedArgs });
});
