import { expect, test } from "vitest";
import { compileKernel } from "../../src/kernel/compile.js";
import { randomAt } from "../../src/support/random.js";
import { offsetOf } from "../../src/trace/observer.js";
import { planTrace } from "../../src/trace/plan.js";
import { Tracer } from "../../src/trace/tracer.js";
import { bindWorkload, loadWorkload } from "../../src/workload/load-workload.js";
import { source } from "../kernel/support.js";

type Variables = Record<string, bigint>;
/** OpenCL C of type `ulong`, and what it means. */
type Term = { code: string; value: (variables: Variables) => bigint };

const unsigned = (x: bigint) => BigInt.asUintN(64, x);
const signed = (x: bigint) => BigInt.asIntN(64, x);
const OPERATIONS: Record<string, (a: bigint, b: bigint) => bigint> = {
  "A + B": (a, b) => a + b,
  "B + A": (a, b) => a + b,
  "A - B": (a, b) => a - b,
  "A * B": (a, b) => a * b,
  "A & B": (a, b) => a & b,
  "A | B": (a, b) => a | b,
  "A ^ B": (a, b) => a ^ b,
  "A << B": (a, b) => a << (b & 63n),
  "A >> B": (a, b) => a >> (b & 63n),
  "(long)A >> B": (a, b) => signed(a) >> (b & 63n),
  "A / (B | 1)": (a, b) => a / (b | 1n),
  "A % (B | 1)": (a, b) => a % (b | 1n),
  "(long)A / (long)(B << 2 | 2)": (a, b) => signed(a) / signed((b << 2n) | 2n),
  "(long)A % (long)(B << 2 | 2)": (a, b) => signed(a) % signed((b << 2n) | 2n),
  "min(A, B)": (a, b) => (a < b ? a : b),
  "max((long)A, (long)B)": (a, b) => (signed(a) > signed(b) ? a : b),
  "A < B": (a, b) => BigInt(a < b),
  "(int)A * (long)(int)B": (a, b) => BigInt.asIntN(32, a) * BigInt.asIntN(32, b),
  "(uint)A + B": (a, b) => BigInt.asUintN(32, a) + b,
  "i & 1 ? A : B": () => 0n,
};
// Values near 2^53, and factors that lead there, are where a double and a bigint part ways.
const CONSTANTS = [1n, 3n, 20n, 1000003n, 2654435761n, 2n ** 26n + 1n, 2n ** 47n + 1n, 2n ** 52n + 1n, -1n, -77n];

let draws = 0;
const choose = <T>(choices: readonly T[]) => choices[Math.floor(randomAt(1, draws++) * choices.length)];

function term(names: string[], depth: number): Term {
  if (depth === 0) {
    const leaf = choose([choose(names), unsigned(choose(CONSTANTS))]);
    return typeof leaf === "string"
      ? { code: leaf, value: (variables) => variables[leaf] }
      : { code: `${leaf}UL`, value: () => leaf };
  }
  const [form, a, b] = [choose(Object.keys(OPERATIONS)), term(names, depth - 1), term(names, choose([0, depth - 1]))];
  return {
    code: `(ulong)(${form.replace(/[AB]/g, (side) => (side === "A" ? a : b).code)})`,
    value: (variables) =>
      form.includes("?")
        ? (variables.i & 1n ? a : b).value(variables)
        : unsigned(OPERATIONS[form](a.value(variables), b.value(variables))),
  };
}

/** Two nested loops that carry a total. */
function nest(): Term {
  const [start, step] = [term(["i", "p"], 1), term(["i", "j", "k", "q", choose(["j", "total"])], choose([0, 1, 2]))];
  const sign = choose(["+", "+", "-", "^"]);
  return {
    code: `({ ulong total = ${start.code};
      for (ulong j = 0; j < trips; j++) for (ulong k = j; k <= i; k++) total ${sign}= ${step.code};
      total; })`,
    value(variables) {
      let total = start.value(variables);
      for (let j = 0n; j < variables.trips; j++)
        for (let k = j; k <= variables.i; k++)
          total = unsigned(OPERATIONS[`A ${sign} B`](total, step.value({ ...variables, j, k, total })));
      return total;
    },
  };
}

