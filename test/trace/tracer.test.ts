import { describe, expect, test } from "vitest";
import { offsetOf, type TraceObserver } from "../../src/trace/observer.js";
import { Tracer, type TracerOptions } from "../../src/trace/tracer.js";
import { loadSubject } from "../../src/uses/subject.js";
import { loadWorkload } from "../../src/workload/load-workload.js";
import type { WorkloadSpec } from "../../src/workload/workload-spec.js";

const text = `
__kernel void ramp(__global const float *a, __global float *out, int n) {
  int i = get_global_id(0);
  float sum = 0;
  for (int k = 0; k < n + i; k++) sum += a[k];
  out[i] = sum;
}
__kernel void pairs(__global const float *a, __global float *out, int n) {
  float sum = 0;
  for (int j = 0; j < n; j++) for (int k = 0; k <= j; k++) sum += a[j + k];
  out[get_global_id(0)] = sum;
}
__kernel void once(__global int *pending, __global float *out) {
  int i = get_global_id(0);
  if (pending[i]) { pending[i] = 0; out[i] = 1; }
}
__kernel void walk(__global const int *next, __global int *out) {
  int at = 0;
  while (next[at] >= 0) at = next[at];
  out[get_global_id(0)] = at;
}
__kernel void settle(__global const float *level, __global int *out) {
  int k = 0;
  while (level[k & 7] < 2) k++;
  out[get_global_id(0)] = k;
}`;

async function tracerOf(spec: Partial<WorkloadSpec>, options: Partial<TracerOptions> = {}) {
  const workload = await loadWorkload({ file: "trace.cl", text, global: [64], local: [64], ...spec });
  return new Tracer(workload, { mode: "address", warpWidth: 32, ...options });
}

/** The requests of the first site, and its accesses with their weights. */
function firstSite(tracer: Tracer) {
  const seen = { requests: 0, accesses: 0, furthest: 0, others: 0 };
  let weight = 1;
  const observer: TraceObserver = {
    warp: () => (weight = 1),
    weigh: (to) => (weight = to),
    block: () => {},
    barrier: () => {},
    access(site, pointers, { count }) {
      if (site !== 0) return void (seen.others += count);
      seen.requests++;
      seen.accesses += count * weight;
      seen.furthest = Math.max(seen.furthest, offsetOf(pointers[count - 1]!));
    },
  };
  tracer.runGroup(0, observer);
  return seen;
}

test("a warp runs as long as its slowest lane", async () => {
  const seen = firstSite(await tracerOf({ kernel: "ramp", args: { n: 10 } }));
  expect(seen).toMatchObject({ requests: 10 + 31 + (10 + 63), accesses: 64 * 10 + (63 * 64) / 2 });
});

test.each([1, 32])("a window of a long loop stands for all its iterations, in warps of %i", async (warpWidth) => {
  const seen = firstSite(await tracerOf({ kernel: "ramp", args: { n: 1e6 } }, { warpWidth, loopWindows: [32] }));
  expect(seen.accesses).toBeCloseTo(64e6 + (63 * 64) / 2, 3);
  expect(seen.furthest).toBe(4 * (1e6 + 62));
  expect(seen.requests).toBeLessThan(64 * 70);
});

test("windows in mid-loop count a triangular nest", async () => {
  const seen = firstSite(await tracerOf({ kernel: "pairs", args: { n: 10_000 } }, { loopWindows: [4, 32] }));
  expect(seen.accesses / ((64 * 10_000 * 10_001) / 2)).toBeCloseTo(1, 2);
});

test("in address mode a group finds memory as it was, however often it runs", async () => {
  const tracer = await tracerOf({ kernel: "once", buffers: { pending: "const:1" } });
  expect([firstSite(tracer).others, firstSite(tracer).others]).toEqual([128, 128]);
});

test("an index outside a supplied buffer is reported with its line", async () => {
  const tracer = await tracerOf({ kernel: "walk", buffers: { next: Int32Array.of(1, 7) } });
  expect(() => firstSite(tracer)).toThrow(/trace\.cl:19: index 7 is outside next, which holds 2 elements/);
});

test("a loop that never ends on assumed data names the buffer to supply", async () => {
  const tracer = await tracerOf({ kernel: "settle" });
  expect(() => firstSite(tracer)).toThrow(/trace\.cl:24: this loop had not ended .* supply --buffer level=FILE/);
});

describe("a loop that data decides", () => {
  const loops = `
    __kernel void spin(__global volatile int *flag) { while (flag[0] == 0) flag[1]++; }
    __kernel void march(__global volatile int *flag) { for (uint i = 1; flag[0] == 0; i += 64) flag[i + get_local_id(0)] = 1; }
    __kernel void orbit(__global int *flag) { float x = get_local_id(0); while (x < 99 + *flag) x = tanh(sin(x) + cos(x)); flag[1] = x; }
    __kernel void late(__global int *flag) { uint x = 1; while ((x = x * 5 + 1 & 0x3ffff) != 1 + *flag) {} flag[1 + x] = 1; }`;
  const examined = (kernel: string) =>
    loadSubject({ file: "loops.cl", text: loops, kernel, global: 64, buffers: { flag: "zeros" }, chip: "comet-lake" });

  test.each([
    ["spin", /loops\.cl:2: this loop had not ended after 50,000,000 iterations in one work-group\. Check flag/],
    ["march", /loops\.cl:3: this loop had not ended after [\d,]{7} iterations in one work-item/],
    ["orbit", /loops\.cl:4: this loop had not ended after [\d,]{7} iterations in one work-item/],
  ])("is refused if endless, and the sooner the more it costs: %s", async (kernel, message) => {
    await expect(examined(kernel)).rejects.toThrow(message);
  });

  test("is counted if it is only long", async () => {
    // The generator has the full period of its modulus, by the theorem of Hull and Dobell.
    expect((await examined("late")).analysis.loopTrips[0]).toBeCloseTo(2 ** 18, -1);
  });
});

test("a sub-group of several warps shuffles as one, and is seen one warp at a time", async () => {
  const mirror = `__attribute__((intel_reqd_sub_group_size(16)))
    __kernel void k(__global int *out) { out[sub_group_shuffle_xor((int)get_global_id(0), 15)] = 1; }`;
  const tracer = await tracerOf({ text: mirror, global: [32], local: [32] }, { warpWidth: 8 });
  const requests: string[] = [];
  let current = -1;
  const ignore = () => {};
  tracer.runGroup(0, {
    warp: (index) => (current = index),
    access: (_, pointers, { count }) => requests.push(`${current}: ${count} from ${offsetOf(pointers[0]!) / 4}`),
    block: ignore,
    barrier: ignore,
    weigh: ignore,
  });
  expect(requests).toEqual(["0: 8 from 15", "1: 8 from 7", "2: 8 from 31", "3: 8 from 23"]);
});
