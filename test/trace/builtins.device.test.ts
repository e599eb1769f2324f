import { afterAll, expect, test } from "vitest";
import { DriverProcess } from "../../dist/device/driver-process.js";
import { loadWorkload } from "../../dist/workload/load-workload.js";
import { traced } from "../device/support.js";
import {
  FLOAT_WHOLES,
  floatReals,
  INTEGER_REALS,
  INTEGER_TYPES,
  integerWholes,
  type Real,
  WORK_ITEM_WHOLES,
} from "./builtin-tables.js";

const ARRAYS = {
  char: Int8Array,
  uchar: Uint8Array,
  short: Int16Array,
  ushort: Uint16Array,
  int: Int32Array,
  uint: Uint32Array,
  long: BigInt64Array,
  ulong: BigUint64Array,
  float: Float32Array,
  double: Float64Array,
};
const [GLOBAL, LOCAL, OFFSET] = [
  [32, 12, 6],
  [4, 3, 2],
  [5, 0, 7],
];
const ITEMS = GLOBAL[0] * GLOBAL[1] * GLOBAL[2];

let state = 1n;
/** Knuth's generator for MMIX. */
const randomBits = () => (state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n));
const random = () => Number(randomBits() >> 11n) / 2 ** 53;

function edgeValues(type: string): (number | bigint)[] {
  if (type === "float" || type === "double") {
    const [epsilon, least, most] =
      type === "float" ? [2 ** -23, 2 ** -126, 2 ** 128 - 2 ** 104] : [2 ** -52, 2 ** -1022, Number.MAX_VALUE];
    const ordinary = [0, 0.5, 1, 1.5, 2, 2.5, 3, 0.1, 34.5, 65520, 1e-20, 1e22, 2 ** 31, 2 ** 63];
    const sizes = [...ordinary, 1 - epsilon / 2, 1 / epsilon + 1, least * epsilon, least, most, Infinity];
    return [NaN, ...sizes.flatMap((size) => [size, -size])];
  }
  const bits = BigInt(8 * ARRAYS[type].BYTES_PER_ELEMENT);
  const powers = [1n, 3n, bits / 2n, bits - 11n, bits - 2n, bits - 1n].filter((power) => power > 0n);
  const edges = [0n, ...powers.flatMap((power) => [-1n, 0n, 1n].map((step) => (1n << power) + step))];
  return edges.flatMap((edge) => [edge, -edge]);
}

/** For each work-item x, y and z: every pair of edge values, and then random ones. */
function operands(type: string) {
  const edges = edgeValues(type);
  const bits = 8 * ARRAYS[type].BYTES_PER_ELEMENT;
  const draw = () =>
    typeof edges[0] === "number" ? (random() - 0.5) * 2 ** (12 * random() - 2) : randomBits() >> BigInt(64 - bits);
  const values = Array.from({ length: ITEMS + 2 }, (_, item) => {
    const [x, y] = [edges[item % edges.length], edges[Math.floor(item / edges.length)]];
    return y === undefined ? [draw(), draw(), draw()] : [x, y, edges[Math.floor(random() * edges.length)]];
  });
  return ARRAYS[type].from(values.flat(), (value) => (type.endsWith("long") ? value : Number(value)));
}

function program(type: string, reals: readonly Real[], wholes: readonly string[]) {
  const unsigned = { float: "uint", double: "ulong" }[type] ?? type.replace(/^u?/, "u");
  const floats = `
    const T p = 1 + i % 97 * (T)0.37f, q = 2 + i % 89 * (T)1.13f, r = 3 + i % 83 * (T)0.71f;
    T part; T4 parts; int count; ushort8 storage; half *halves = (half *)&storage;`;
  return `
    #pragma OPENCL FP_CONTRACT OFF
    #pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
    #pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
    #define convert_U4 convert_${unsigned}4
    typedef ${type} T; typedef ${type}2 T2; typedef ${type}4 T4; typedef ${unsigned} U; typedef ${unsigned}4 U4;
    __kernel void k(__global const T *in, __global T *cells, __global double *reals, __global long *wholes) {
      int i = 0;
      for (int d = 0; d < 3; d++) i = i * get_global_size(d) + get_global_id(d) - get_global_offset(d);
      const T x = in[3 * i], y = in[3 * i + 1], z = in[3 * i + 2];
      const T4 X = (T4)(z, x, y, x), Y = (T4)(x, y, z, z), Z = (T4)(y, z, x, y);
      const int n = i % 17 - 8;
      __global T *cell = cells + 8 * i;
      ${INTEGER_TYPES.includes(type) ? "" : floats}
      ${reals.map(([expression], row) => `reals[${row * ITEMS} + i] = ${expression};`).join("\n")}
      ${wholes.map((expression, row) => `wholes[${row * ITEMS} + i] = ${expression};`).join("\n")}
    }`;
}

