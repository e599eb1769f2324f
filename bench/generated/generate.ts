import { createHash } from "node:crypto";
import { Dice } from "../../src/learn/microbench/dice.js";
import { filter, resampling, swapping, volume } from "./grids.js";
import { iterating, lists, records } from "./irregular.js";
import { matrixVector, pairs, registerTiles, tensorTiles } from "./products.js";
import { escaping, fields, permuting, plainLoops, plainRows, signal } from "./plain.js";
import type { Family, FamilyMaker, Variant } from "./program.js";
import { binning, elementwise, folding, phases, rowPasses } from "./streaming.js";

/** Those with more parameters or more shapes come up twice. */
const MAKERS: readonly FamilyMaker[] = [
  ...[elementwise, folding, rowPasses, binning, phases, filter, volume, swapping, resampling],
  ...[registerTiles, tensorTiles, pairs, matrixVector, lists, records, iterating, filter, registerTiles],
];

/** The programs from this one on are plain. */
const FIRST_PLAIN = 900;
const PLAIN_MAKERS = [plainLoops, plainRows, permuting, plainLoops, signal, escaping, plainLoops, fields, signal];

/** Programs take the makers in turn. */
export const KINDS = MAKERS.length;
const VARIANTS_PER_PROGRAM = 10;
const MOST_TRIES = 200;

/** One source with several variants of a random CUDA kernel, named `k0`, `k1` and so on. */
export interface GeneratedProgram extends Pick<Family, "buffers" | "args"> {
  readonly index: number;
  readonly kind: string;
  readonly text: string;
  readonly variants: readonly Variant[];
  /** Of the text and the launches, so that a timing is never taken for that of another program. */
  readonly digest: string;
}

export function generatedProgram(index: number): GeneratedProgram {
  const dice = new Dice(index + 1);
  const maker = index < FIRST_PLAIN ? MAKERS[index % MAKERS.length]! : PLAIN_MAKERS[index % PLAIN_MAKERS.length]!;
  const family = maker(dice);
  const { buffers, args, preamble = "", body } = family;
  const distinct = new Map<string, Variant>();
  for (let tries = 0; tries < MOST_TRIES && distinct.size < VARIANTS_PER_PROGRAM; tries++) {
    const variant = family.variant();
    if (variant?.grid.every((size) => size >= 1 && Number.isInteger(size)))
      distinct.set(JSON.stringify(variant), variant);
  }
  const variants = [...distinct.values()];
  const restrict = dice.chance(0.6) ? "__restrict__ " : "";
  const parameters = [
    ...buffers.map(({ name, element, fill }) => `${fill === "zeros" ? "" : "const "}${element} *${restrict}${name}`),
    ...Object.keys(args).map((name) => `int ${name}`),
  ];
  const isBounded = dice.chance(0.5);
  const kernels = variants.map(({ macros, block }, at) => {
    const threads = block.reduce((a, b) => a * b);
    return [
      ...Object.entries(macros).map(([name, value]) => `#define ${name} ${value}`),
      `extern "C" __global__ void ${isBounded ? `__launch_bounds__(${threads}) ` : ""}k${at}(${parameters.join(", ")}) {\n${body}\n}`,
      ...Object.keys(macros).map((name) => `#undef ${name}`),
    ].join("\n");
  });
  const text = [
    ...(buffers.some(({ element }) => element === "half") ? ["#include <cuda_fp16.h>"] : []),
    "template <class T, int N> struct __align__(sizeof(T) * N) Pack { T e[N]; };",
    preamble,
    ...kernels,
    "",
  ].join("\n");
  const digest = createHash("sha256")
    .update(JSON.stringify([text.replace(/\s+/g, " "), variants, buffers, args]))
    .digest("hex")
    .slice(0, 8);
  return { index, kind: maker.name, text, variants, buffers, args, digest };
}
