import { expect, test } from "vitest";
import { profileGroup } from "../../src/analytic/profile/group-profile.js";
import { StackDistances } from "../../src/analytic/profile/stack-distances.js";
import { seededRandom } from "../../src/support/random.js";
import { predict } from "../../src/uses/predict/predict.js";
import { loadSubject } from "../../src/uses/subject.js";

const onH100 = { chip: "h100-host", only: "gpu", dataOn: "device", warm: true } as const;
const profileOf = async (body, grid = 2 ** 18) =>
  profileGroup(
    await loadSubject({
      file: "k.cu",
      text: `__global__ void k(const float *__restrict__ in, float *__restrict__ out, int n) { int t = threadIdx.x, i = blockIdx.x * 256 + t; ${body} }`,
      ...{ grid, block: 256, args: { n: 4096 }, ...onH100 },
    }),
  );

test("stack distances are those of a stack", () => {
  const [random, distances, stack] = [seededRandom(3), new StackDistances(500), []];
  for (let touch = 0; touch < 500; touch++) {
    const line = Math.floor(40 * random());
    const depth = stack.indexOf(line);
    expect(distances.touch(line, 1)).toBe(depth < 0 ? Infinity : depth);
    stack.unshift(...(depth < 0 ? [line] : stack.splice(depth, 1)));
  }
});

test("a group's requests are counted as the coalescing rules say", async () => {
  const { traffic } = await profileOf("out[i] = in[2 * i];");
  expect(traffic).toMatchObject({
    requests: 8,
    lines: 16,
    sectors: 64,
    storeSectors: 32,
    partialSectors: 0,
    dramRead: 2048,
    dramWritten: 1024,
  });
});

test("a column of a tile takes a turn for each lane, unless the tile is padded", async () => {
  const turns = async (width) =>
    (
      await profileOf(
        `__shared__ float s[32][${width}]; s[t / 32][t % 32] = in[i]; __syncthreads(); out[i] = s[t % 32][t / 32];`,
      )
    ).near.local;
  expect([await turns(32), await turns(33)]).toEqual([8 + 8 * 32, 8 + 8]);
});

test("a shortened loop stands for all its iterations, and a second pass over a short row hits", async () => {
  const long = await profileOf(
    "float s = 0; for (int k = 0; k < n; k++) s += in[(size_t)k * 65536 + i]; out[i] = s;",
    256,
  );
  expect(long.traffic.requests).toBeCloseTo(8 * 4096, 0);
  const { traffic } = await profileOf("float v = in[i]; out[i] = v; __syncthreads(); out[i] = v + in[i ^ 32];");
  expect([traffic.sectors, Math.round(traffic.readSectors)]).toEqual([64, 32]);
});

// Timed on an H100, in data/measurements/tuning. Nothing was fitted to them.
test.each([
  ["gravity", ["BX=256", "BODIES=1", "UNROLL=8"], { grid: 256, block: 256, args: { n: 65536 } }],
  ["transpose", ["BX=32", "BY=8", "PAD=1"], { grid: [256, 256], block: [32, 8], args: { n: 8192 } }],
  ["reduce", ["BX=256", "ITEMS=16", "VECTOR=1"], { grid: 16384, block: 256 }],
])("%s is predicted to within a quarter of its measured time", async (name, defines, launch) => {
  const { readFileSync } = await import("node:fs");
  const row = readFileSync("data/measurements/tuning/times.csv", "utf8")
    .split("\n")
    .find((line) => line.startsWith(`${name},${defines.join(" ")},`));
  const { seconds } = await predict(
    await loadSubject({ file: `data/measurements/tuning/kernels/${name}.cu`, defines, ...launch, ...onH100 }),
  );
  expect(Math.abs(Math.log(seconds / (Number(row.split(",")[7]) / 1e3)))).toBeLessThan(Math.log(1.25));
});
