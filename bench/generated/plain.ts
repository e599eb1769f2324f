// Kernels as people first write them: sizes are arguments, and the block's size is read at run time.
import {
  anyElement,
  arithmetic,
  blockShape,
  blockSize,
  type FamilyMaker,
  input,
  output,
  powerOfTwo,
  realOf,
  UNROLL,
  warpSum,
} from "./program.js";

const MiB = 2 ** 20;
const PLACE = "const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;";

/** A thread sums along rows, columns or shared vectors, over a length that is an argument. */
export const plainLoops: FamilyMaker = (dice) => {
  const element = dice.pick(["float", "float", "float", "double", "int", "half"] as const);
  const isFlat = dice.chance(0.5);
  const [n, depth] = isFlat
    ? [powerOfTwo(dice, 8192, MiB / 4), dice.size(16, 256)]
    : [powerOfTwo(dice, 512, 2048), dice.size(8, 512)];
  const indices = [
    "x * depth + k",
    "k * n + x",
    "k * n + x",
    "k",
    "x + k",
    ...(isFlat ? [] : ["y * depth + k", "y * depth + k", "k * n + y"]),
  ];
  const terms = ["a", "b", "c"]
    .slice(0, dice.pick([1, 1, 2, 2, 2, 3]))
    .map((name) => `(real)${name}[${dice.pick(indices)}]`);
  const inPlace = element !== "half" && dice.chance(0.2);
  return {
    buffers: [
      ...["a", "b", "c"].map((name) => input(name, element, (n + 1) * depth)),
      output("out", element, isFlat ? n : n * n),
    ],
    args: { n, depth },
    body: `typedef ${element === "int" ? "int" : realOf(element)} real; ${PLACE} real sum = 0; ${dice.chance(0.7) ? "if (x >= n || y >= n) return;" : ""}
      for (int k = 0; k < depth; k++) { real w = ${terms.join(dice.pick([" * ", " + "]))}, v = w; ${element !== "int" && dice.chance(0.3) ? arithmetic(dice, 4) : ""} ${inPlace ? "out[y * n + x]" : "sum"} += v; }
      ${inPlace ? "" : "out[y * n + x] = sum;"}`,
    variant() {
      const [BX, BY] = isFlat ? [blockSize(dice), 1] : blockShape(dice);
      return { macros: {}, block: [BX, BY], grid: [n / BX, isFlat ? 1 : n / BY] };
    },
  };
};

/** A warp or a block shares a row of any length, and passes over it once or twice. */
export const plainRows: FamilyMaker = (dice) => {
  const element = dice.pick(["float", "float", "half", "double"] as const);
  const width = dice.pick([96, 256, 768, 1000, 2048, 5120]);
  const rows = 2 ** Math.round(Math.log2(powerOfTwo(dice, 4 * MiB, 64 * MiB) / width));
  const each = "for (int i = lane; i < width; i += lanes)";
  const work = dice.chance(0.5) ? arithmetic(dice, 2) : "";
  return {
    buffers: [input("in", element, rows * width), input("gains", element, width), output("out", element, rows * width)],
    args: { width },
    body: `typedef ${realOf(element)} real; __shared__ real parts[32];
      const int lanes = WHOLE ? blockDim.x : 32, lane = threadIdx.x % lanes; const size_t row = (size_t)(blockIdx.x * (blockDim.x / lanes) + threadIdx.x / lanes) * width;
      real w = 0; ${each} { real v = in[row + i]; ${dice.chance(0.3) ? "v *= v;" : ""} w += v; } ${warpSum("w")}
      if (WHOLE) { if (lane % 32 == 0) parts[lane / 32] = w; __syncthreads(); w = lane % 32 < lanes / 32 ? parts[lane % 32] : 0; ${warpSum("w")} }
      w /= width; ${dice.chance(0.7) ? `${each} { real v = in[row + i]; ${work} out[row + i] = v * w${dice.chance(0.5) ? " + (real)gains[i]" : ""}; }` : "if (lane == 0) out[row / width] = w;"}`,
    variant() {
      const [B, WHOLE] = [blockSize(dice), dice.integer(0, 1)];
      return { macros: { WHOLE }, block: [B], grid: [WHOLE ? rows : (rows * 32) / B] };
    },
  };
};

/** Takes an index apart by division, and reads a tensor whose axes lie in another order, or pools its neighbours. */
export const permuting: FamilyMaker = (dice) => {
  const element = anyElement(dice);
  const [inner, middle] = [dice.pick([3, 8, 32, 64, 128]), dice.pick([16, 56, 64, 256])];
  const n = powerOfTwo(dice, 2 * MiB, 32 * MiB);
  const read = dice.pick([
    "in[(r * inner + p) * middle + q]",
    "in[(r * middle + middle - 1 - q) * inner + p]",
    "in[at] + (real)in[p]",
    "in[at] + (real)in[q] * (real)in[r]",
    "in[2 * at] + (real)in[2 * at + 1] + (real)in[2 * at + 2 * inner]",
  ]);
  return {
    buffers: [input("in", element, 2 * n + MiB), output("out", element, n)],
    args: { n, inner, middle },
    body: `typedef ${realOf(element)} real;
      for (${dice.pick(["int", "int", "long long"])} at = blockIdx.x * blockDim.x + threadIdx.x; at < n; at += gridDim.x * blockDim.x) {
        const int p = at % inner, q = at / inner % middle, r = at / inner / middle; real v = (real)${read}, w = v; ${dice.chance(0.4) ? arithmetic(dice, 4) : ""} out[at] = v;
      }`,
    variant() {
      const B = blockSize(dice);
      return { macros: {}, block: [B], grid: [n / B / dice.pick([1, 1, 2, 8, 32, 128])] };
    },
  };
};

