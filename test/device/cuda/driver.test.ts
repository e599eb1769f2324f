import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { timeKernels } from "../../../dist/device/bare-trials.js";
import { TOOLKIT } from "../../../dist/device/cuda/compiler.js";
import { DriverProcess } from "../../../dist/device/driver-process.js";
import { Trials } from "../../../dist/device/trials.js";
import { loadSubject } from "../../../dist/index.js";
import { cotune, scratch } from "../../helpers.js";

const { folder, write } = scratch();
const log = join(folder, "calls.log");
const hasNvcc = spawnSync("nvcc", ["--version"]).status === 0;
const calls = (pattern: RegExp) =>
  readFileSync(log, "utf8")
    .split("\n")
    .filter((line) => pattern.test(line));

beforeAll(() => {
  const library = join(folder, "libcuda.so");
  const headers = existsSync(TOOLKIT) ? [`-I${TOOLKIT}/include`] : [];
  execFileSync("gcc", ["-shared", "-fPIC", ...headers, "test/device/cuda/stand-in.c", "-o", library]);
  vi.stubEnv("COTUNE_CUDA", library);
  vi.stubEnv("STAND_IN_LOG", log);
});

beforeEach(() => {
  writeFileSync(log, "");
  return () => expect(calls(/^broken/)).toEqual([]);
});

describe("with PTX, which needs no compiler", () => {
  const open = () => {
    const driver = new DriverProcess({}, "cuda");
    onTestFinished(() => driver.close());
    return driver;
  };
  const trial = (source: string, range = {}) => ({
    program: { language: "ptx" as const, source, kernel: "idle" },
    range: { global: [256], local: [64], ...range },
    args: [],
    buffers: new Map(),
    budgetSeconds: 0.015,
  });
  const idle = ".version 7.0\n.entry idle() { ret; }";

  test("the device is described, and a batch gives the time of one launch", async () => {
    const driver = open();
    expect(await driver.call("devices")).toMatchObject({
      cpu: undefined,
      gpu: { name: "Stand-in H100", units: 132, clock: 1.98e9, driver: "13.0", architecture: "sm_90a" },
    });
    expect(await driver.call("trial", "gpu", trial(idle, { sharedBytes: 100_000 }))).toEqual({
      seconds: expect.closeTo(5e-6, 9),
      registers: 40,
      stackBytes: 24,
      sharedBytes: 100_064,
    });
  });

  test("what the driver turns down is explained, and costs no new process", async () => {
    const driver = open();
    const run = (...given: Parameters<typeof trial>) => driver.call("trial", "gpu", trial(...given));
    await expect(run("nonsense")).rejects.toThrow(/cannot build the kernel:\n.*218\)\nline 1: Missing \.version/);
    await expect(run(idle, { global: [1024], local: [1024] })).rejects.toThrow(/40 registers.* 512 threads/);
    await expect(run(idle, { sharedBytes: 300_000 })).rejects.toThrow("300064 bytes of shared memory");
    await run(idle);
    expect(calls(/^init/)).toHaveLength(1);
  });

  test("a PTX file is measured as it is, and not throttled", () => {
    const file = write(
      "one.ptx",
      `.version 7.0\n.target sm_70\n.address_size 64\n.visible .entry _Z3onePi(.param .u64 out) {
         .reg .b64 %rd<2>;\nld.param.u64 %rd0, [out];\ncvta.to.global.u64 %rd1, %rd0;\nst.global.u32 [%rd1], 1;\nret;\n}`,
    );
    const measure = ["measure", file, "--global", "64", "--local", "32", "--chip", "h100-host", "--json", "--warm"];
    const { stdout, stderr } = cotune([...measure, "--gpu", "8"]);
    expect(JSON.parse(stdout || "{}").gpuSeconds, stderr).toBeCloseTo(5e-6, 9);
    expect(cotune([...measure, "--gpu", "4"]).stderr).toContain("PTX cannot be rewritten");
  });

  test("a machine with no GPU, and the wrong platform, are named", () => {
    const measure = ["measure", "data/examples/gravity.yaml", "--gpu", "8"];
    expect(cotune(measure, { env: { STAND_IN_NO_GPU: "1" } })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("no CUDA-capable device"),
    });
    expect(cotune([...measure, "--platform", "opencl"]).stderr).toContain("runs no CUDA kernel");
    expect(cotune([...measure, "--cpu", "2"]).stderr).toContain("No driver runs a CUDA kernel on CPU threads");
  });
});

