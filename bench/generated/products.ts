// Kernels that combine every row of one operand with every column of another.
import {
  arithmetic,
  blockSize,
  ELEMENT_BYTES,
  type FamilyMaker,
  input,
  maybeUnroll,
  output,
  powerOfTwo,
  realOf,
  UNROLL,
  warpSum,
} from "./program.js";

const MOST_SHARED_BYTES = 48 * 1024;

/** A thread keeps `R` x `C` results in registers, and a block stages `D` steps of both operands. */
export const registerTiles: FamilyMaker = (dice) => {
  const element = dice.pick(["float", "float", "float", "float", "double", "int", "half"] as const);
  const [n, depth] = [dice.pick([1024, 2048, 2048, 4096]), dice.pick([256, 512, 1024, 2048])];
  const update = dice.pick([
    "s += x * y;",
    "s += x * y;",
    "s += x * y;",
    "s += (x - y) * (x - y);",
    "s = max(s, x + y);",
  ]);
  const [row, column] = [
    dice.pick(["ty * R + r", "ty * R + r", "ty + r * BY"]),
    dice.pick(["tx * C + c", "tx + c * BX"]),
  ];
  const left = dice.pick([
    { size: "[D][M + SKEW]", at: (m: string, d: string) => `lefts[${d}][${m}]` },
    { size: "[M][D + SKEW]", at: (m: string, d: string) => `lefts[${m}][${d}]` },
  ]);
  const fill = (count: string, each: string): string =>
    dice.chance(0.5)
      ? `for (int i = t; i < ${count}; i += BX * BY) ${each}`
      : `${UNROLL} for (int p = 0; p < ${count}; p += BX * BY) { int i = p + t; if (${count} >= BX * BY || i < ${count}) ${each} }`;
  const right = dice.chance(0.7)
    ? "rights[i / N][i % N] = b[(k + i / N) * n + x0 + i % N];"
    : "rights[i % D][i / D] = b[(x0 + i / D) * depth + k + i % D];";
  const own = `${UNROLL} for (int r = 0; r < R; r++) ${UNROLL} for (int c = 0; c < C; c++)`;
  const isStaged = dice.chance(0.85);
  const [x, y] = isStaged
    ? [left.at(row, "d"), `rights[d][${column}]`]
    : [`a[(y0 + ${row}) * depth + k + d]`, `b[(k + d) * n + x0 + ${column}]`];
  return {
    buffers: [input("a", element, n * depth), input("b", element, n * depth), output("out", element, n * n)],
    args: { n, depth },
    body: `typedef ${element === "int" ? "int" : realOf(element)} real; const int M = BY * R, N = BX * C, tx = threadIdx.x, ty = threadIdx.y, t = ty * BX + tx, x0 = blockIdx.x * N, y0 = blockIdx.y * M;
      __shared__ ${element} lefts${left.size}, rights[D][N + SKEW / 4 * 4]; real sums[R][C] = {};
      for (int k = 0; k < depth; k += D) {
        ${isStaged ? `${fill("M * D", `${left.at("i / D", "i % D")} = a[(y0 + i / D) * depth + k + i % D];`)} ${fill("N * D", right)} __syncthreads();` : ""}
        ${maybeUnroll(dice)} for (int d = 0; d < D; d++) ${own} { real &s = sums[r][c], x = ${x}, y = ${y}; ${update} }
        ${isStaged ? "__syncthreads();" : ""}
      }
      ${own} out[(y0 + ${row}) * n + x0 + ${column}] = sums[r][c];`,
    variant() {
      const [BX, BY, R, C] = [
        powerOfTwo(dice, 8, 32),
        powerOfTwo(dice, 4, 32),
        powerOfTwo(dice, 1, 8),
        powerOfTwo(dice, 1, 8),
      ];
      const [D, SKEW] = [powerOfTwo(dice, isStaged ? 8 : 1, isStaged ? 32 : 8), dice.pick([0, 1, 4])];
      const words = (R * C + 24) * Math.max(1, ELEMENT_BYTES[element] / 4);
      if (
        (D + 4) * (BY * R + BX * C + 8) * ELEMENT_BYTES[element] > MOST_SHARED_BYTES ||
        words * BX * BY > 65536 ||
        R * C * D > 1024
      )
        return undefined;
      return { macros: { BX, BY, R, C, D, SKEW }, block: [BX, BY], grid: [n / (BX * C), n / (BY * R)] };
    },
  };
};