test("generated 64-bit arithmetic equals that of bigints", async () => {
  const items = 12;
  const terms = [
    ...Array.from({ length: 250 }, () => term(["i", "i", "p", "q", "loaded"], choose([1, 2, 3]))),
    ...Array.from({ length: 40 }, nest),
  ];
  const kernel = await compileKernel(
    source(`__kernel void k(__global ulong *out, __global const ulong *in, ulong p, ulong q, ulong trips) {
      const ulong i = get_global_id(0), loaded = in[i];
      ${terms.map(({ code }, row) => `out[${row * items} + i] = ${code};`).join("\n")}
    }`),
  );
  const input = BigUint64Array.from({ length: items }, (_, at) => 0x9e3779b97f4a7c15n * BigInt(at));
  for (const [p, q] of [
    [5n, 94906267n],
    [2n ** 53n - 1n, 2n ** 48n + 1n],
    [2n ** 53n + 1n, 2n ** 64n - 3n],
  ]) {
    const args = { p: `${p}`, q: `${q}`, trips: 9 };
    const workload = bindWorkload(kernel, source(""), { global: items, local: items, args, buffers: { in: input } });
    const bufferBytes = new Map([["out", 8 * items * terms.length]]);
    const tracer = new Tracer(workload, { mode: "full", warpWidth: 8, bufferBytes });
    tracer.runGroup(0);
    const output = new BigUint64Array(tracer.contents("out").slice().buffer);
    const wrong = terms.filter(({ value }, row) =>
      input.some((loaded, i) => output[row * items + i] !== value({ i: BigInt(i), p, q, loaded, trips: 9n })),
    );
    expect(wrong.map(({ code }) => code)).toEqual([]);
  }
});

const text = `
  __kernel void hashed(__global const int *key, __global int *bins, uint n) {
    bins[key[get_global_id(0)] * 2654435761UL & (n - 1)] = 1;
  }
  __kernel void far(__global int *bins, __global const float *a, __global float *out, ulong step, long n) {
    ulong at = get_global_id(0);
    float sum = 0;
    for (long k = 0; k < n; k++, at += step) sum += a[at & 1023];
    bins[at & 255] = sum;
  }
  __kernel void rows(__global const float *a, __global float *out, __global const int *column, ulong n) {
    size_t row = get_global_id(0);
    float sum = 0;
    for (size_t j = 0; j < n; j++) for (size_t k = j; k < n; k += 4) sum += a[(row * n + j) * n + column[k]];
    out[row * n] = sum;
  }`;

/** The elements of `bins` that a group of four work-items writes, when only addresses are traced. */
async function binsWritten(spec, loopWindows: number[] = []) {
  const workload = await loadWorkload({ file: "wide.cl", text, global: 4, local: 4, ...spec });
  const written: number[] = [];
  const ignore = () => {};
  const access = (site: number, pointers: Float64Array, { count }) => {
    if (workload.kernel.sites[site].op === "write") written.push(...pointers.slice(0, count).map(offsetOf));
  };
  const tracer = new Tracer(workload, { mode: "address", warpWidth: 32, loopWindows });
  tracer.runGroup(0, { access, warp: ignore, block: ignore, barrier: ignore, weigh: ignore });
  return written.map((offset) => offset / 4);
}

test("a hash keeps the low bits of its product", async () => {
  const key = Int32Array.of(1999999999, 1234567891, -7, 1 << 30);
  const bins = await binsWritten({ kernel: "hashed", args: { n: 256 }, buffers: { key } });
  expect(bins).toEqual([...key].map((each) => Math.imul(each, 2654435761) & 255));
});

test("what a skipped loop carries past 2^53 stays exact", async () => {
  const [step, n] = [2n ** 20n + 3n, 2n ** 40n + 5n];
  const bins = await binsWritten({ kernel: "far", args: { step: `${step}`, n: `${n}` } }, [16]);
  expect(bins).toEqual([0n, 1n, 2n, 3n].map((id) => Number((id + step * n) & 255n)));
});

test("ordinary index arithmetic needs no bigint", async () => {
  const workload = await loadWorkload({ file: "wide.cl", text, kernel: "rows", global: 4096, args: { n: 4096 } });
  const { wide, live } = planTrace(workload, "address", 32);
  expect(workload.kernel.values.filter((_, id) => wide[id] && live[id])).toEqual([]);
});
