import { expect, test } from "vitest";
import { compileKernel } from "../../../src/kernel/compile.js";
import { accesses, outputOf, source } from "../support.js";
import {
  approximateRows,
  b2,
  bfloatRows,
  fp8Rows,
  h2,
  halfRows,
  integerRows,
  kernelOf,
  type Row,
} from "./toolkit-tables.js";

async function run(statements: string[], count: number, threads = 1) {
  const kernel = await compileKernel(source(kernelOf(statements), "k.cu"));
  return outputOf(kernel, count, { global: threads, local: threads });
}

const evaluate = (rows: Row[]) =>
  run(
    rows.map(([expression]) => `*out++ = ${expression};`),
    rows.length,
  );
const upTo = (count: number) => [...Array(count).keys()];
const sum = (terms: number[]) => terms.reduce((x, y) => x + y, 0);

test.each(Object.entries({ halfRows, bfloatRows, fp8Rows, integerRows }))("%s are exact", async (_, rows) => {
  const output = await evaluate(rows);
  rows.forEach(([expression, value], row) => expect.soft(output[row], expression).toBe(value));
});

test("the special and complex functions are right to 12 digits", async () => {
  const output = await evaluate(approximateRows);
  approximateRows.forEach(([expression, value], row) =>
    expect.soft(output[row] / value, expression).toBeCloseTo(1, 12),
  );
});

test.each([
  ["e4m3", 3, 7, 0x7e],
  ["e5m2", 2, 15, 0x7b],
])("every %s widens exactly, and a float narrows to the nearest", async (name, fractionBits, bias, largest) => {
  const valueOf = (code: number) => {
    const [exponent, fraction] = [code >> fractionBits, (code % 2 ** fractionBits) / 2 ** fractionBits];
    return exponent === 0 ? fraction * 2 ** (1 - bias) : (1 + fraction) * 2 ** (exponent - bias);
  };
  const output = await run(
    [
      `__nv_fp8_${name} x, next; x.__x = t, next.__x = t + 1;`,
      "float middle = (float(x) + float(next)) / 2; out += 4 * t; *out++ = float(x);",
      ...["middle * 0.999f", "middle", "-middle * 1.001f"].map((x) => `*out++ = __nv_fp8_${name}(${x}).__x;`),
    ],
    4 * largest,
    largest,
  );
  expect(output).toEqual(upTo(largest).flatMap((code) => [valueOf(code), code, code + (code % 2), 0x81 + code]));
});

