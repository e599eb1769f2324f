// Kernels whose addresses come from data, or which hardly touch memory.
import {
  arithmetic,
  blockSize,
  type FamilyMaker,
  input,
  maybeUnroll,
  output,
  powerOfTwo,
  realOf,
  UNROLL,
  warpSum,
} from "./program.js";

const MiB = 2 ** 20;

/** `LANES` threads share a list of indices, which lies in one run or across the lists of its neighbours. */
export const lists: FamilyMaker = (dice) => {
  const real = dice.pick(["float", "float", "double"] as const);
  const length = dice.pick([4, 9, 16, 20, 32, 50, 100, 256]);
  const rows = 2 ** Math.round(Math.log2(powerOfTwo(dice, 4 * MiB, 32 * MiB) / length));
  const band = dice.pick([0, 0, 256, 8192]);
  const table = band ? rows + band : powerOfTwo(dice, 4096, 32 * MiB);
  const loop = dice.pick([
    "for (int at = starts[row] + lane; at < starts[row + 1]; at += LANES) {",
    "for (int k = lane; k < length; k += LANES) { int at = row * length + k;",
    "for (int k = lane; k < length; k += LANES) { int at = k * rows + row;",
  ]);
  return {
    buffers: [
      input("starts", "int", rows + 1, { step: length }),
      input("indices", "int", rows * length, { below: band || table }),
      input("gains", real, rows * length),
      input("table", real, table),
      output("out", real, rows),
    ],
    args: { rows, length },
    body: `typedef ${real} real; const int t = blockIdx.x * B + threadIdx.x, row = t / LANES, lane = t % LANES; real sum = 0;
      ${loop} real w = table[indices[at]${band ? " + row" : ""}], v = w${dice.chance(0.7) ? " * gains[at]" : ""}; ${dice.chance(0.2) ? arithmetic(dice, 4) : ""} sum += v; }
      ${warpSum("sum", "LANES")} if (lane == 0) out[row] = sum;`,
    variant() {
      const [B, LANES] = [blockSize(dice), powerOfTwo(dice, 1, 32)];
      return { macros: { B, LANES }, block: [B], grid: [(rows * LANES) / B] };
    },
  };
};

/** Moves whole records from or to places that a list names. */
export const records: FamilyMaker = (dice) => {
  const element = dice.pick(["float", "float", "half"] as const);
  const width = powerOfTwo(dice, 4, 512);
  const [count, kept] = [powerOfTwo(dice, 8 * MiB, 64 * MiB) / width, powerOfTwo(dice, MiB / 4, 64 * MiB) / width];
  const [own, named] = [`item * ${width} / V + part`, `indices[item] * (${width} / V) + part`];
  const moves = [
    `((Part *)out)[${own}] = ((const Part *)in)[${named}];`,
    `((Part *)out)[${named}] = ((const Part *)in)[${own}];`,
  ];
  const added = `{ Part got = ((const Part *)in)[${own}]; ${UNROLL} for (int e = 0; e < V; e++) atomicAdd(&out[(${named}) * V + e], got.e[e]); }`;
  const size = Math.max(count, kept) * width;
  return {
    buffers: [
      input("indices", "int", count, { below: kept }),
      input("in", element, size),
      output("out", element, size),
    ],
    args: {},
    body: `typedef Pack<${element}, V> Part; const int t = blockIdx.x * B + threadIdx.x, item = t / LANES;
      for (int part = t % LANES; part < ${width} / V; part += LANES) ${dice.pick([moves[0]!, ...moves, element === "float" ? added : moves[0]!])}`,
    variant() {
      const [B, V] = [blockSize(dice), powerOfTwo(dice, 1, 4)];
      const LANES = powerOfTwo(dice, Math.max(1, width / V / 64), Math.min(128, width / V));
      return { macros: { B, V, LANES }, block: [B], grid: [(count * LANES) / B] };
    },
  };
};

/** A thread iterates on `OWN` values, which may end at different times, and may look them up in a table. */
export const iterating: FamilyMaker = (dice) => {
  const element = dice.pick(["float", "float", "float", "double"] as const);
  const rounds = dice.size(8, 512);
  const n = 2 ** Math.round(Math.log2(powerOfTwo(dice, 2 ** 25, 2 ** 29) / rounds));
  const table = dice.pick(["", "", "", "table", "tile", "mine"]);
  const lookUp = table && `v += ${table}[(int)(fabs(v) * 977 + round) & ${table === "mine" ? 15 : 255}];`;
  const own = `${UNROLL} for (int o = 0; o < OWN; o++)`;
  const setUp = {
    tile: "__shared__ real tile[256]; for (int i = threadIdx.x; i < 256; i += B) tile[i] = in[i]; __syncthreads();",
    mine: "real mine[16]; for (int i = 0; i < 16; i++) mine[i] = vs[0] * i;",
  }[table];
  return {
    buffers: [input("in", element, n), input("lengths", "int", n, { below: 2 * rounds }), output("out", element, n)],
    args: { rounds },
    preamble: `__constant__ float table[256] = {${Array.from({ length: 256 }, (_, at) => `${(at * 37) % 101}e-2f`).join(",")}};`,
    body: `typedef ${realOf(element)} real; real vs[OWN], ws[OWN]; const int first = blockIdx.x * OWN * B + threadIdx.x;
      ${own} ws[o] = vs[o] = in[first + o * B]; ${setUp ?? ""}
      const int end = ${dice.pick(["rounds", "rounds", "lengths[first]"])};
      ${maybeUnroll(dice) && "\n#pragma unroll 1\n"} for (int round = 0; round < end; round++) ${own} { real v = vs[o], w = ws[o]; v *= 0.5f; ${arithmetic(dice, 6)} ${lookUp} vs[o] = ${table ? "fmin(v, (real)1)" : "v"}; }
      ${own} out[first + o * B] = vs[o];`,
    variant() {
      const [B, OWN] = [blockSize(dice), powerOfTwo(dice, 1, 16)];
      return { macros: { B, OWN }, block: [B], grid: [n / (B * OWN)] };
    },
  };
};