const driver = new DriverProcess();
afterAll(() => driver.close());

/** The buffers `reals` and `wholes`, first as the tracer leaves them and then as PoCL does. */
async function outputs(text: string, input, reals: number, wholes: number) {
  const launch = { global: GLOBAL, local: LOCAL, offset: OFFSET };
  const workload = await loadWorkload({ file: "table.cl", text, ...launch, buffers: { in: input } });
  const sizes = { in: input.byteLength, cells: 64 * ITEMS, reals: 8 * reals * ITEMS, wholes: 8 * wholes * ITEMS };
  const regionBytes = new Map(Object.entries(sizes));
  const regionOf = (name: string) => workload.kernel.regions.findIndex((region) => region.name === name);
  const buffers = [...regionBytes].map(([name, bytes]) => ({ region: regionOf(name), bytes, written: true }));
  const plain = { source: text, kernel: "k", ...launch, args: {}, addedArgs: {} };
  await driver.call("load", { workload, buffers, regionBytes, plain });
  const onDevice = await driver.call("outputsOf", plain);
  const tracer = traced({ workload, analysis: { regionBytes } });
  return [(name) => tracer.contents(name), (name) => onDevice.get(regionOf(name))].map((contents) => ({
    reals: new Float64Array(new Uint8Array(contents("reals")).buffer),
    wholes: new BigInt64Array(new Uint8Array(contents("wholes")).buffer),
  }));
}

/** Zeros must agree in sign, and an infinity or a NaN is matched only by itself. */
function isWithin(ulps: number, type: string, a: number, b: number) {
  if (Object.is(a, b)) return true;
  const [digits, least] = type === "float" ? [23, -149] : [52, -1074];
  const unit = 2 ** Math.max(least, Math.floor(Math.log2(Math.max(Math.abs(a), Math.abs(b)))) - digits);
  return a !== b && unit < Infinity && Math.abs(a - b) <= ulps * unit;
}

test.each(Object.keys(ARRAYS))("the built-ins on %s give in the tracer what they give in PoCL", async (type) => {
  const isInteger = INTEGER_TYPES.includes(type);
  const reals = isInteger ? INTEGER_REALS : floatReals(type);
  const wholes = isInteger ? [...integerWholes(type), ...(type === "uchar" ? WORK_ITEM_WHOLES : [])] : FLOAT_WHOLES;
  const input = operands(type);
  const [ours, pocl] = await outputs(program(type, reals, wholes), input, reals.length, wholes.length);

  const shown = (value) => (Object.is(value, -0) ? "-0" : `${value}`);
  const faults = (buffer: string, row: number, expression: string, agree) => {
    const results = (item: number) => [ours, pocl].map((side) => side[buffer][row * ITEMS + item]);
    const items = [...Array(ITEMS).keys()].filter((item) => !agree(...results(item)));
    const examples = [...new Set([items[0], items[items.length >> 1], items.at(-1)])].map(
      (item) =>
        `${[...input.subarray(3 * item, 3 * item + 3)].map(shown)}, n=${(item % 17) - 8}: ${results(item).map(shown).join(", PoCL ")}`,
    );
    return items.length > 0 ? [`${expression} differs ${items.length} times, as at ${examples.join("; ")}`] : [];
  };
  expect(pocl.wholes.some(Boolean) && pocl.reals.some(Boolean)).toBe(true);
  expect([
    ...reals.flatMap(([expression, ulps], row) =>
      faults("reals", row, expression, (a, b) => isWithin(ulps, type, a, b)),
    ),
    ...wholes.flatMap((expression, row) => faults("wholes", row, expression, Object.is)),
  ]).toEqual([]);
});