test.each([2, 4])("the __v functions of %i fields work field by field", async (count) => {
  const bits = 32 / count;
  const [size, half] = [2 ** bits, 2 ** (bits - 1)];
  const signed = (x: number) => (x < half ? x : x - size);
  const clamped = (x: number) => Math.max(-half, Math.min(x, half - 1));
  type Field = (x: number, y: number) => number;
  const ofSigned =
    (field: Field): Field =>
    (x, y) =>
      field(signed(x), signed(y));
  const bySign = (name: string, field: Field) => ({ [`${name}u`]: field, [`${name}s`]: ofSigned(field) });
  const tests = {
    eq: (x, y) => +(x === y),
    ne: (x, y) => +(x !== y),
    ...bySign("lt", (x, y) => +(x < y)),
    ...bySign("le", (x, y) => +(x <= y)),
    ...bySign("gt", (x, y) => +(x > y)),
    ...bySign("ge", (x, y) => +(x >= y)),
  } satisfies Record<string, Field>;
  const fields: Record<string, Field> = {
    ...Object.fromEntries(
      Object.entries(tests).flatMap(([name, holds]) => [
        [`set${name}`, holds],
        [`cmp${name}`, (x: number, y: number) => -holds(x, y)],
      ]),
    ),
    ...bySign("max", Math.max),
    ...bySign("min", Math.min),
    ...bySign("absdiff", (x, y) => Math.abs(x - y)),
    ...bySign("sad", (x, y) => Math.abs(x - y)),
    ...bySign("avg", (x, y) => Math.sign(x + y) * Math.ceil(Math.abs(x + y) / 2)),
    haddu: (x, y) => (x + y) >> 1,
    add: (x, y) => x + y,
    sub: (x, y) => x - y,
    addus: (x, y) => Math.min(x + y, size - 1),
    subus: (x, y) => Math.max(x - y, 0),
    addss: ofSigned((x, y) => clamped(x + y)),
    subss: ofSigned((x, y) => clamped(x - y)),
    neg: (x) => -x,
    negss: ofSigned((x) => clamped(-x)),
    abs: ofSigned(Math.abs),
    absss: ofSigned((x) => clamped(Math.abs(x))),
  };
  const edges = [0, 1, 2, half - 1, half, half + 1, size - 2, size - 1];
  // Over the 64 threads, each field meets every pair of edges, beside other pairs.
  const operands = (t: number) => upTo(count).map((at) => [edges[(t + 3 * at) % 8], edges[((t >> 3) + 5 * at) % 8]]);
  const pack = (values: number[]) => sum(values.map((x, at) => (x & (size - 1)) * size ** at));
  const words = [0, 1].map((side) => upTo(64).map((t) => `${pack(operands(t).map((pair) => pair[side]))}u`));
  const names = Object.keys(fields);
  const output = await run(
    [
      `const unsigned a[] = {${words[0].join()}}, b[] = {${words[1].join()}};`,
      ...names.map(
        (name, row) =>
          `out[${64 * row} + t] = __v${name}${count}(a[t]${/^(neg|abs)(ss)?$/.test(name) ? "" : ", b[t]"});`,
      ),
    ],
    64 * names.length,
    64,
  );
  names.forEach((name, row) => {
    const expected = upTo(64).map((t) =>
      (name.startsWith("sad") ? sum : pack)(operands(t).map(([x, y]) => fields[name](x, y))),
    );
    expect.soft(output.slice(64 * row, 64 * row + 64), name).toEqual(expected);
  });
});

test("groups within a warp match, scan, reduce and partition", async () => {
  const peers = (t: number, key: (u: number) => unknown, size = 32) =>
    upTo(64).filter((u) => Math.floor(u / size) === Math.floor(t / size) && key(u) === key(t));
  const mask = (threads: number[], size = 32) => sum(threads.map((u) => 2 ** (u % size)));
  const thirds = (t: number) => peers(t, (u) => u % 3);
  const eighth = (t: number) => peers(t, () => 0, 8);
  const rows: [string, (t: number) => number][] = [
    ["__match_any_sync(~0u, t % 3)", (t) => mask(thirds(t))],
    ["__match_any_sync(~0u, (long long)(t % 3) << 40)", (t) => mask(thirds(t))],
    ["__match_all_sync(~0u, t / 40, &whole) + (double)whole", (t) => (t < 32 ? 2 ** 32 : 0)],
    [
      "tile.match_any(t % 3)",
      (t) =>
        mask(
          peers(t, (u) => u % 3, 8),
          8,
        ),
    ],
    ["cg::inclusive_scan(tile, t)", (t) => sum(eighth(t).filter((u) => u <= t))],
    ["cg::exclusive_scan(tile, (float)t)", (t) => sum(eighth(t).filter((u) => u < t))],
    ["cg::inclusive_scan(tile, t, [](int x, int) { return x; })", (t) => t & ~7],
    [
      "cg::reduce(tile, t, cg::bit_or<int>()) + cg::reduce(tile, (float)t, cg::plus<float>())",
      (t) => (t | 7) + sum(eighth(t)),
    ],
    ["third.thread_rank() + 100 * third.size()", (t) => thirds(t).indexOf(t) + 100 * thirds(t).length],
    ["third.meta_group_size()", () => 3],
    [
      "third.shfl(t, 2) + 100 * third.shfl_down(t, 4)",
      (t) => thirds(t)[2] + 100 * (thirds(t).includes(t + 12) ? t + 12 : t),
    ],
    ["third.ballot(t % 2)", (t) => sum(thirds(t).map((u, rank) => (u % 2) * 2 ** rank))],
    [
      "cg::reduce(third, (float)t, cg::plus<float>()) + cg::reduce(third, t, cg::plus<int>())",
      (t) => 2 * sum(thirds(t)),
    ],
    ["cg::exclusive_scan(third, t)", (t) => sum(thirds(t).filter((u) => u < t))],
    ["cg::tiled_partition(third, 4).shfl(t, 0)", (t) => thirds(t)[thirds(t).indexOf(t) & ~3]],
    ["cg::binary_partition(tile, t % 8 < 3).size()", (t) => (t % 8 < 3 ? 3 : 5)],
    [
      "t % 3 ? -1 : cg::inclusive_scan(cg::coalesced_threads(), t)",
      (t) => (t % 3 ? -1 : sum(thirds(t).filter((u) => u <= t))),
    ],
    ["cg::tiled_partition(cg::this_thread_block(), 4).thread_rank()", (t) => t % 4],
  ];
  const output = await run(
    [
      "namespace cg = cooperative_groups; auto tile = cg::tiled_partition<8>(cg::this_thread_block());",
      "auto third = cg::labeled_partition(cg::tiled_partition<32>(cg::this_thread_block()), t % 3);",
      ...rows.map(([expression], row) => `out[${64 * row} + t] = ${expression};`),
    ],
    64 * rows.length,
    64,
  );
  rows.forEach(([expression, expected], row) =>
    expect.soft(output.slice(64 * row, 64 * row + 64), expression).toEqual(upTo(64).map(expected)),
  );
});

