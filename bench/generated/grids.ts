// Kernels over images and volumes.
import {
  anyElement,
  arithmetic,
  blockShape,
  ELEMENT_BYTES,
  type FamilyMaker,
  input,
  maybeUnroll,
  output,
  powerOfTwo,
  realOf,
  UNROLL,
} from "./program.js";

const MOST_SHARED_BYTES = 48 * 1024;

/** A box, a cross, a row or a column of taps, read straight from memory or through a tile. */
export const filter: FamilyMaker = (dice) => {
  const element = anyElement(dice);
  const shape = dice.pick(["box", "box", "cross", "row", "column"] as const);
  const radius = shape === "box" ? dice.integer(1, 5) : dice.size(1, 16);
  const [rx, ry] = [shape === "column" ? 0 : radius, shape === "row" ? 0 : radius];
  const n = dice.pick([1024, 2048, 4096, 4096, 8192]);
  const taps = shape === "cross" ? 4 * radius + 1 : (2 * rx + 1) * (2 * ry + 1);
  const tap = `(dy * ${2 * rx + 1} + dx) % 128`;
  const weight = dice.pick([`table[${tap}]`, `table[${tap}]`, `gains[${tap}]`, `(0.01f * (dy + 2 * dx + 1))`]);
  const [column, row] = [
    dice.pick(["threadIdx.x + i * BX", "threadIdx.x + i * BX", "threadIdx.x * TX + i"]),
    dice.pick(["threadIdx.y * TY + j", "threadIdx.y + j * BY"]),
  ];
  const own = `${UNROLL} for (int j = 0; j < TY; j++) ${UNROLL} for (int i = 0; i < TX; i++)`;
  const clamped = dice.chance(0.25);
  const source = (y: string, x: string): string =>
    clamped
      ? `in[min(max(top + ${y} - ${ry}, 0), n - 1) * n + min(max(left + ${x} - ${rx}, 0), n - 1)]`
      : `in[(top + ${y}) * (n + ${2 * rx}) + left + ${x}]`;
  return {
    buffers: [input("in", element, (n + 32) ** 2), input("gains", "float", 128), output("out", element, n * n)],
    args: { n },
    preamble: "__constant__ float table[128];",
    body: `typedef ${realOf(element)} real; const int left = blockIdx.x * BX * TX, top = blockIdx.y * BY * TY, W = BX * TX + ${2 * rx}, H = BY * TY + ${2 * ry};
      __shared__ ${element} tile[TILED ? H : 1][TILED ? W : 1]; real sums[TY][TX] = {};
      if (TILED) {
        ${dice.pick([
          `for (int y = threadIdx.y; y < H; y += BY) for (int x = threadIdx.x; x < W; x += BX) tile[y][x] = ${source("y", "x")};`,
          `for (int at = threadIdx.y * BX + threadIdx.x; at < H * W; at += BX * BY) tile[at / W][at % W] = ${source("at / W", "at % W")};`,
        ])}
        __syncthreads();
      }
      ${shape === "cross" || dice.chance(0.8) ? UNROLL : ""} for (int dy = 0; dy <= ${2 * ry}; dy++) ${UNROLL} for (int dx = 0; dx <= ${2 * rx}; dx++)
        ${shape === "cross" ? `if (dx == ${rx} || dy == ${ry})` : ""}
        ${own} sums[j][i] += ${weight} * (real)(TILED ? tile[${row} + dy][${column} + dx] : ${source(`(int)(${row}) + dy`, `(int)(${column}) + dx`)});
      ${own} { real v = sums[j][i], w = v; ${dice.chance(0.3) ? arithmetic(dice, 3) : ""} out[(top + ${row}) * n + left + ${column}] = v; }`,
    variant() {
      const [[BX, BY], TX, TY, TILED] = [
        blockShape(dice, 512),
        dice.pick([1, 1, 2, 4]),
        powerOfTwo(dice, 1, 8),
        dice.integer(0, 1),
      ];
      const bytes = TILED * (BX * TX + 2 * rx) * (BY * TY + 2 * ry) * ELEMENT_BYTES[element];
      if (bytes > MOST_SHARED_BYTES || taps * TX * TY > 1400) return undefined;
      return { macros: { BX, BY, TX, TY, TILED }, block: [BX, BY], grid: [n / (BX * TX), n / (BY * TY)] };
    },
  };
};

/** A thread walks `STEPS` planes of a volume, and reads neighbours of one or more fields. */
export const volume: FamilyMaker = (dice) => {
  const element = dice.pick(["float", "float", "double"] as const);
  const [n, depth, radius] = [dice.pick([128, 256, 256, 512]), dice.pick([128, 256]), dice.pick([1, 1, 2, 4])];
  const halo = dice.pick([radius, radius, 16]);
  const count = (n + 2 * halo) ** 2 * (depth + 2 * radius);
  const distances = Array.from({ length: radius }, (_, at) => at + 1);
  const across = distances
    .map((d) => `in[at - ${d}] + in[at + ${d}] + in[at - ${d} * line] + in[at + ${d} * line]`)
    .join(" + ");
  const keeps = dice.chance(0.5);
  const along = keeps
    ? `column[0] + column[${2 * radius}]`
    : distances.map((d) => `in[at - ${d} * sheet] + in[at + ${d} * sheet]`).join(" + ");
  return {
    buffers: [input("in", element, count), input("other", element, count), output("out", element, count)],
    args: { n },
    body: `typedef ${element} real; const int line = n + ${2 * halo}, sheet = line * line; real column[${2 * radius + 1}];
      int at = (blockIdx.z * STEPS + ${radius}) * sheet + (blockIdx.y * BY + threadIdx.y + ${halo}) * line + blockIdx.x * BX + threadIdx.x + ${halo};
      ${keeps ? `${UNROLL} for (int d = 1; d <= ${2 * radius}; d++) column[d] = in[at + (d - ${radius + 1}) * sheet];` : ""}
      for (int step = 0; step < STEPS; step++, at += sheet) {
        ${keeps ? `${UNROLL} for (int d = 0; d < ${2 * radius}; d++) column[d] = column[d + 1]; column[${2 * radius}] = in[at + ${radius} * sheet];` : ""}
        real w = ${keeps ? `column[${radius}]` : "in[at]"}, v = (${across} + ${along}) * 0.125f - w${dice.pick(["", "", " * other[at]", " * other[at] + out[at] * 0.5f"])};
        ${dice.chance(0.3) ? arithmetic(dice, 4) : ""} out[at] = v;
      }`,
    variant() {
      const [[BX, BY], STEPS] = [blockShape(dice), powerOfTwo(dice, 1, depth)];
      return { macros: { BX, BY, STEPS }, block: [BX, BY], grid: [n / BX, n / BY, depth / STEPS] };
    },
  };
};

