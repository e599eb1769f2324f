import { afterAll, expect, test, vi } from "vitest";
import { runClang } from "../../../src/kernel/clang/clang.js";
import { declarationsOf, nameOf } from "../../../src/kernel/clang/declarations.js";
import { cudaFlags, preludeFiles } from "../../../src/kernel/clang/dialects.js";
import { compileKernel } from "../../../src/kernel/compile.js";
import { preludeFor } from "../../../src/kernel/cuda/prelude.js";
import { scratch } from "../../helpers.js";
import { outputOf, source } from "../support.js";

const { folder, write } = scratch();
vi.stubEnv("COTUNE_CACHE", folder);
afterAll(() => vi.unstubAllEnvs());

const files = new Map([...preludeFiles("cuda"), ["/k.cu", ""]]);
const parts = [...files.keys()].filter((path) => /^\/\/ Names:/m.test(files.get(path)!));
const read = (headers: string[], action: string) =>
  runClang("k.cu", [...cudaFlags, ...headers.flatMap((path) => ["-include", path]), action, "-P", "/k.cu"], files);

const declared = new Map<string, Set<string>>();
/** The names that some headers declare outside any namespace. */
function namesIn(headers: string[]) {
  if (!declared.has(headers.join())) {
    const { declarations } = declarationsOf(read(headers, "-E").output!);
    const global = declarations.filter(({ namespaces }) => namespaces.length === 0);
    declared.set(headers.join(), new Set(global.flatMap((declaration) => nameOf(declaration) ?? [])));
  }
  return declared.get(headers.join())!;
}

/** The prelude's own helpers, which no source names, and what `nameOf` makes of an enum with no name. */
const internal =
  /^__(?:cl_\w+|nth_set_bit|from_lane|lane_mask|odd_float|saturated|unit|reciprocal|word|of_word|rounded_bfloat|fp8_pair|fields|wrapped_sum|texels|as_vector|as_pair)$|^enum$/;

test.each(parts)("%s compiles by itself, and each name that it declares brings it in", (part) => {
  const headers = ["/cuda/prelude.h", part];
  expect(read(headers, "-fsyntax-only").errors).toEqual([]);
  const names = [...namesIn(headers)].filter((name) => !internal.test(name));
  expect(names.filter((name) => !namesIn(preludeFor(`${name}(`)).has(name))).toEqual([]);
});

test("a source pays for no part that it does not use", () => {
  expect(preludeFor('# 1 "/disk/std/half.cu"\n__host__ __device__ int f(int y1) { return y1; }')).toEqual([
    "/cuda/prelude.h",
  ]);
});

test("variants give their own values and errors once the prelude is precompiled", async () => {
  const text = "__global__ void k(double *out) {\n  *out = sqrtf(SIDE * SIDE) + 0 * atomicAdd(TO, 0);\n}";
  const variant = (side: number, to: string) =>
    compileKernel(source(text, "k.cu", { defines: [`SIDE=${side}`, `TO=${to}`] }));
  for (const side of [1, 2, 3, 4, 5]) expect(outputOf(await variant(side, "out"), 1)).toEqual([side]);
  await expect(variant(6, "side")).rejects.toThrow(/k\.cu:2:.*undeclared identifier 'side'/);
  await expect(variant(6, "1")).rejects.toThrow(/k\.cu:2:.*no matching function for call to 'atomicAdd'/);
  expect(outputOf(await variant(7, "out"), 1)).toEqual([7]);
});

test.each([
  ["CUB", "#include <cub/cub.cuh>", "typedef cub::BlockReduce<int, 32> Sum; __shared__ Sum::TempStorage room;"],
  ["CUB", "#include <cub/cub.cuh>\nusing namespace cub;", "*a = WarpReduce<int>().Sum(*a);"],
  ["CUB", "#include <cub/cub.cuh>", "using namespace cub; *a = LaneId();"],
  ["Thrust", "#include <thrust/sort.h>", "thrust::sort(thrust::seq, a, a + 4);"],
  ["CuTe", "#include <cute/tensor.hpp>", "*a = cute::size(1);"],
  ["CUTLASS", "#include <cutlass/array.h>", "*a = cutlass::first(a);"],
  [
    "cuda::counting_semaphore",
    "#include <cuda/semaphore>",
    "cuda::counting_semaphore<> turn; cuda::std::swap(a[0], a[1]);",
  ],
  ["std::tuple", "#include <cuda/std/tuple>", "cuda::std::tuple<int> one;"],
  ["__isShared", "", "*a = __isShared(a);"],
])("the lack of %s is named, with its remedy", async (name, head, body) => {
  write("cutlass/array.h", "namespace cutlass { __device__ int first(int *a) { return std::get<0>(a); } }");
  const text = `${head}\n__global__ void k(int *a) { ${body} }`;
  const error = await compileKernel(source(text, "k.cu", { includeFolders: [folder] })).catch((thrown) => thrown);
  expect(error.message).toContain(`error: the embedded compiler lacks ${name}\n`);
  expect(error.message).toContain("Install the CUDA toolkit, with nvcc on PATH");
  expect(error.message).not.toContain("undeclared");
});