/** A warp keeps `R` x `C` fragments. The operands come from memory, through tiles, or through tiles that are copied ahead. */
export const tensorTiles: FamilyMaker = (dice) => {
  const [n, depth] = [dice.pick([1024, 2048, 2048, 4096]), dice.pick([512, 1024, 2048, 4096])];
  const route = dice.pick(["direct", "direct", "staged", "staged", "ahead"] as const);
  const byColumns = route !== "direct" || dice.chance(0.6);
  const move =
    route === "ahead"
      ? (to: string, from: string): string => `__pipeline_memcpy_async(&${to}, &${from}, 16);`
      : (to: string, from: string): string => `*(int4 *)&${to} = *(const int4 *)&${from};`;
  const stage = (slot: string, k: string): string =>
    [
      ["lefts", "M", "a", "y0"],
      ["rights", "N", "b", "x0"],
    ]
      .map(
        ([tile, rows, from, first]) =>
          `${UNROLL} for (int p = 0; p < ${rows} * D; p += THREADS * 8) { int i = p + t * 8; if (${rows} * D >= THREADS * 8 || i < ${rows} * D) ${move(`${tile}[${slot}][i / D][i % D]`, `${from}[(${first} + i / D) * depth + ${k} + i % D]`)} }`,
      )
      .join(" ");
  const slots = route === "ahead" ? 2 : 1;
  const [left, right] =
    route === "direct"
      ? [
          "a + (y0 + wy + 16 * r) * depth + k + d, depth",
          byColumns ? "b + (x0 + wx + 16 * c) * depth + k + d, depth" : "b + (k + d) * n + x0 + wx + 16 * c, n",
        ]
      : [`&lefts[k / D % ${slots}][wy + 16 * r][d], D + SKEW`, `&rights[k / D % ${slots}][wx + 16 * c][d], D + SKEW`];
  const before = {
    direct: "",
    staged: `${stage("0", "k")} __syncthreads();`,
    ahead: `if (k + D < depth) { ${stage("(k / D + 1) % 2", "k + D")} } __pipeline_commit(); __pipeline_wait_prior(1); __syncthreads();`,
  }[route];
  const [rows, columns] = [`${UNROLL} for (int r = 0; r < R; r++)`, `${UNROLL} for (int c = 0; c < C; c++)`];
  return {
    buffers: [input("a", "half", n * depth), input("b", "half", n * depth), output("out", "float", n * n)],
    args: { n, depth },
    preamble: "#include <mma.h>\n#include <cuda_pipeline.h>\nusing namespace nvcuda::wmma;",
    body: `const int M = WY * R * 16, N = WX * C * 16, THREADS = WX * WY * 32, t = threadIdx.x, x0 = blockIdx.x * N, y0 = blockIdx.y * M;
      const int wx = t / 32 % WX * C * 16, wy = t / 32 / WX * R * 16;
      ${route === "direct" ? "" : `__shared__ __align__(32) half lefts[${slots}][M][D + SKEW], rights[${slots}][N][D + SKEW];`}
      fragment<accumulator, 16, 16, 16, float> sums[R][C]; ${rows} ${columns} fill_fragment(sums[r][c], 0.f);
      ${route === "ahead" ? `${stage("0", "0")} __pipeline_commit();` : ""}
      for (int k = 0; k < depth; k += D) {
        ${before}
        ${UNROLL} for (int d = 0; d < D; d += 16) {
          fragment<matrix_a, 16, 16, 16, half, row_major> xs[R]; fragment<matrix_b, 16, 16, 16, half, ${byColumns ? "col" : "row"}_major> ys[C];
          ${rows} load_matrix_sync(xs[r], ${left}); ${columns} load_matrix_sync(ys[c], ${right});
          ${rows} ${columns} mma_sync(sums[r][c], xs[r], ys[c], sums[r][c]);
        }
        ${route === "direct" ? "" : "__syncthreads();"}
      }
      ${rows} ${columns} store_matrix_sync(out + (y0 + wy + 16 * r) * n + x0 + wx + 16 * c, sums[r][c], n, mem_row_major);`,
    variant() {
      const [WX, WY, R, C] = [0, 1, 2, 3].map(() => powerOfTwo(dice, 1, 4)) as [number, number, number, number];
      const [D, SKEW] = [route === "direct" ? dice.pick([16, 16, 32]) : powerOfTwo(dice, 16, 64), dice.pick([0, 8, 8])];
      if (slots * 32 * (WY * R + WX * C) * (D + SKEW) > MOST_SHARED_BYTES || WX * WY * R * C > 128) return undefined;
      return { macros: { WX, WY, R, C, D, SKEW }, block: [WX * WY * 32], grid: [n / (WX * C * 16), n / (WY * R * 16)] };
    },
  };
};