test("the updates of 64 threads are all kept by each kind of atomic", async () => {
  const rows: [type: string, first: string, update: string, read: string, value: number][] = [
    [
      "int",
      "0",
      "cuda::atomic_ref<int, cuda::thread_scope_block>(cell).fetch_add(t, cuda::memory_order_relaxed)",
      "cell",
      2016,
    ],
    ["float", "0", "cuda::std::atomic_ref<float>{cell} -= 0.5f", "cell", -32],
    ["unsigned", "5", "cuda::atomic_ref<unsigned>(cell).fetch_max(-t)", "cell", 2 ** 32 - 1],
    ["double *", "out", "cuda::atomic_ref<double *>{cell}++", "cell - out", 64],
    ["cuda::atomic<int>", "1", "for (int old = cell.load(); !cell.compare_exchange_weak(old, old + 2); )", "cell", 129],
    ["int", "0", "atomicCAS_block(&cell, 0, 7), atomicOr_system(&cell, 8)", "cell", 15],
    ["half2", h2(0, 1), `atomicAdd(&cell, ${h2(-1, 2)})`, "1000 * (float)cell.x + (float)cell.y", -63_871],
    ["nv_bfloat16", "-250.0f", "atomicAdd(&cell, nv_bfloat16(-1))", "(float)cell", -256],
    ["nv_bfloat162", b2(0, 1), `atomicAdd(&cell, ${b2(-1, 2)})`, "1000 * (float)cell.x + (float)cell.y", -63_871],
  ];
  const statements = rows.map(
    ([type, first, update, read], row) =>
      `{ __shared__ ${type} cell; cell = ${first}; __syncthreads(); ${update}; __syncthreads(); out[${row}] = ${read}; }`,
  );
  expect(await run(statements, rows.length, 64)).toEqual(rows.map((row) => row[4]));
});

test("a pair of bfloat16 takes one instruction and one atomic, as in the hardware", async () => {
  const text = "__global__ void k(nv_bfloat162 *a, nv_bfloat162 *b) { atomicAdd_system(b, __hmul2(*a, *a)); }";
  const kernel = await compileKernel(source(text, "k.cu"));
  expect(accesses(kernel)).toEqual(["read a 4", "atomic b 4"]);
  expect(kernel.values.filter(({ op }) => op === "math")).toHaveLength(1);
});
