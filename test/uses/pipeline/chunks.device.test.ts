import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadPipeline, measurePipeline, rewritePipeline } from "../../../dist/index.js";
import { cotune, scratch } from "../../helpers.js";

const { folder, write } = scratch();
const ITEMS = 4096;
write(
  "stages.cl",
  `// Quotes, \\ and trigraphs must survive in a C string: "??/ é"
__kernel void number(__global int *out) { out[get_global_id(0)] = 3 * get_global_id(0) + get_group_id(0); }
__kernel void ahead(__global const int *in, __global int *out) {
  int i = get_global_id(0);
  out[i] = in[i] + (i + 100 < ${ITEMS} ? in[i + 100] : 0);
}
__kernel void clear(__global int *data) { data[get_global_id(0)] *= -1; }
__kernel void window(__global const int *in, __global const int *counts, __global int *out) {
  int i = get_global_id(0);
  for (int k = 0; k < counts[i]; k++) out[i] += in[i + k];
}
__kernel void even(__global int *data) { data[2 * get_global_id(0)] = get_global_id(0) + 1; }
__kernel void odd(__global int *data) { data[2 * get_global_id(0) + 1] = -get_global_id(0); }
__kernel void once(__global const int *in, __global int *out) {
  int i = get_global_id(0);
  out[i] = in[i];
  if (i >= 1100 && i < 1110) out[i] += in[i + 700];
}`,
);
const pipelineFile = (name, ...stages) =>
  write(
    `${name}.yaml`,
    `chip: comet-lake\nfile: stages.cl\nglobal: ${ITEMS}\nlocal: 32\nstages:\n${stages.map((each) => `  - { ${each} }\n`).join("")}`,
  );
const chain = (name, [a, b, c]) =>
  pipelineFile(
    name,
    `device: ${a}, kernel: number, bind: { out: a }`,
    `device: ${b}, kernel: ahead, bind: { in: a, out: b }`,
    `device: ${c}, kernel: clear, bind: { data: a }`,
  );

const HOST = `#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include "loop.h"
int main(void) {
  static int a[${ITEMS}], b[${ITEMS}];
  cl_platform_id platforms[8]; cl_device_id device; cl_uint count;
  clGetPlatformIDs(8, platforms, &count);
  while (count-- && clGetDeviceIDs(platforms[count], CL_DEVICE_TYPE_CPU, 1, &device, NULL));
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_mem buffers[] = {clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof a, a, NULL), clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof b, b, NULL)};
  cl_command_queue queues[COTUNE_STAGES]; cl_kernel kernels[COTUNE_STAGES];
  for (int s = 0; s < COTUNE_STAGES; s++) {
    const char *source = cotune_stages[s].source;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, "", NULL, NULL);
    kernels[s] = clCreateKernel(program, cotune_stages[s].name, NULL);
    queues[s] = clCreateCommandQueue(context, device, 0, NULL);
    for (unsigned i = 0; i < cotune_stages[s].parameters; i++) clSetKernelArg(kernels[s], i, sizeof(cl_mem), &buffers[i]);
  }
  if (cotune_run_pipeline(queues, kernels)) return 1;
  clEnqueueReadBuffer(queues[0], buffers[0], CL_TRUE, 0, sizeof a, a, 0, NULL, NULL);
  clEnqueueReadBuffer(queues[0], buffers[1], CL_TRUE, 0, sizeof b, b, 0, NULL, NULL);
  for (int i = 0; i < ${ITEMS}; i++) printf("%d %d\\n", a[i], b[i]);
}`;

test.each([0, 1])(
  "the written loop gives what the stages define, halos included, with COTUNE_OVERLAP=%i",
  (overlap) => {
    const file = chain("mixed", ["gpu", "cpu", "cpu"]);
    write("loop.h", cotune(["rewrite", file, "--run-ahead", "9"]).stdout);
    const program = join(folder, "host");
    const flags = ["-std=c99", "-Wall", "-Werror", `-DCOTUNE_OVERLAP=${overlap}`, "-o", program];
    const built = spawnSync("gcc", [write("host.c", HOST), ...flags, "-l:libOpenCL.so.1"], { encoding: "utf8" });
    expect(built.status, built.stderr).toBe(0);
    const number = (i) => (i < ITEMS ? 3 * i + (i >> 5) : 0);
    const expected = Array.from({ length: ITEMS }, (_, i) => `${0 - number(i)} ${number(i) + number(i + 100)}\n`);
    expect(spawnSync(program, { encoding: "utf8" }).stdout).toBe(expected.join(""));
  },
);

test.each(["cpu cpu cpu", "gpu gpu gpu", "gpu cpu gpu", "cpu gpu cpu"])(
  "measured on %s, every distance keeps the outputs",
  async (devices) => {
    const pipeline = await loadPipeline({ file: chain(devices, devices.split(" ")) });
    const { curve, runAhead, unpipelinedSeconds } = await measurePipeline(pipeline, {
      sweep: true,
      runAhead: 9,
      repeats: 1,
    });
    expect(runAhead).toBe(9);
    expect(curve.length).toBeGreaterThan(3);
    expect(curve.filter(({ outputsMatch }) => !outputsMatch)).toEqual([]);
    expect(curve.at(-1)).toMatchObject({ runAhead: ITEMS / 32, seconds: unpipelinedSeconds });
  },
);

const after = (kernel, more = "") =>
  loadPipeline({
    file: pipelineFile(
      kernel,
      "device: cpu, kernel: number, bind: { out: a }",
      `device: cpu, kernel: ${kernel}, bind: { in: a }${more}`,
    ),
  });

test("a distance under the halo is refused", async () => {
  await expect(rewritePipeline(await after("ahead"), { runAhead: 2 })).rejects.toThrow(/from 4 to 128/);
});

test("a reach that only a few groups have counts in the halo", async () => {
  // Work-item 1109 is in group 34, and reads what group 56 writes.
  expect((await after("once")).stages[1].lag).toBe(22);
});

test("where data decides a loop's length, the halo is what the given data bounds, and assumed data bounds nothing", async () => {
  await expect(after("window")).rejects.toMatchObject({ code: "UNSAFE" });
  expect((await after("window", ', buffers: { counts: "random:1:322" }')).stages[1].lag).toBe(10);
  const produced = ', buffers: { counts: "random:1:322" }';
  const file = pipelineFile(
    "produced",
    "device: cpu, kernel: number, bind: { out: a }",
    `device: cpu, kernel: window, bind: { in: a, counts: a }${produced}`,
  );
  await expect(loadPipeline({ file })).rejects.toMatchObject({ code: "UNSAFE" });
});

test("a buffer that the two devices write in turns is compared whole", async () => {
  const file = pipelineFile(
    "weave",
    "device: cpu, kernel: even",
    "device: gpu, kernel: odd",
    "device: cpu, kernel: ahead, bind: { in: data }",
  );
  expect((await measurePipeline(await loadPipeline({ file }), { runAhead: 16, repeats: 1 })).outputsMatch).toBe(true);
});

test("a stage that is given in bytes has nothing to rewrite", () => {
  expect(cotune(["rewrite", "data/examples/pipelines/kmeans.yaml"]).stderr).toContain("give every stage a kernel");
});
