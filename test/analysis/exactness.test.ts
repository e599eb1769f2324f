import { expect, test } from "vitest";
import { Certainty, evaluate } from "../../src/analysis/symbolic/expression.js";
import { modelKernel } from "../../src/analysis/symbolic/kernel-model.js";
import { compileKernels } from "../../src/kernel/compile.js";
import { Dice } from "../../src/learn/microbench/dice.js";
import { bindWorkload } from "../../src/workload/load-workload.js";

const [LOCAL, GROUPS, TRIPS, PER_KERNEL] = [64, 4096, 9, 12];
const ARGS = { a: 4000000011n, b: 0x9e3779b97f4a7c15n, c: 37n };
const LITERALS = [
  1n,
  3n,
  7n,
  255n,
  1000n,
  65537n,
  1n << 20n,
  3n << 28n,
  2654435761n,
  (1n << 40n) + 6n,
  0xff51afd7ed558ccdn,
];
const TYPES = {
  uint: [32, BigInt.asUintN],
  int: [32, BigInt.asIntN],
  ulong: [64, BigInt.asUintN],
  long: [64, BigInt.asIntN],
  uchar: [8, BigInt.asUintN],
  short: [16, BigInt.asIntN],
};

/** Source text with its value by C's rules. Sums and products are unsigned, so nothing is undefined. */
function draw(dice, depth, names) {
  if (depth === 0) {
    const literal = dice.pick(LITERALS);
    const name = dice.pick([...names, ...names, ...Object.keys(ARGS), "", ""]);
    return name ? [name, (at) => at[name]] : [`${literal}UL`, () => literal];
  }
  const op = dice.pick([
    "+",
    "-",
    "-",
    "*",
    "*",
    "/",
    "%",
    "<<",
    ">>",
    "&",
    "^",
    "|",
    "<",
    "==",
    "min",
    "max",
    "mul_hi",
  ]);
  const type = dice.pick(
    /^[-+*]|<</.test(op) ? ["uint", "ulong"] : op === "mul_hi" ? ["uint", "int", "ulong"] : Object.keys(TYPES),
  );
  const [bits, read] = TYPES[type];
  const amount = BigInt(/<<|>>/.test(op) ? dice.integer(1, bits - 1) : dice.pick([3, 10, 64, 100]));
  const [left, ofLeft] = draw(dice, depth - 1, names);
  const [right, ofRight] = /<<|>>|[/%]/.test(op)
    ? [amount, () => amount]
    : draw(dice, dice.integer(0, depth - 1), names);
  const [x, y] = [`(${type})(${left})`, `(${type})(${right})`];
  const formula = {
    "+": (p, q) => p + q,
    "-": (p, q) => p - q,
    "*": (p, q) => p * q,
    "/": (p, q) => p / q,
    "%": (p, q) => p % q,
    "<<": (p, q) => p << q,
    ">>": (p, q) => p >> q,
    "&": (p, q) => p & q,
    "^": (p, q) => p ^ q,
    "|": (p, q) => p | q,
    "<": (p, q) => BigInt(p < q),
    "==": (p, q) => BigInt(p === q),
    min: (p, q) => (p < q ? p : q),
    max: (p, q) => (p > q ? p : q),
    mul_hi: (p, q) => (p * q) >> BigInt(bits),
  }[op];
  return [
    `(${type})${/^m/.test(op) ? `${op}(${x}, ${y})` : `(${x} ${op} ${y})`}`,
    (at) => read(bits, formula(read(bits, ofLeft(at)), read(bits, ofRight(at)))),
  ];
}

test("an index that the model calls known is the one that C's rules give", async () => {
  const dice = new Dice(1);
  const cases = Array.from({ length: 30 }, (_, kernel) =>
    Array.from({ length: PER_KERNEL }, () => draw(dice, dice.integer(1, 4), kernel % 2 ? ["i", "k"] : ["i"])),
  );
  const text = cases
    .map(
      (indices, kernel) => `kernel void k${kernel}(volatile global char *o, uint a, ulong b, uint c, int n) {
        ulong i = get_global_id(0);
        for (int k = 0; k < n; k++) { ${indices.map(([index]) => `o[(ulong)(${index}) % 1009] = 0;`).join("\n")} }
      }`,
    )
    .join("\n");
  const source = { path: "indices.cl", text, defines: [], includeFolders: [] };
  const args = { a: String(ARGS.a), b: String(ARGS.b), c: String(ARGS.c), n: TRIPS };
  const wrong = new Set();
  let known = 0;
  for (const [at, kernel] of (await compileKernels(source)).entries()) {
    const { addresses } = modelKernel(bindWorkload(kernel, source, { global: LOCAL * GROUPS, local: LOCAL, args }), 32);
    expect(addresses).toHaveLength(PER_KERNEL);
    addresses.forEach((address, site) => {
      if (address.certainty !== Certainty.known) return;
      known++;
      const [index, valueAt] = cases[at][site];
      for (const i of [
        0,
        1,
        2,
        36,
        255,
        LOCAL * GROUPS - 1,
        ...Array.from({ length: 20 }, () => dice.integer(0, LOCAL * GROUPS - 1)),
      ]) {
        const k = dice.integer(0, TRIPS - 1);
        const expected = Number(BigInt.asUintN(64, valueAt({ ...ARGS, i: BigInt(i), k: BigInt(k) })) % 1009n);
        const found = evaluate(address, [i % LOCAL, 0, 0, Math.floor(i / LOCAL), 0, 0, k]);
        if (found !== expected || found < address.low || found > address.high) wrong.add(index);
      }
    });
  }
  expect([...wrong]).toEqual([]);
  expect(known).toBeGreaterThan(0.7 * cases.flat().length);
});