/** Swaps the axes of a matrix, directly or through a tile. */
export const swapping: FamilyMaker = (dice) => {
  const element = anyElement(dice);
  const [rows, columns] = [powerOfTwo(dice, 1024, 8192), powerOfTwo(dice, 2048, 8192)];
  const direct = dice.pick([
    "out[(x0 + x) * rows + y0 + y] = in[(y0 + y) * columns + x0 + x];",
    "out[(x0 + y) * rows + y0 + x] = in[(y0 + x) * columns + x0 + y];",
  ]);
  const each = `${maybeUnroll(dice)} for (int j = 0; j < SIDE / BY; j++) ${UNROLL} for (int i = 0; i < SIDE / BX; i++) { int x = threadIdx.x + i * BX, y = threadIdx.y + j * BY;`;
  return {
    buffers: [input("in", element, rows * columns), output("out", element, rows * columns)],
    args: { rows, columns },
    body: `const int x0 = blockIdx.x * SIDE, y0 = blockIdx.y * SIDE; __shared__ ${element} tile[SIDE][SIDE + SKEW];
      if (!TILED) { ${each} ${direct} } return; }
      ${each} tile[y][x] = in[(y0 + y) * columns + x0 + x]; } __syncthreads();
      ${each} out[(x0 + y) * rows + y0 + x] = tile[x][y]; }`,
    variant() {
      const [BX, BY] = blockShape(dice);
      const SIDE = Math.max(BX, BY) * dice.pick([1, 1, 1, 2]);
      if (SIDE > 64) return undefined;
      return {
        macros: { BX, BY, SIDE, SKEW: dice.pick([0, 1, 1, 2]), TILED: Number(dice.chance(0.75)) },
        block: [BX, BY],
        grid: [columns / SIDE, rows / SIDE],
      };
    },
  };
};

/** Reads an image at places that floats decide: scaled, sheared or bent. */
export const resampling: FamilyMaker = (dice) => {
  const [element, V] = dice.pick([
    ["float", 1],
    ["float", 1],
    ["unsigned char", 4],
    ["unsigned char", 1],
    ["half", 2],
    ["float", 4],
  ] as const);
  const n = powerOfTwo(dice, 2048, element === "float" && V === 4 ? 4096 : 8192);
  const [scale, slant] = [dice.pick([0.37, 0.6, 0.9, 1, 1.3]), dice.pick([0, 0, 0.1, 0.45, 0.9, 2])];
  const taps = dice.pick([1, 2, 2, 2, 4]);
  const norm = scale / Math.hypot(1, slant);
  const [c, s] = [norm, norm * slant].map((each) => `${each.toFixed(4)}f`);
  const bend = dice.chance(0.25) ? " * (1 - (px * px + py * py) * 0.5f / n / n)" : "";
  const place = (sum: string): string => `fminf(fmaxf((${sum})${bend} + n / 2, 0), n - ${taps}.5f)`;
  return {
    buffers: [input("in", element, n * n * V), output("out", element, n * n * V)],
    args: { n },
    body: `typedef Pack<${element}, ${V}> Pixel;
      for (int i = 0; i < EACH; i++) {
        int ${dice.pick([
          "x = blockIdx.x * BX + threadIdx.x, y = (blockIdx.y * BY + threadIdx.y) * EACH + i",
          "x = blockIdx.x * BX + threadIdx.x, y = (blockIdx.y * EACH + i) * BY + threadIdx.y",
        ])};
        float px = x - n / 2, py = y - n / 2, fx = ${place(`${c} * px + ${s} * py`)}, fy = ${place(`${c} * py - ${s} * px`)}, sums[${V}] = {};
        int ix = fx, iy = fy; fx -= ix; fy -= iy; Pixel made;
        ${UNROLL} for (int dy = 0; dy < ${taps}; dy++) ${UNROLL} for (int dx = 0; dx < ${taps}; dx++) {
          Pixel got = ((const Pixel *)in)[(iy + dy) * n + ix + dx];
          ${UNROLL} for (int e = 0; e < ${V}; e++) sums[e] += (dx % 2 ? fx : 1 - fx) * (dy % 2 ? fy : 1 - fy) * (float)got.e[e];
        }
        ${UNROLL} for (int e = 0; e < ${V}; e++) made.e[e] = sums[e];
        ((Pixel *)out)[y * n + x] = made;
      }`,
    variant() {
      const [[BX, BY], EACH] = [blockShape(dice), powerOfTwo(dice, 1, 16)];
      return { macros: { BX, BY, EACH }, block: [BX, BY], grid: [n / BX, n / (BY * EACH)] };
    },
  };
};
