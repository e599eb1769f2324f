import fc from "fast-check";

const factor = fc.constantFrom("0", "0", "1", "1", "-1", "2", "3", "4", "16", "33", "w", "n");
const index = fc
  .tuple(factor, factor, factor, factor, fc.nat(9))
  .map(([x, y, j, k, shift]) => `${x} * x + ${y} * y + ${j} * j + ${k} * k + ${1024 + shift}`);
const folded = fc.constantFrom(
  "(x % w) * n + x / w + k",
  "x / 4 + 40 * j",
  "(x + k) % n",
  "clamp(x + (int)k - 2, 0, n - 1) + y * w",
  "(x & 7) * w + (x >> 3)",
  "x < w ? x : 3 * x + j",
);
const loop = (name, outer) =>
  fc.constantFrom(
    `int ${name} = 0;`,
    `for (int ${name} = 0; ${name} < m; ${name}++)`,
    `for (int ${name} = m; ${name} > 0; ${name}--)`,
    `for (uint ${name} = 1; ${name} <= m; ${name} += 3)`,
    `for (int ${name} = 0; ${name} <= ${outer} % 8; ${name}++)`,
    `for (int ${name} = ${outer}; ${name} < m; ${name}++)`,
    `for (int ${name} = get_local_id(0); ${name} < n; ${name} += get_local_size(0))`,
    `for (int ${name} = m; ${name} > 0; ${name} /= 2)`,
  );
const guard = fc.constantFrom(
  "1",
  "x < n",
  "x < n && y < m",
  "x > 0 && x < n - 1",
  "x <= y + w",
  "get_local_id(0) == 0",
  "x < 5 || y > 2",
  "x % 3 != 1",
);

/** `affine` says that each address is a sum of multiples of the global ids and of counters that all lanes share. */
export const kernelBody = fc
  .record({
    type: fc.constantFrom("uchar", "short", "float", "double", "float4"),
    guard,
    outer: loop("j", "y"),
    inner: loop("k", "j"),
    reads: fc.tuple(index, index),
    fold: fc.option(folded, { freq: 2 }),
    write: index,
  })
  .map(({ type, guard, outer, inner, reads, fold, write }) => ({
    affine: fold === null && !/get_local_id|\/=|= y;/.test(outer + inner),
    text: `(
      __global volatile ${type} *a, __global volatile ${type} *b, int n, int m, int w) {
    int x = get_global_id(0), y = get_global_id(1);
    if (${guard}) { ${outer} { ${inner} b[(int)(${write})] = a[(int)(${reads[0]})] + a[(int)(${fold ?? reads[1]})]; } }
  }`,
  }));

export const launch = fc.record({
  local: fc.constantFrom([64, 1], [16, 4], [8, 2], [1, 16], [24, 2]),
  global: fc.tuple(fc.constantFrom(48, 64, 100, 128), fc.constantFrom(4, 7, 16)),
  args: fc.record({ n: fc.integer({ min: 1, max: 110 }), m: fc.nat(20), w: fc.integer({ min: 1, max: 50 }) }),
});
