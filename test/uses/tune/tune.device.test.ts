import { expect, test } from "vitest";
import { cotune, scratch } from "../../helpers.js";

const { write } = scratch();
// FAULT=1 gives other numbers in the same places, which only a run can show. FAULT=2 never ends.
const file = write(
  "k.cl",
  `__kernel void k(__global const float *in, __global float *out, __global volatile int *flag) {
    for (int i = 0; i < ITEMS; i++) out[get_global_id(0) * ITEMS + i] = in[get_global_id(0) * ITEMS + i] * (FAULT == 1 ? 3 : 2);
  #if FAULT == 2 && defined(POCL_DEVICE_ADDRESS_BITS)
    while (!*flag) {}
  #endif
  }`,
);
const flags = (faults: string) => [
  "tune",
  file,
  "--param",
  "ITEMS=1,4",
  "--param",
  `FAULT=${faults}`,
  "--arg",
  "n=65536",
  "--global",
  "n/ITEMS",
  "--local",
  "64",
  "--only",
  "cpu",
  "--buffer",
  "flag=zeros",
  "--json",
];

test("runs through PoCL end with checked outputs", () => {
  const { stdout, stderr, status } = cotune([...flags("0"), "--measure", "10"]);
  expect(JSON.parse(stdout || "{}"), stderr).toMatchObject({
    runs: 2,
    outputsMatch: true,
    best: { measured: true },
    default: { run: 1 },
  });
  expect(status).toBe(0);
});

test("other outputs and a run that never ends each cost one configuration", () => {
  const { stdout, stderr, status } = cotune([
    ...flags("0,1,2"),
    "--restrict",
    "ITEMS == 1 or FAULT == 0",
    "--measure",
    "10",
    "--run-limit",
    "3s",
  ]);
  const { ranking, rejected, runs } = JSON.parse(stdout || stderr);
  expect([status, runs, ranking.map(({ params, measured }) => [params.FAULT, measured])]).toEqual([
    3,
    4,
    [
      [0, true],
      [0, true],
    ],
  ]);
  expect(Object.fromEntries(rejected.map(({ params, reason }) => [params.FAULT, reason]))).toEqual({
    1: expect.stringMatching(/outputs differ: out\[\d+\]/),
    2: expect.stringMatching(/3 s/),
  });
});

test("an interrupted search resumes", async () => {
  const { tune } = await import(new URL("../../../dist/index.js", import.meta.url).href);
  const spec = {
    file,
    params: { ITEMS: [1, 2, 4, 8] },
    defines: ["FAULT=0"],
    args: { n: 4096 },
    global: "n/ITEMS",
    local: 64,
    only: "cpu",
  };
  const stop = new AbortController();
  const onProgress = ({ task, done }) => task === "Timing" && done === 2 && stop.abort();
  await expect(tune(spec, { jobs: 1, measure: 4, signal: stop.signal, onProgress })).rejects.toThrow();
  const timed = [];
  const { runs } = await tune(spec, {
    jobs: 1,
    measure: 4,
    onProgress: ({ task, done }) => task === "Timing" && timed.push(done),
  });
  expect([runs, timed]).toEqual([4, [2, 3]]);
});
