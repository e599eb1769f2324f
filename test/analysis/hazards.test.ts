import { describe, expect, test } from "vitest";
import { examiner } from "./support.js";

const racing = {
  shifted: "if (x > 0) a[x] = a[x - 1];",
  shiftedBack: "a[x] = a[x + 1];",
  fewGroups: "if (x > 0 && x < 100) a[x] = a[x - 1];",
  mirrored: "a[x] = a[n - 1 - x];",
  normalised: "a[x] /= a[0];",
  relaxed: "if (x > 0 && y > 0) a[y * n + x] = a[(y - 1) * n + x] + a[y * n + x - 1];",
  transposed: "a[y * n + x] = a[x * n + y];",
  straddling: "a[2 * x + 1] = vload2(0, a + 2 * x + 2).y + vload2(0, a + 2 * x + 2).x;",
};
const apart = {
  accumulates: "a[x] += b[x];",
  oddFromEven: "a[2 * x + 1] = a[2 * x] + a[2 * x + 2];",
  redBlack: "int i = (y + 1) * 1024 + 2 * x + (y & 1) + 1; a[i] = a[i - 1] + a[i + 1] + a[i - 1024] + a[i + 1024];",
  redBlackGuarded: "int i = (y + 1) * 1024 + x + 1; if ((x + y) % 2 == 0) a[i] = a[i - 1] + a[i + 1] + a[i - 1024];",
  eliminates: "if (x > 3 && y > 3) a[y * n + x] -= a[y * n + 3] * a[3 * n + x];",
  butterfly: "int i = x / 128 * 256 + x % 128; float u = a[i], v = a[i + 128]; a[i] = u + v; a[i + 128] = u - v;",
  exchanges: "int j = x ^ n / 2; if (j > x) { float u = a[x]; a[x] = a[j]; a[j] = u; }",
  upperFromLower: "if (x > y) a[y * n + x] = a[x * n + y];",
  folds: "a[x] += a[x + n];",
  ownRow: "for (int k = 1; k < 16; k++) a[x * 16 + k] += a[x * 16 + k - 1];",
  withinGroup: "float u = a[x - get_local_id(0)]; barrier(CLK_GLOBAL_MEM_FENCE); a[x] = u;",
};
const others = {
  before: "a[x] = b[x - 1] + b[x - 1 + n];",
  rowBefore: "a[(y - 1) * n + x] = 0;",
  tile: "local float t[16]; t[get_local_id(0)] = b[x]; barrier(CLK_LOCAL_MEM_FENCE); a[x] = t[(int)get_local_id(0) - 2];",
  guarded: "if (x > 0) a[x] = b[x - 1];",
  clamped: "a[x] = b[max(x - 1, 0)] + b[min(x - 1u, n - 1u)];",
  maybeBefore: "if (a[x] > 0) a[x] = b[x - 1];",
  gap: "a[(x >> 10 << 11) | (x & (n - 1))] = b[x];",
  fromFloats: "a[x] = b[(int)(x * 0.37f)];",
};
const bodies = { ...racing, ...apart, ...others };
const examine = await examiner(
  Object.entries(bodies)
    .map(
      ([name, body]) =>
        `kernel void ${name}(global float *a, global const float *b, int n) { int x = get_global_id(0), y = get_global_id(1); ${body} }`,
    )
    .join("\n"),
);
const lineOf = (name) => Object.keys(bodies).indexOf(name) + 1;
function analysisOf(name, n = 256, more = {}) {
  const launch = /\by\b(?<!\.y)/.test(bodies[name]) ? { global: [n, n], local: [16, 16] } : { global: n, local: 16 };
  return examine(name, { ...launch, args: { n }, ...more }).analysis;
}

describe("a kernel that works in place", () => {
  test.each(Object.keys(racing))("%s cannot be split", (name) => {
    expect(analysisOf(name).splitObstacle).toContain(`line ${lineOf(name)} reads elements of a that other work-groups`);
  });

  test.each(Object.keys(apart))("%s can be split", (name) => expect(analysisOf(name).splitObstacle).toBeUndefined());

  test("the size of the launch does not hide one shared element", () => {
    expect(analysisOf("shifted", 2 ** 28).splitObstacle).toContain("other work-groups");
    expect(analysisOf("oddFromEven", 2 ** 28).splitObstacle).toBeUndefined();
  });
});

describe("a negative index", () => {
  test.each([
    ["before", "index -1 is before the start of b"],
    ["rowBefore", "index -256 is before the start of a"],
    ["tile", "index -2 is before the start of t"],
  ])("in %s is warned of once", (name, text) => {
    expect(analysisOf(name).warnings).toEqual([expect.stringContaining(`test.cl:${lineOf(name)}: ${text}. Guard`)]);
  });

  test.each(["guarded", "clamped", "maybeBefore"])("is not certain in %s", (name) => {
    expect(analysisOf(name).warnings).toEqual([]);
  });

  test("into a supplied buffer is an error", () => {
    expect(() => analysisOf("before", 256, { buffers: { b: new Float32Array(512) } })).toThrow("index -1 is outside b");
  });
});

test("a footprint that is estimated is listed as an assumption, and one that is counted is not", () => {
  const estimates = (...launch) => analysisOf(...launch).assumptions.filter((text) => text.includes("footprint"));
  expect(estimates("gap", 1000, { global: 2 ** 20 })).toEqual([expect.stringContaining("size of a are estimated")]);
  expect(estimates("fromFloats", 2 ** 20)).toEqual([expect.stringContaining("size of b are estimated")]);
  expect(estimates("fromFloats", 256)).toEqual([]);
  expect(estimates("butterfly", 2 ** 20)).toEqual([]);
});
