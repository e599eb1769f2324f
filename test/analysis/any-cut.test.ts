import { expect, test } from "vitest";
import { Dice } from "../../src/learn/microbench/dice.js";
import { Tracer } from "../../src/trace/tracer.js";
import { groupCount } from "../../src/workload/workload.js";
import { examiner } from "./support.js";

const KERNELS = Number(process.env.KERNELS ?? 120);
const ELEMENTS = 2048;
const dice = new Dice(Number(process.env.SEED ?? 14));
const numbers = (most: number) => Int32Array.from({ length: ELEMENTS }, () => dice.integer(0, most));

/** From 0 to 7. `i` is the work-item, `g` its group, `l` its place in the group and `k` a loop's counter. */
const small = () =>
  dice.pick([
    "0",
    "1",
    "k & 7",
    "l",
    "d[i] & 7",
    "a[i * 8] & 3",
    "min(k, 3)",
    "(l ^ k) & 7",
    "(l | k) & 7",
    "(k + 9) % 4",
  ]);
const index = () =>
  dice.pick([
    ...Array(6).fill(`i * 8 + (${small()})`),
    `g * 64 + l * 8 + (${small()})`,
    `i * 8 + k + ${dice.integer(0, 3)}`,
    `i * 8 + (${small()}) + (${small()})`,
    `i + 48 * k + 48`,
    `i / ${dice.integer(1, 4)} * 8`,
    `(i ^ ${dice.integer(1, 15)}) * 8`,
    `(uchar)(i * ${dice.integer(4, 8)}) + 1024`,
    `(i - 24) / ${dice.integer(1, 2)} + 1100`,
    `(y / 2 * 12 + x) * 8`,
    `(x * 4 + y) * 8 + 512`,
    `(int)(i * s) * 8`,
    `(d[i] & 63) * 8`,
    `(x > y ? i : 47 - i) * 8`,
  ]);
const guard = () =>
  dice.pick([
    "1",
    "1",
    "d[i] > 20",
    "l == 0",
    `i < n`,
    "(x | y) == 0",
    "((x - n) | (y - 1)) >= 0",
    "s > 0.7f",
    "k != 1",
  ]);
const loop = () =>
  dice.pick([
    "for (int k = 0; k < 1; k++)",
    "for (int k = 0; k < n; k++)",
    "for (int k = n; k >= 0; k -= 2)",
    "for (int k = l; k <= n; k += 3)",
    "for (int k = 0; k != n; k++)",
    "for (int k = n; k > 0; k >>= 1)",
    "for (int k = 0; k < (d[i] & 15); k++)",
    "for (int k = 0; k < n && d[k] != 3; k++)",
  ]);
const statement = () => {
  const [to, from] = [index(), index()];
  const update = dice.pick([
    `a[${to}] += i + 1`,
    `a[${to}] = i + 64`,
    `a[${to}] = a[${from}] + 1`,
    `atomic_inc(a + ${to})`,
  ]);
  return `${loop()} if (${guard()}) { ${update}; ${dice.chance(0.2) ? `if (${guard()}) break;` : ""} }`;
};
const bodies = Array.from({ length: KERNELS }, () => statement() + (dice.chance(0.3) ? statement() : ""));
const examine = await examiner(
  bodies
    .map(
      (body, at) =>
        `kernel void k${at}(global int *a, global const int *d, int n, float s) { int x = get_global_id(0), y = get_global_id(1), ` +
        `i = y * 12 + x, g = get_group_id(1) * 3 + get_group_id(0), l = get_local_id(1) * 4 + get_local_id(0); ${body} }`,
    )
    .join("\n"),
);

/** What some groups leave in `a` on a device of their own. */
function run(workload, a: Int32Array, d: Int32Array, { first, end }): Uint8Array {
  const bound = (values) => ({ assumed: false, contents: { kind: "data", bytes: new Uint8Array(values.buffer) } });
  const buffers = new Map(Object.entries({ a: bound(a), d: bound(d) }));
  const tracer = new Tracer({ ...workload, buffers }, { mode: "full", warpWidth: 32 });
  for (let group = first; group < end; group++) tracer.runGroup(group);
  return tracer.contents("a");
}

/** Each device is sent only what `transfers` names, and the host takes back only what `writes` names. */
function runSplit(workload, analysis, a: Int32Array, d: Int32Array, cut: number): Uint8Array {
  const original = new Uint8Array(a.buffer);
  const merged = original.slice();
  for (const groups of [
    { first: cut, end: groupCount(workload.launch) },
    { first: 0, end: cut },
  ]) {
    const sent = new Uint8Array(original.length).fill(0x55);
    for (const { region, offset, bytes, toDevice } of analysis.transfers(groups).ranges) {
      if (toDevice && workload.kernel.regions[region].name === "a")
        sent.set(original.subarray(offset, offset + bytes), offset);
    }
    const left = run(workload, new Int32Array(sent.buffer), d, groups);
    for (const { offset, bytes, merge } of analysis.writes(groups)) {
      for (let at = offset; at < offset + bytes; at++)
        if (merge === "copy" || left[at] !== original[at]) merged[at] = left[at];
    }
  }
  return merged;
}

test("a generated kernel that is called splittable gives the same output at any cut, whatever was not given", () => {
  let splittable = 0;
  for (const [at, body] of bodies.entries()) {
    const a = numbers(63);
    const given = dice.pick([undefined, numbers(47), numbers(0).map((_, item) => (item * 5) % 48)]);
    const args = { n: dice.integer(1, 10), s: dice.pick([0.5, 1, 2]) };
    const spec = { global: [12, 4], local: [4, 2], args, buffers: { a, ...(given && { d: given }) } };
    const { workload, analysis } = examine(`k${at}`, spec);
    if (analysis.splitObstacle) continue;
    splittable++;
    const d = given ?? numbers(47);
    const whole = run(workload, a, d, { first: 0, end: 6 });
    for (let cut = 1; cut < 6; cut++) {
      const difference = Buffer.compare(runSplit(workload, analysis, a, d, cut), whole);
      expect.soft(difference, `${body} with ${JSON.stringify(args)}, cut at ${cut}`).toBe(0);
    }
  }
  expect(splittable / KERNELS).toBeGreaterThan(0.3);
  expect(splittable / KERNELS).toBeLessThan(0.8);
});
