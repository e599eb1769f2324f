import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { mostSourceBytes } from "../../src/kernel/clang/sources.js";
import { compileKernel, compileKernels } from "../../src/kernel/compile.js";
import { addressRelevant } from "../../src/kernel/relevance.js";
import { LimitError } from "../../src/support/errors.js";
import { scratch } from "../helpers.js";
import { accesses, expectWellFormed, outputOf, source } from "./support.js";

const { folder, write } = scratch();
vi.stubEnv("COTUNE_CACHE", join(folder, "cache"));

describe("messages", () => {
  const TWO = `
    int depth(int n) { return n < 2 ? n : depth(n - 1) * depth(n - 2); }
    __kernel void scale(__global int *a) { a[0] *= 2; }
    __kernel void deep(__global int *a) { a[0] = depth(a[1]); }`;

  test("a compile error has clang's place, and names the macro to define", async () => {
    await expect(compileKernel(source("__kernel void k(__global int *a) {\n  a[PITCH] = 0;\n}"))).rejects.toThrow(
      /^k\.cl:2:5: error: use of undeclared identifier 'PITCH'\n.*-D PITCH=VALUE/,
    );
  });

  test("a missing header is named", async () => {
    await expect(compileKernel(source('#include "layout.h"'))).rejects.toThrow(/k\.cl:1:10.*\n.*layout\.h with -I/);
  });

  test("a header above the root folder is missing like any other", async () => {
    await expect(compileKernel(source(`#include "${"../".repeat(30)}far.h"`))).rejects.toThrow(/far\.h with -I/);
  });

  test("a missing or misspelt name lists the kernels", async () => {
    await expect(compileKernel(source(TWO))).rejects.toThrow("Choose scale or deep with --kernel");
    await expect(compileKernel(source(TWO), "scael")).rejects.toThrow("Did you mean scale?");
  });

  test("recursion stops only the kernel that uses it", async () => {
    await expect(compileKernel(source(TWO), "deep")).rejects.toThrow(/^k\.cl:2: .*recursion, in depth/);
    expect((await compileKernel(source(TWO), "scale")).name).toBe("scale");
  });

  test("a source beyond the limit is refused", async () => {
    await expect(compileKernel(source(" ".repeat(mostSourceBytes + 1)))).rejects.toThrow(LimitError);
  });
});

describe("headers", () => {
  const text =
    '\uFEFF#include "../común/step.h"\r\n#include <put.h>\r\n__kernel void k(__global double *out) {\r\n put(out, STEP);\r\n}';
  write("my headers/put.h", Buffer.from("// d\xe9j\xe0\nvoid put(__global double *to, int x) { *to = x; }", "latin1"));
  const main = source(text, join(folder, "src/k.cl"), { includeFolders: [join(folder, "my headers")] });

  test("are found beside the file and through -I, and a change to one is seen", async () => {
    for (const step of [3, 4]) {
      write("común/step.h", `#define STEP ${step}`);
      const kernel = await compileKernel(main);
      expect(outputOf(kernel, 1)).toEqual([step]);
      expect(kernel.values[kernel.sites[0].value].line).toBe(4);
    }
  });

  test("give their own path to an error", async () => {
    write("común/step.h", "\nint broken(;");
    await expect(compileKernel(main)).rejects.toThrow(`${join(folder, "común/step.h")}:2:12`);
  });
});

test("an index that passes through local memory is relevant, and plain data is not", async () => {
  const kernel = await compileKernel(
    source(`__kernel void k(__global int *index, __global float *data, __global float *out, __local int *staged) {
      staged[get_local_id(0)] = index[get_global_id(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      out[0] = data[staged[0]];
    }`),
  );
  const relevant = addressRelevant(kernel);
  const loads = kernel.values.flatMap((value, id) =>
    value.op === "load" && relevant[id] ? [accesses(kernel)[value.site]] : [],
  );
  expect(loads).toEqual(["read index 4", "read staged 4"]);
});

test("each function of a C file is a kernel", async () => {
  const text = `#include <math.h>\n#include <omp.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include <sys/time.h>
    static void roots(int n, double out[n][2]) {
      #pragma omp parallel for
      for (int i = 0; i < n; i++) out[i][1] = cbrt(i);
    }
    int main(void) { double (*table)[2] = malloc(1600); roots(100, table); printf("%f", table[8][1]); }`;
  const kernels = await compileKernels(source(text, "roots.c"));
  expect(kernels.map(({ name }) => name)).toEqual(["roots", "main"]);
  kernels.forEach(expectWellFormed);
  expect(outputOf(kernels[0], 18, { args: { n: 9 } })[17]).toBe(2);
});
