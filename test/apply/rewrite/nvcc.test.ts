import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { rewrite } from "../../../src/uses/rewrite/rewrite.js";
import { rewrittenFile } from "../../../src/uses/rewrite/text.js";
import { loadSubject } from "../../../src/uses/subject.js";
import { scratch } from "../../helpers.js";

const { folder, write } = scratch();
const hasNvcc = spawnSync("nvcc", ["--version"]).status === 0;

test.runIf(hasNvcc)("nvcc builds both kernels of a rewritten program", async () => {
  const file = "test/apply/rewrite/kernels/program.cu";
  const subject = await loadSubject({ file, chip: "h100-host", global: 4096, local: 64 });
  write("split.cu", rewrittenFile(await rewrite(subject, { gpuLevel: 3, gpuShare: 0.5 }), subject.workload));
  const { status, stderr } = spawnSync("nvcc", ["-arch=sm_80", "-ptx", "split.cu"], { cwd: folder, encoding: "utf8" });
  expect(status, stderr).toBe(0);
  expect(readFileSync(`${folder}/split.ptx`, "utf8").match(/(?<=\.entry )\w+/g)).toEqual([
    "mirror_persistent",
    "mirror_slice",
  ]);
});

const built = async (file: string, ...flags: string[]) => {
  const subject = await loadSubject({ file, chip: "h100-host", global: 4096, local: 64 });
  write("out/built.cu", rewrittenFile(await rewrite(subject, { gpuLevel: 3 }), subject.workload));
  return spawnSync("nvcc", ["-arch=sm_80", "-ptx", ...flags, "built.cu"], { cwd: `${folder}/out`, encoding: "utf8" });
};

test.runIf(hasNvcc)(
  "a kernel in a header is written with what the header counts on, and without its launcher",
  async () => {
    write("program/main.cu", '#include <map>\n#include "fill.cuh"\nint main() { fill(0L); }');
    write("program/place.h", "__device__ int place() { return blockIdx.x * blockDim.x + threadIdx.x; }");
    const header = `#ifdef __HIPCC__\n#include <hip/hip_runtime.h>\n#endif\n#include "place.h"
    int count(const std::map<int, int> &all) { return all.size(); }
    __global__ void fill(int *out) { out[place()] = 1; }
    void fill(long at) { fill<<<64, 64>>>((int *)at); }`;
    const { status, stderr } = await built(write("program/fill.cuh", header));
    expect(status, stderr).toBe(0);
  },
);

test.runIf(hasNvcc)("a branch that no compiler here takes stops only a build that takes it", async () => {
  const file = write(
    "old.cu",
    `#if __CUDA_ARCH__ < 800\n#define ONE unknown_one()\n#else\n#define ONE 1\n#endif
     __global__ void k(int *out) { out[blockIdx.x * 64 + threadIdx.x] = ONE; }`,
  );
  expect((await built(file)).status).toBe(0);
  expect((await built(file, "-arch=sm_75")).stderr).toContain("cotune could not check this branch");
});
