// Kernels that pass over their data once or a few times.
import {
  anyElement,
  arithmetic,
  blockSize,
  blockSum,
  type Element,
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

const MiB = 2 ** 20;

/** Which of its `ITEMS` packs a thread takes in step `i`: a block's width apart, a grid's width apart, or its own run. */
const PLACES = [
  "(blockIdx.x * ITEMS + i) * B + threadIdx.x",
  "(blockIdx.x * ITEMS + i) * B + threadIdx.x",
  "(i * gridDim.x + blockIdx.x) * B + threadIdx.x",
  "(blockIdx.x * B + threadIdx.x) * ITEMS + i",
];

export const elementwise: FamilyMaker = (dice) => {
  const [from, to] = dice.chance(0.7)
    ? (Array<Element>(2).fill(anyElement(dice)) as [Element, Element])
    : [anyElement(dice), anyElement(dice)];
  const n = powerOfTwo(dice, dice.chance(0.3) ? MiB / 16 : 8 * MiB, 64 * MiB);
  const inputs = ["a", "b", "c"].slice(0, dice.integer(1, 3));
  const widest = 16 / Math.max(ELEMENT_BYTES[from], ELEMENT_BYTES[to]);
  return {
    buffers: [...inputs.map((name) => input(name, from, n)), output("out", to, n)],
    args: { n },
    body: `typedef ${realOf(from)} real; typedef Pack<${from}, V> In; typedef Pack<${to}, V> Out;
      ${maybeUnroll(dice)} for (int i = 0; i < ITEMS; i++) {
        int at = ${dice.pick(PLACES)};
        ${dice.chance(0.4) ? "if (at >= n / V) break;" : ""}
        ${inputs.map((name) => `In ${name}s = ((const In *)${name})[at];`).join(" ")} Out made;
        ${UNROLL} for (int e = 0; e < V; e++) {
          real v = as.e[e], w = ${inputs.map((name) => `(real)${name}s.e[e]`).join(" + ")}; v += w; ${arithmetic(dice, 12)} made.e[e] = v;
        }
        ((Out *)out)[at] = made;
      }`,
    variant() {
      const [B, ITEMS, V] = [blockSize(dice), dice.pick([1, 1, 2, 4, 8, 16, 64]), powerOfTwo(dice, 1, widest)];
      return { macros: { B, ITEMS, V }, block: [B], grid: [n / (B * ITEMS * V)] };
    },
  };
};

export const folding: FamilyMaker = (dice) => {
  const element = anyElement(dice);
  const n = powerOfTwo(dice, 2 * MiB, 64 * MiB);
  const inputs = ["a", "b"].slice(0, dice.integer(1, 2));
  const real = realOf(element);
  const target = dice.pick(["out", "out", "out + blockIdx.x % 64 * 32"]);
  const ending = dice.pick([
    `${warpSum("sum")} if (threadIdx.x % 32 == 0) atomicAdd(${target}, sum);`,
    `${warpSum("sum")} if (threadIdx.x % 32 == 0) atomicMax((int *)(${target}), (int)sum);`,
    `${blockSum(dice, "sum")} if (threadIdx.x == 0) atomicAdd(${target}, sum);`,
    `${blockSum(dice, "sum")} if (threadIdx.x == 0) out[blockIdx.x] = sum;`,
  ]);
  return {
    buffers: [...inputs.map((name) => input(name, element, n)), output("out", real, n / 32)],
    args: { n },
    body: `typedef ${real} real; typedef Pack<${element}, V> In; real sum = 0;
      ${dice.chance(0.3) ? "for (int at = blockIdx.x * B + threadIdx.x; at < n / V; at += gridDim.x * B) {" : `for (int i = 0; i < ITEMS; i++) { int at = ${dice.pick(PLACES)};`}
        ${inputs.map((name) => `In ${name}s = ((const In *)${name})[at];`).join(" ")}
        ${UNROLL} for (int e = 0; e < V; e++) {
          real w = as.e[e], v = ${inputs.map((name) => `(real)${name}s.e[e]`).join(" * ")}; ${dice.chance(0.3) ? arithmetic(dice, 3) : ""} sum += v;
        }
      }
      ${ending}`,
    variant() {
      const [B, ITEMS, V] = [
        blockSize(dice),
        powerOfTwo(dice, 1, 512),
        powerOfTwo(dice, 1, 16 / ELEMENT_BYTES[element]),
      ];
      return { macros: { B, ITEMS, V }, block: [B], grid: [n / (B * ITEMS * V)] };
    },
  };
};

/** Rescales each row by statistics of its own. `HOLD` says where the row waits: in memory, in registers or in shared memory. */
export const rowPasses: FamilyMaker = (dice) => {
  const element = dice.pick(["float", "float", "float", "half", "double"] as const);
  const width = powerOfTwo(dice, 512, 16384);
  const rows = powerOfTwo(dice, 8 * MiB, 64 * MiB) / width;
  const weighted = dice.chance(0.5);
  const work = dice.chance(0.6) ? arithmetic(dice, 2) : "";
  const pass = (first: boolean, each: string, after = ""): string => `
    #if HOLD == 1 ${UNROLL} #endif
    for (int i = 0; i < EACH; i++) {
      int at = i * B + threadIdx.x;
      Row got = ${first ? "from[at]" : "HOLD == 0 ? from[at] : HOLD == 1 ? own[HOLD == 1 ? i : 0] : kept[at]"};
      ${first ? "if (HOLD == 1) own[HOLD == 1 ? i : 0] = got; if (HOLD == 2) kept[at] = got;" : ""}
      ${UNROLL} for (int e = 0; e < V; e++) { real v = got.e[e]; ${each} } ${after}
    }`;
  const second = `real spread = 0; ${pass(false, `v -= w; ${work} spread += v * v;`)} ${blockSum(dice, "spread")}`;
  return {
    buffers: [input("in", element, rows * width), input("gains", element, width), output("out", element, rows * width)],
    args: {},
    body: `typedef ${realOf(element)} real; typedef Pack<${element}, V> Row; const int EACH = ${width} / V / B;
      const Row *from = (const Row *)in + blockIdx.x * (${width} / V); Row *to = (Row *)out + blockIdx.x * (${width} / V);
      Row own[HOLD == 1 ? EACH : 1]; __shared__ Row kept[HOLD == 2 ? ${width} / V : 1]; real w = 0;
      ${pass(true, "w += v;")} ${blockSum(dice, "w")} w *= ${1 / width}f;
      ${dice.chance(0.6) ? second : "real spread = w;"}
      ${pass(false, `v -= w; ${work} got.e[e] = ${dice.pick(["v * spread", "v / (spread + 1)"])}${weighted ? " * (real)((const Row *)gains)[at].e[e]" : ""};`, "to[at] = got;")}`,
    variant() {
      const [B, V, HOLD] = [
        blockSize(dice),
        dice.pick([1, 1, 2, 16 / ELEMENT_BYTES[element]]),
        dice.pick([0, 0, 1, 1, 2]),
      ];
      const fits = HOLD === 0 || (HOLD === 1 ? width / B <= 128 : width * ELEMENT_BYTES[element] <= 32768);
      return fits && B * V <= width && (HOLD !== 1 || width <= 8192)
        ? { macros: { B, V, HOLD }, block: [B], grid: [rows] }
        : undefined;
    },
  };
};

/** Adds into bins, in shared memory first unless `SETS` is 0. */
export const binning: FamilyMaker = (dice) => {
  const bins = powerOfTwo(dice, 16, dice.chance(0.8) ? 4096 : MiB);
  const key = bins <= 256 && dice.chance(0.5) ? "unsigned char" : "int";
  const count = dice.pick(["unsigned", "unsigned", "float"] as const);
  const n = powerOfTwo(dice, 2 * MiB, 32 * MiB);
  const weighted = dice.chance(0.3);
  return {
    buffers: [input("keys", key, n, { below: bins }), input("amounts", count, n), output("out", count, bins)],
    args: {},
    body: `__shared__ ${count} sets[SETS ? SETS * ${bins} : 1];
      if (SETS) { for (int i = threadIdx.x; i < SETS * ${bins}; i += B) sets[i] = 0; __syncthreads(); }
      for (int i = 0; i < ITEMS; i++) {
        int at = ${dice.pick(PLACES.slice(0, 3))}, bin = keys[at]; ${count} amount = ${weighted ? "amounts[at]" : "1"};
        if (SETS) atomicAdd(&sets[${dice.pick(["threadIdx.x / 32", "threadIdx.x"])} % (SETS ? SETS : 1) * ${bins} + bin], amount); else atomicAdd(&out[bin], amount);
      }
      if (SETS) {
        __syncthreads();
        ${dice.pick([
          `for (int i = threadIdx.x; i < SETS * ${bins}; i += B) atomicAdd(&out[i % ${bins}], sets[i]);`,
          `for (int i = threadIdx.x; i < ${bins}; i += B) { ${count} sum = 0; for (int s = 0; s < SETS; s++) sum += sets[s * ${bins} + i]; atomicAdd(&out[i], sum); }`,
        ])}
      }`,
    variant() {
      const [B, ITEMS, SETS] = [blockSize(dice), powerOfTwo(dice, 1, 256), dice.pick([0, 1, 1, 2, 4, 8])];
      return SETS * bins <= Math.min(8192, 16 * B * ITEMS)
        ? { macros: { B, ITEMS, SETS }, block: [B], grid: [n / (B * ITEMS)] }
        : undefined;
    },
  };
};

/** A block works through tiles in phases with barriers between them: a scan by shuffles or by steps, or a sorting network. */
export const phases: FamilyMaker = (dice) => {
  const n = powerOfTwo(dice, 4 * MiB, 64 * MiB);
  const span = powerOfTwo(dice, 2048, 32768);
  const middle = dice.pick([
    `int sum = 0; ${UNROLL} for (int i = 0; i < ITEMS; i++) own[i] = sum += own[i];
     for (int d = 1; d < 32; d *= 2) { int other = __shfl_up_sync(~0u, sum, d); if (threadIdx.x % 32 >= d) sum += other; }
     if (threadIdx.x % 32 == 31) parts[threadIdx.x / 32] = sum; __syncthreads();
     for (int p = 0; p < B / 32; p++) { if (p == threadIdx.x / 32) sum += carry; carry += parts[p]; }
     ${UNROLL} for (int i = 0; i < ITEMS; i++) own[i] += sum; __syncthreads();`,
    `int sum = 0; ${UNROLL} for (int i = 0; i < ITEMS; i++) own[i] = sum += own[i];
     for (int d = 1; d < B; d *= 2) { parts[threadIdx.x] = sum; __syncthreads(); if (threadIdx.x >= d) sum += parts[threadIdx.x - d]; __syncthreads(); }
     ${UNROLL} for (int i = 0; i < ITEMS; i++) own[i] += sum;`,
    `for (int d = 1; d < B; d *= 2) { ${UNROLL} for (int i = 0; i < ITEMS; i++) tile[i * B + threadIdx.x] = own[i]; __syncthreads();
       ${UNROLL} for (int i = 0; i < ITEMS; i++) { int other = tile[i * B + (threadIdx.x ^ d)]; own[i] = threadIdx.x & d ? max(own[i], other) : min(own[i], other); }
       __syncthreads(); }`,
  ]);
  const slot = (index: string): string => `tile[(${index}) + (${index}) / 32]`;
  const each = `${UNROLL} for (int i = 0; i < ITEMS; i++)`;
  return {
    buffers: [input("in", "int", n), output("out", "int", n)],
    args: {},
    body: `__shared__ int tile[B * ITEMS * 33 / 32], parts[B]; int carry = 0;
      for (int start = blockIdx.x * ${span}; start < (blockIdx.x + 1) * ${span}; start += B * ITEMS) {
        int own[ITEMS];
        if (STAGED) {
          ${each} ${slot("i * B + threadIdx.x")} = in[start + i * B + threadIdx.x]; __syncthreads();
          ${each} own[i] = ${slot("threadIdx.x * ITEMS + i")}; __syncthreads();
        } else ${each} own[i] = in[start + threadIdx.x * ITEMS + i];
        ${middle}
        if (STAGED) {
          ${each} ${slot("threadIdx.x * ITEMS + i")} = own[i]; __syncthreads();
          ${each} out[start + i * B + threadIdx.x] = ${slot("i * B + threadIdx.x")}; __syncthreads();
        } else ${each} out[start + threadIdx.x * ITEMS + i] = own[i];
      }`,
    variant() {
      const [B, ITEMS] = [blockSize(dice), powerOfTwo(dice, 1, 16)];
      return B * ITEMS <= Math.min(span, 8192)
        ? { macros: { B, ITEMS, STAGED: dice.integer(0, 1) }, block: [B], grid: [n / span] }
        : undefined;
    },
  };
};
