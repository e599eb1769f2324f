import { join } from "node:path";
import { expect, test } from "vitest";
import { sourceInputs } from "../../../src/kernel/clang/source-inputs.js";
import { isSystemHeader } from "../../../src/kernel/clang/system-headers.js";
import { compileKernel } from "../../../src/kernel/compile.js";
import { scratch } from "../../helpers.js";
import { accesses, outputOf, source } from "../support.js";

const { folder, write } = scratch();

test("only real headers of the system may count as empty", () => {
  const real = "cuda_runtime.h cuda_fp16.h cub/cub.cuh hip/hip_runtime.h vector cstdio sys/time.h cuda/std/array";
  const own =
    "cuda_config.h cudautil.h cuda/kernels.cuh hip/tuning.h nvconfig.h device_config.h math_util.h stdafx.h config";
  expect(`${real} ${own}`.split(" ").filter((name) => isSystemHeader(name, true))).toEqual(real.split(" "));
});

test.each(['"cuda_config.h"', "<cuda_config.h>", '"features.h"'])("the missing header %s is refused", async (name) => {
  await expect(compileKernel(source(`\n#include ${name}\n__global__ void k() {}`, "k.cu"))).rejects.toThrow(
    new RegExp(`^k\\.cu:2:10: .*\\n.*${name.slice(1, -1)} with -I`),
  );
});

test("headers are found and missed as nvcc finds and misses them", async () => {
  write("inc/tested.h", "");
  write("vendors/cuda.h", "#pragma once\n#include <cuda.h>\n#define SHADOWED 1");
  write("math.h", "#error Angle brackets do not look beside the source.");
  write("resource.h", Buffer.from("\uFEFF#define ID 1", "utf16le"));
  const text = `#define QUOTED(name) #name
    #define HEADER(name) QUOTED(tuning/name.h)
    #include HEADER(CHIP)
    #include <math.h>
    #include "vendors/cuda.h"
    #if __has_include("absent.h") || __has_include(<hip/hip_runtime.h>) || __has_include(<windows.h>)
    #include "absent.h"
    #include "resource.h"
    #endif
    #if __has_include("inc/tested.h") && __has_include(<cuda_fp16.h>) && __has_include(HEADER(CHIP))
    __global__ void k(double *out) { *out = STEP + SHADOWED; }
    #endif`;
  const file = source(text, join(folder, "k.cu"), { defines: ["CHIP=small"] });
  for (const step of [10, 20]) {
    const header = write("tuning/small.h", `#define STEP ${step}`);
    expect(outputOf(await compileKernel(file), 1)).toEqual([step + 1]);
    expect(sourceInputs(file).files).toContainEqual({ path: header, text: `#define STEP ${step}` });
  }
});

test("a driver's macros are defined, and those that depend on the device are reported", async () => {
  const text = `#if __OPENCL_VERSION__ >= 120 && __ENDIAN_LITTLE__ && __IMAGE_SUPPORT__ && CL_VERSION_1_2 == 120 // cl_khr_fp16
    #if !defined(__NV_CL_C_VERSION) && POCL_DEVICE_ADDRESS_BITS
    __kernel_exec(64, float) __attribute__((intel_reqd_sub_group_size(16))) void k(__global int *a) { *a = 1; }
    #endif
    #endif`;
  const kernel = await compileKernel(source(text, "k.cl", { defines: ["POCL_DEVICE_ADDRESS_BITS=64"] }));
  expect(kernel.assumptions).toEqual([
    expect.stringMatching(/__OPENCL_VERSION__.* taken as 120\./),
    expect.stringMatching(/__IMAGE_SUPPORT__.* taken as 1\./),
    expect.stringMatching(/__NV_CL_C_VERSION.* taken as undefined\./),
  ]);
  expect(kernel.subGroupSize).toBe(16);
});

test("C++ for OpenCL is read", async () => {
  const text = `template <class T> T squared(T x) { return x * x; }
    __kernel void k(__global double *out, __global float *in) { auto i = get_global_id(0); out[i] = squared(in[3 * i]); }`;
  const kernel = await compileKernel(source(text, "k.clcpp"));
  expect(accesses(kernel)).toEqual(["read in 4", "write out 8"]);
  expect(outputOf(kernel, 3, { global: 3, buffers: { in: "iota" } })).toEqual([0, 9, 36]);
});