/** A filter along one signal, whose length is an argument or is fixed. */
export const signal: FamilyMaker = (dice) => {
  const element = dice.pick(["float", "float", "double", "half"] as const);
  const [n, taps] = [powerOfTwo(dice, MiB, 32 * MiB), dice.size(4, 128)];
  const place = dice.pick(["threadIdx.x * EACH + i", "threadIdx.x + i * B"]);
  const own = `${UNROLL} for (int i = 0; i < EACH; i++)`;
  const isFixed = dice.chance(0.6);
  return {
    buffers: [input("in", element, n + taps), input("gains", "float", taps), output("out", element, n)],
    args: { taps },
    preamble: "__constant__ float table[128];",
    body: `typedef ${realOf(element)} real; __shared__ ${element} tile[TILED ? B * EACH + ${taps} : 1]; const int first = blockIdx.x * B * EACH; real sums[EACH] = {};
      if (TILED) { for (int i = threadIdx.x; i < B * EACH + ${taps}; i += B) tile[i] = in[first + i]; __syncthreads(); }
      ${isFixed ? UNROLL : ""} for (int k = 0; k < ${isFixed ? taps : "taps"}; k++) ${own} sums[i] += ${dice.pick(["table", "gains"])}[k] * (real)(TILED ? tile[${place} + k] : in[first + (int)(${place}) + k]);
      ${own} out[first + ${place}] = sums[i];`,
    variant() {
      const [B, EACH] = [blockSize(dice), powerOfTwo(dice, 1, 16)];
      return B * EACH <= 4096 && EACH * taps <= 1024
        ? { macros: { B, EACH, TILED: dice.integer(0, 1) }, block: [B], grid: [n / (B * EACH)] }
        : undefined;
    },
  };
};

/** Each point iterates until it escapes, so neighbours take about as long and regions differ. */
export const escaping: FamilyMaker = (dice) => {
  const real = dice.pick(["float", "float", "double"] as const);
  const [n, rounds] = [powerOfTwo(dice, 1024, 4096), dice.size(16, 256)];
  const step = dice.pick([
    "real next = p * p - q * q + u; q = 2 * p * q + w; p = next;",
    "real next = p * p - q * q + u; q = fabs(2 * p * q) + w; p = next;",
    "p += p * q * 0.1f + u * u * 0.05f; q += w * w * 0.02f;",
  ]);
  return {
    buffers: [output("out", "int", n * n)],
    args: { n, rounds },
    body: `typedef ${real} real; ${PLACE}
      for (int i = 0; i < EACH; i++) {
        const int row = y * EACH + i; real u = x * ${dice.pick(["2.5f", "1.2f"])} / n - 1.5f, w = row * 2.0f / n - 1, p = 0, q = 0; int round = 0;
        while (round < rounds && p * p + q * q < 4) { ${step} round++; }
        out[row * n + x] = round;
      }`,
    variant() {
      const [[BX, BY], EACH] = [blockShape(dice), powerOfTwo(dice, 1, 8)];
      return { macros: { EACH }, block: [BX, BY], grid: [n / BX, n / (BY * EACH)] };
    },
  };
};

/** Reads and writes some fields of records, with a little arithmetic, on an image or a list. */
export const fields: FamilyMaker = (dice) => {
  const element = dice.pick(["float", "float", "double", "unsigned char"] as const);
  const [n, count] = [powerOfTwo(dice, 1024, 2048), dice.pick([1, 2, 3, 4, 7, 9])];
  const at = dice.pick([(field: number) => `at * ${count} + ${field}`, (field: number) => `${field} * n * n + at`]);
  const used = Array.from({ length: dice.integer(1, count) }, (_, field) => field);
  return {
    buffers: [input("in", element, n * n * count + 1), output("out", element, n * n * count)],
    args: { n },
    body: `typedef ${realOf(element)} real; ${PLACE} if (x < n && y < n) { const int at = ${dice.pick(["y * n + x", "y * n + x", "x * n + y"])};
      real w = ${used.map((field) => `(real)in[${at(field)}]`).join(" + ")}, v = w; ${arithmetic(dice, 8)}
      ${used
        .slice(0, dice.integer(1, used.length))
        .map((field) => `out[${at(field)}] = v * ${field + 1};`)
        .join(" ")} }`,
    variant() {
      const [BX, BY] = blockShape(dice);
      return { macros: {}, block: [BX, BY], grid: [n / BX, n / BY] };
    },
  };
};
