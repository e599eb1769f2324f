import type { Dice } from "../../src/learn/microbench/dice.js";

export type Element = "unsigned char" | "half" | "int" | "unsigned" | "float" | "double";

export const ELEMENT_BYTES: Readonly<Record<Element, number>> = {
  "unsigned char": 1,
  half: 2,
  int: 4,
  unsigned: 4,
  float: 4,
  double: 8,
};

/** Zeros, floats in [0, 1), integers below a bound, or multiples of a step. */
export type Fill = "zeros" | "random" | { readonly below: number } | { readonly step: number };

export interface GeneratedBuffer {
  readonly name: string;
  readonly element: Element;
  readonly count: number;
  readonly fill: Fill;
}

/** One way to build and launch a kernel. */
export interface Variant {
  readonly macros: Readonly<Record<string, number>>;
  readonly block: readonly number[];
  readonly grid: readonly number[];
}

/** A kernel with parameters, as one would tune. Its buffers come first, and then its arguments, all `int`. */
export interface Family {
  readonly buffers: readonly GeneratedBuffer[];
  readonly args: Readonly<Record<string, number>>;
  /** Declarations that all variants share. */
  readonly preamble?: string;
  readonly body: string;
  /** A random choice of the parameters; nothing if it is not a legal one. */
  variant(): Variant | undefined;
}

export type FamilyMaker = (dice: Dice) => Family;

export function input(name: string, element: Element, count: number, fill?: Fill): GeneratedBuffer {
  const isFloat = element === "half" || element === "float" || element === "double";
  return {
    name,
    element,
    count,
    fill: fill ?? (isFloat ? "random" : { below: element === "unsigned char" ? 256 : 2 ** 20 }),
  };
}

export function output(name: string, element: Element, count: number): GeneratedBuffer {
  return { name, element, count, fill: "zeros" };
}

/** Both ends included. */
export function powerOfTwo(dice: Dice, least: number, most: number): number {
  return least * 2 ** dice.integer(0, Math.log2(most / least));
}

/** Most kernels work on floats. */
export function anyElement(dice: Dice): Element {
  return dice.pick<Element>(["float", "float", "float", "float", "double", "half", "int", "unsigned char"]);
}

/** The type in which elements are computed with. */
export function realOf(element: Element): "float" | "double" {
  return element === "double" ? "double" : "float";
}

export function blockSize(dice: Dice): number {
  return dice.pick([32, 64, 64, 128, 128, 256, 256, 512, 1024]);
}

/** Two sides whose product is a whole number of warps, and at most `most`. */
export function blockShape(dice: Dice, most = 1024): [number, number] {
  for (;;) {
    const [x, y] = [dice.pick([4, 8, 16, 16, 32, 32, 32, 64, 128, 256]), powerOfTwo(dice, 1, 32)];
    if (x * y >= 32 && x * y <= most) return [x, y];
  }
}

export const UNROLL = "\n#pragma unroll\n";

export function maybeUnroll(dice: Dice): string {
  return dice.chance(0.5) ? UNROLL : "";
}

const CHEAP = [
  "v = v * v + w;",
  "v = v * 0.75f + 0.125f;",
  "v += w * 0.5f;",
  "v = v > w ? v - w : v * w;",
  "v = fmax(v, w) * 0.9f;",
];
const DEAR = [
  "v = exp(-v * v);",
  "v = __expf(-v * v);",
  "v = w / (v * v + 1);",
  "v = __fdividef(w, v * v + 1);",
  "v = sqrt(v * v + 1);",
  "v = rsqrt(v * v + 0.1f);",
  "v = log(v * v + 1);",
  "v = tanh(v);",
  "v = __sinf(v) * w;",
  "v = cos(v);",
  "v = erf(v);",
  "v = v - floor(v * 3) * 0.25f;",
  "v = ((int)(v * 1000) & 255) * 0.004f;",
  "{ unsigned h = __float_as_uint(v) * 2654435761u; h ^= h >> 15; h *= 40503u; h ^= h << 7; v = __uint_as_float(h >> 9 | 0x3f800000); }",
];

/** Statements that change `v`, and may read `w`. */
export function arithmetic(dice: Dice, most: number): string {
  const dearShare = dice.pick([0, 0.3, 0.6]);
  return Array.from({ length: dice.size(1, most) }, () => dice.pick(dice.chance(dearShare) ? DEAR : CHEAP)).join(" ");
}

/** Adds up `value` over each `lanes` neighbouring lanes. */
export function warpSum(value: string, lanes = "32"): string {
  return `for (int d = ${lanes} / 2; d > 0; d /= 2) ${value} += __shfl_xor_sync(~0u, ${value}, d);`;
}

/** Leaves the block's sum of `value` in every thread, in one of the usual ways. It needs `B` and `real`. */
export function blockSum(dice: Dice, value: string): string {
  return dice.pick([
    `{ __shared__ real parts[32]; ${warpSum(value)} if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = ${value}; __syncthreads();
       ${value} = threadIdx.x % 32 < B / 32 ? parts[threadIdx.x % 32] : 0; ${warpSum(value)} }`,
    `{ __shared__ real parts[B / 32]; ${warpSum(value)} if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = ${value}; __syncthreads();
       ${value} = 0; for (int p = 0; p < B / 32; p++) ${value} += parts[p]; }`,
    `{ __shared__ real parts[B]; parts[threadIdx.x] = ${value}; __syncthreads();
       for (int d = B / 2; d > 0; d /= 2) { if (threadIdx.x < d) parts[threadIdx.x] += parts[threadIdx.x + d]; __syncthreads(); }
       ${value} = parts[0]; }`,
  ]);
}
