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

const kernelOf = (parts) =>
  fc
    .record({
      type: fc.constantFrom("uchar", "short", "float", "double", "float4"),
      write: index,
      first: index,
      ...parts,
    })
    .map(
      ({ type, guard, outer, inner, first, second, write }) => `(
      __global volatile ${type} *a, __global volatile ${type} *b, int n, int m, int w) {
    int x = get_global_id(0), y = get_global_id(1);
    if (${guard}) { ${outer} { ${inner} b[(int)(${write})] = a[(int)(${first})] + a[(int)(${second})]; } }
  }`,
    );

/** Guards, loops that depend on ids and on each other, and indices that are affine only piece by piece. */
export const nestedKernel = kernelOf({
  guard,
  outer: loop("j", "y"),
  inner: loop("k", "j"),
  second: fc.oneof(index, folded),
});

/** Every lane of a warp makes each request, in one loop of 64 iterations. */
export const plainKernel = kernelOf({
  guard: fc.constant("1"),
  outer: fc.constant("int j = m;"),
  inner: fc.constantFrom(
    "for (int k = 0; k < 64; k++)",
    "for (int k = 64; k > 0; k--)",
    "for (uint k = 1; k < 192; k += 3)",
  ),
  second: index,
});

export const launch = fc.record({
  local: fc.constantFrom([64, 1], [16, 4], [8, 2], [1, 16], [24, 2]),
  global: fc.tuple(fc.constantFrom(48, 64, 100, 128), fc.constantFrom(4, 7, 16)),
  args: fc.record({ n: fc.integer({ min: 1, max: 110 }), m: fc.nat(20), w: fc.integer({ min: 1, max: 50 }) }),
});