describe.runIf(hasNvcc)("with the toolkit", () => {
  const file = "test/device/cuda/kernels.cu";
  const subject = ({ local = 64, global = 4096, factor = 2 } = {}) =>
    loadSubject({
      file,
      kernel: "scale<float, 4>",
      chip: "h100-host",
      global,
      local,
      shared: 60_000,
      args: { "view.tag": 9, "view.n": 4096, factor },
      buffers: { "view.data": "iota", bias: "iota" },
    });

  test("trials fill structs and variables, keep buffers, and compare outputs with the first launch's", async () => {
    const trials = await Trials.open({}, "cuda");
    onTestFinished(() => trials.close());
    const check = async (launch: Parameters<typeof subject>[0]) => trials.time(await subject(launch), { check: true });
    expect(await check({})).toMatchObject({ seconds: expect.closeTo(5e-6, 9), registers: 40 });
    expect(calls(/scale/)).toEqual([
      expect.stringMatching(/^_ZN\w*5scaleIfLi4E\w+ 64x1x1 64x1x1 shared=60000 tag=9 n=4096 out\[5\]=11$/),
    ]);
    expect(await check({ local: 128 })).toMatchObject({ outputs: { identical: true } });
    expect(await check({ global: 2048 })).toMatchObject({ outputs: { mismatch: { buffer: "out", element: 2048 } } });
    expect(calls(/^upload/)).toHaveLength(3);

    expect(await check({ factor: -1 })).toEqual({
      failure: expect.stringContaining("The CUDA driver crashed (SIGABRT)"),
    });
    expect(await check({ factor: -2 })).toEqual({ failure: expect.stringContaining("illegal memory access") });
    expect(await check({ factor: 3 })).toMatchObject({
      outputs: { mismatch: { element: 5, expected: "11", actual: "16" } },
    });
  });

  test("measure checks a throttled launch of a file with host code against the plain one", () => {
    const launch = ["--kernel", "scale<float, 4>", "--global", "262144", "--local", "256", "--arg", "view.n=262144"];
    const rest = ["--arg", "view.tag=1", "--arg", "factor=2", "-D", "WITH_HOST_CODE", "--chip", "h100-host", "--json"];
    const { stdout, stderr } = cotune(["measure", file, ...launch, ...rest, "--gpu", "1"]);
    expect(JSON.parse(stdout || "{}"), stderr).toMatchObject({
      outputsIdentical: true,
      devices: { gpu: "Stand-in H100" },
    });
    expect(calls(/5scaleI/)[0]).toContain(" 1024x1x1 256x1x1 shared=1024 ");
    expect(calls(/scale_persistent/)[0]).toContain(" 132x1x1 256x1x1 shared=1024 ");
  });

  test("a struct that nvcc has read gets its pointer at the same place", async () => {
    const trials = await Trials.open({}, "cuda");
    onTestFinished(() => trials.close());
    const launch = { file, kernel: "tiles::scale<float, 4>", compiler: "nvcc" as const, global: 64, local: 64 };
    await trials.time(
      await loadSubject({
        ...launch,
        args: { "view.16": 64, factor: 2 },
        buffers: { "view.8": "zeros", bias: "iota" },
      }),
    );
    expect(calls(/scale/)).toEqual([expect.stringMatching(/ n=64 out\[5\]=1$/)]);
  });

  test("predict --measure times the GPU alone", () => {
    const { stdout, stderr } = cotune(
      ["predict", "data/examples/gravity.yaml", "--chip", "h100-host", "--measure", "3", "--json"],
      {
        env: { COTUNE_HOME: join(folder, "home") },
      },
    );
    const { timings = [] } = JSON.parse(stdout || "{}");
    expect(new Set(timings.map(({ config }) => config.cpuThreads)), stderr).toEqual(new Set([0]));
  });

  test("a folder's name never reaches the shell that nvcc runs", async () => {
    write("a $(touch ran) `b`/size.h", "#include <vector>\n#define SIZE 3\n");
    const kernel = write(
      "a $(touch ran) `b`/k.cu",
      '#include "size.h"\n__global__ void k(int *a) { a[threadIdx.x] = SIZE; }',
    );
    const trials = await Trials.open({}, "cuda");
    onTestFinished(() => trials.close());
    expect(await trials.time(await loadSubject({ file: kernel, global: 32, local: 32 }))).toHaveProperty("seconds");
  });

  test("an overloaded kernel is found by its parameters", async () => {
    const both = write("both.cu", "__global__ void k(float *a) { a[0] = 1; }\n__global__ void k(int *a) { a[0] = 1; }");
    const trials = await Trials.open({}, "cuda");
    onTestFinished(() => trials.close());
    const chosen = await loadSubject({ file: both, kernel: "k(int *)", global: 32, local: 32 });
    expect(await trials.time(chosen)).toHaveProperty("seconds");
  });

  test("bare kernels stream in order, and a failed build names its line", async () => {
    const launch = {
      kernel: "k",
      grid: [4],
      block: [32],
      arguments: [{ key: "a", bytes: 512, fill: { kind: "zeros" as const } }],
    };
    const source = `extern "C" __global__ void k(float *a) { a[0] = N; }\nextern "C" __global__ void other(int *a) { a[0] = N; }`;
    const results = [];
    for await (const result of timeKernels([
      { source, launches: [launch] },
      { source, defines: ["N=2"], launches: [launch, { ...launch, kernel: "other", sharedBytes: 128 }] },
    ]))
      results.push(result);
    expect(results).toMatchObject([
      { kernel: 0, failure: expect.stringMatching(/:1: error: identifier "N" is undefined/) },
      { kernel: 1, launch: 0, seconds: expect.closeTo(5e-6, 9), sharedBytes: 64 },
      { kernel: 1, launch: 1, sharedBytes: 192 },
    ]);
  });

  test("the probes and a rewritten OpenCL kernel build and launch through CUDA", async () => {
    const driver = new DriverProcess({ platform: "cuda" });
    onTestFinished(() => driver.close());
    await driver.call("probe", "gpu", undefined, "residentGroups", [32, 1024]);
    expect(await driver.call("probe", "gpu", undefined, "dispatchSeconds", [])).toBeCloseTo(5e-6 / 2 ** 20, 15);
    const launch = ["--chip", "h100-host", "--platform", "cuda", "--gpu", "2", "--warm", "--json"];
    const { stdout, stderr } = cotune(["measure", "data/examples/heat.yaml", ...launch]);
    expect(JSON.parse(stdout || "{}").devices, stderr).toMatchObject({ gpu: "Stand-in H100" });
  });

  test("the gate assembles", () => {
    const { status, stderr } = spawnSync("nvcc", ["-arch=sm_80", "-cubin", "data/gate.ptx", "-o", "/dev/null"], {
      encoding: "utf8",
    });
    expect(status, stderr).toBe(0);
  });
});