/** A thread compares `OWN` points with every source, which it reads from a tile, from memory or from constant memory. */
export const pairs: FamilyMaker = (dice) => {
  const real = dice.pick(["float", "float", "float", "double"] as const);
  const V = real === "double" ? 2 : dice.pick([1, 2, 4, 4]);
  const home = dice.pick(["tile", "tile", "memory", "constant"] as const);
  const sources = powerOfTwo(dice, home === "tile" ? 1024 : 64, home === "constant" ? 2048 : 16384);
  const n = powerOfTwo(dice, 2 ** 27, 2 ** 31) / sources / (real === "double" ? 4 : 1);
  const from = {
    tile: "tile[s]",
    memory: "((const Point *)others)[start + s]",
    constant: `((const Point *)table)[start + s]`,
  }[home];
  const ending = dice.pick([
    `sums[o].e[0] += v;`,
    `${UNROLL} for (int e = 0; e < ${V}; e++) sums[o].e[e] += gap[e] * v;`,
    `if (v < sums[o].e[0] + 9) { sums[o].e[0] = v - 9; best[o] = start + s; }`,
  ]);
  const own = `${UNROLL} for (int o = 0; o < OWN; o++)`;
  return {
    buffers: [input("points", real, n * V), input("others", real, sources * V), output("out", real, n * V)],
    args: { sources },
    preamble: `__constant__ __align__(16) ${real} table[${2048 * V}];`,
    body: `typedef ${real} real; typedef Pack<real, ${V}> Point; const int STEP = ${home === "tile" ? "B" : 64}, TIMES = U;
      __shared__ Point tile[B]; Point own[OWN], sums[OWN] = {}; int best[OWN] = {};
      ${own} own[o] = ((const Point *)points)[(blockIdx.x * OWN + o) * B + threadIdx.x];
      for (int start = 0; start < sources; start += STEP) {
        ${home === "tile" ? "__syncthreads(); tile[threadIdx.x] = ((const Point *)others)[start + threadIdx.x]; __syncthreads();" : ""}
        \n#pragma unroll TIMES\n for (int s = 0; s < STEP; s++) {
          Point other = ${from};
          ${own} {
            real v = 0.01f, w = other.e[0], gap[${V}];
            ${UNROLL} for (int e = 0; e < ${V}; e++) { gap[e] = other.e[e] - own[o].e[e]; v += gap[e] * gap[e]; }
            ${dice.chance(0.8) ? arithmetic(dice, 3) : ""} ${ending}
          }
        }
      }
      ${own} { sums[o].e[0] += best[o]; ((Point *)out)[(blockIdx.x * OWN + o) * B + threadIdx.x] = sums[o]; }`,
    variant() {
      const [B, OWN] = [blockSize(dice), powerOfTwo(dice, 1, 8)];
      return { macros: { B, OWN, U: powerOfTwo(dice, 1, 16) }, block: [B], grid: [n / (B * OWN)] };
    },
  };
};

/** `LANES` threads share `ROWS` rows of a matrix, whose elements may be packed into words, and multiply them by a vector. */
export const matrixVector: FamilyMaker = (dice) => {
  const [element, bits] = dice.pick([
    ["float", 32],
    ["half", 16],
    ["unsigned", 8],
    ["unsigned", 4],
    ["unsigned", 2],
  ] as const);
  const [width, rows] = [powerOfTwo(dice, 2048, 16384), powerOfTwo(dice, 4096, bits <= 8 ? 32768 : 8192)];
  const V = element === "unsigned" ? dice.pick([1, 1, 2]) : dice.pick([1, 2, 4]);
  const per = element === "unsigned" ? (32 / bits) * V : V;
  const weight =
    element === "unsigned"
      ? `(float)((int)(got.e[e / ${32 / bits}] >> e % ${32 / bits} * ${bits} & ${2 ** bits - 1}) - ${2 ** (bits - 1)})`
      : "(float)got.e[e]";
  const [vector, chunk] = [dice.pick(["float", "float", "half"] as const), Math.min(per, 4)];
  const own = `${UNROLL} for (int r = 0; r < ROWS; r++)`;
  return {
    buffers: [
      input("matrix", element, (rows * width * V) / per),
      input("steps", "float", (rows * width) / 64),
      input("x", vector, width),
      output("out", "float", rows),
    ],
    args: { width },
    body: `typedef Pack<${element}, ${V}> Weights; typedef Pack<${vector}, ${chunk}> Chunk;
      const int t = blockIdx.x * B + threadIdx.x, first = t / LANES * ROWS, count = width / ${per}; float sums[ROWS] = {};
      for (int at = t % LANES; at < count; at += LANES) {
        Chunk xs[${per / chunk}]; ${UNROLL} for (int c = 0; c < ${per / chunk}; c++) xs[c] = ((const Chunk *)x)[at * ${per / chunk} + c];
        ${own} {
          Weights got = ((const Weights *)matrix)[(first + r) * count + at]; float dot = 0;
          ${UNROLL} for (int e = 0; e < ${per}; e++) dot += ${weight} * (float)xs[e / ${chunk}].e[e % ${chunk}];
          sums[r] += dot${element === "unsigned" && dice.chance(0.6) ? ` * steps[((first + r) * count + at) / ${64 / per}]` : ""};
        }
      }
      ${own} { ${warpSum("sums[r]", "LANES")} if (t % LANES == 0) out[first + r] = sums[r]; }`,
    variant() {
      const [B, LANES, ROWS] = [blockSize(dice), dice.pick([4, 8, 16, 32, 32, 32, 32]), powerOfTwo(dice, 1, 16)];
      return { macros: { B, LANES, ROWS }, block: [B], grid: [(rows * LANES) / (B * ROWS)] };
    },
  };
};
