import { afterAll, expect, test } from "vitest";
import { DriverProcess } from "../../dist/device/driver-process.js";
import { rewrite } from "../../dist/uses/rewrite/rewrite.js";
import { loadSubject } from "../../dist/uses/subject.js";
import { cotune, scratch } from "../helpers.js";
import { deviceOutputs, integers } from "./support.js";

const { write } = scratch();
const driver = new DriverProcess();
afterAll(() => driver.close());

const SPLIT = ["--local", "8", "--cpu", "1", "--gpu", "8", "--gpu-share", "0.5", "--repeats", "1", "--warm", "--json"];
const transpose = write(
  "transpose.cl",
  "kernel void k(global int *o) { int i = get_global_id(0); o[i % 8 * 8 + i / 8] = i + 1; }",
);

test("the driver decides its own macros, in the reference run and in a rewritten kernel", async () => {
  write("scale.h", "#define SCALE 2\n#define JOIN(a, b) a##b\n");
  const file = write(
    "waves.cl",
    `#include "scale.h"
    #ifdef POCL_DEVICE_ADDRESS_BITS
    #define WAVE 8
    #else
    #define WAVE 64
    #endif
    kernel void plain(global int *o) { int i = get_global_id(0); o[i] = SCALE * (i % WAVE); }
    kernel void pasted(global int *o) { int i = JOIN(get_, global_id)(0); o[i] = SCALE * (i % WAVE); }`,
  );
  const expected = Array.from({ length: 2048 }, (_, i) => 2 * (i % 8));
  for (const kernel of ["plain", "pasted"]) {
    const subject = await loadSubject({ file, kernel, chip: "comet-lake", global: 2048, local: 16 });
    const rewritten = await rewrite(subject, { gpuLevel: 1 });
    expect(integers((await deviceOutputs(driver, subject)).get("o"))).toEqual(expected);
    expect(integers((await deviceOutputs(driver, subject, rewritten)).get("o"))).toEqual(expected);
  }
});

test("slices whose writes interleave are merged by their changed bytes, and the host comment says so", () => {
  const measured = cotune(["measure", transpose, "--global", "64", ...SPLIT]);
  expect([measured.status, JSON.parse(measured.stdout).outputsIdentical]).toEqual([0, true]);
  const { stdout } = cotune(["rewrite", transpose, "--global", "64", "--local", "8", "--gpu-share", "0.5"]);
  expect(stdout).toMatch(/^\/\/ +GPU, bytes 0 to \d+ of o: .*only the bytes that changed/m);
});

test("measure exits 3 when a split changes the outputs", () => {
  const relay = write(
    "relay.cl",
    "kernel void k(global int *a) { a[get_global_id(0) + 8] = a[get_global_id(0)] + 1; }",
  );
  const { status, stdout } = cotune([
    "measure",
    relay,
    "--global",
    "16",
    "--buffer",
    "a=zeros",
    "--independent",
    ...SPLIT,
  ]);
  expect([status, JSON.parse(stdout).outputsMatch]).toEqual([3, false]);
});

test("COTUNE_OPENCL names the loader", () => {
  const run = (loader) =>
    cotune(["measure", transpose, "--global", "64", ...SPLIT], { env: { COTUNE_OPENCL: loader } });
  expect(run("no-such-loader.so")).toMatchObject({ status: 2, stderr: expect.stringMatching(/names no-such-loader/) });
});

test("a koffi that does not load is named, and the kernel is not blamed", () => {
  const hook = write("no-addons.cjs", "process.dlopen = () => { throw new Error('no binary'); };");
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(hook)}` };
  const { status, stderr } = cotune(["measure", transpose, "--global", "64", ...SPLIT], { env });
  expect([status, stderr]).toEqual([2, expect.stringMatching(/koffi package.*does not load/)]);
});
