import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { predict } from "../../../src/uses/predict/predict.js";
import { loadSubject } from "../../../src/uses/subject.js";
import { t4Json } from "../../../src/uses/tune/outputs.js";
import { readReplay } from "../../../src/uses/tune/replay.js";
import { tune } from "../../../src/uses/tune/tune.js";
import { cotune, scratch } from "../../helpers.js";

const { write } = scratch();
const alone = { jobs: 1 };
const SCALE = `__global__ void scale(float *a, int n) {
  static_assert(ITEMS != 3, "odd");
  for (int i = 0; i < ITEMS; i++) a[(blockIdx.x * ITEMS + i) * blockDim.x + threadIdx.x] *= 2;
}`;
const file = write("scale.cu", SCALE);
const scale = {
  file,
  chip: "h100-host",
  args: { n: 2 ** 22 },
  block: "BX",
  grid: "n/(BX*ITEMS)",
  params: { BX: [32, 256], ITEMS: [1, 4] },
};
const names = (rows) => rows.map(({ params }) => Object.values(params).join());

test("on measured times, the choice is within 5% of the best and the reason names what the loser wastes", async () => {
  const times = readFileSync("data/measurements/tuning/times.csv", "utf8")
    .split("\n")
    .filter((line) => line.startsWith("transpose,"))
    .map((line) => line.split(","));
  const replay = write(
    "transpose.csv",
    ["BX,BY,PAD,time_ms", ...times.map((row) => [...row[1].match(/\d+/g), row[7]])].join("\n"),
  );
  const spec = {
    file: "data/measurements/tuning/kernels/transpose.cu",
    args: { n: 8192 },
    block: "BX,BY",
    grid: "n/BX,n/BX",
    chip: "h100-host",
  };
  const { best, runs, reason } = await tune(
    { ...spec, replay, default: { BX: 32, BY: 8, PAD: 0 } },
    { ...alone, measure: 1 },
  );
  expect([runs, best.measured]).toEqual([1, true]);
  expect(Math.min(...times.map((row) => Number(row[7]))) / (1e3 * best.seconds)).toBeGreaterThan(0.95);
  expect(reason).toMatch(/The default takes .* in the pipe to shared memory/);
});

test("what does not compile, does not fit or writes other elements is rejected with its reason", async () => {
  const { ranking, rejected, evaluated } = await tune(
    { ...scale, params: { BX: [96, 128, 256, 2048], ITEMS: [1, 3] }, restrict: ["ITEMS == 1 or BX == 128"] },
    alone,
  );
  expect([evaluated, names(ranking).sort()]).toEqual([5, ["128,1", "256,1"]]);
  expect(Object.fromEntries(rejected.map((each) => [names([each]), each.reason]))).toEqual({
    "128,3": expect.stringMatching(/scale\.cu:2.*odd/),
    "2048,1": expect.stringMatching(/2048 work-items does not fit/),
    "96,1": `It writes other elements than the rest: bytes 0 to ${Math.ceil(2 ** 22 / 96) * 96 * 4} of a, not 0 to ${2 ** 24}.`,
  });
});

test("a tile that drops the tail of a sum is rejected, and so is a majority that misses an edge", async () => {
  const text =
    "__global__ void k(float *y, const float *x, int c) { int r = blockIdx.x * blockDim.x + threadIdx.x; float s = 0; for (int j = 0; j < c / T * T; j++) s += x[j * 1000 + r]; y[r] = s; }";
  const spec = { file: write("tail.cu", text), args: { c: 120 }, block: "BX", grid: "1000//BX", chip: "h100-host" };
  const tails = await tune({ ...spec, params: { T: [8, 32, 128], BX: [40] }, default: { T: 8 } }, alone);
  expect([
    names(tails.ranking),
    tails.rejected.map(({ reason }) => /It reads (\d+) bytes/.exec(reason)[1]).sort(),
  ]).toEqual([["8,40"], ["0", "384000"]]);
  const edges = await tune({ ...spec, params: { T: [8], BX: [16, 32, 40] } }, alone);
  expect([names(edges.ranking), edges.warnings]).toEqual([["8,40"], [expect.stringContaining("--default")]]);
});

test("a parameter may stand in an unrolling pragma", async () => {
  const text =
    "__global__ void k(float *y, int m) { float s = 0;\n#pragma unroll U\nfor (int k = 0; k < m; k++) s += y[threadIdx.x + k * 64]; y[threadIdx.x] = s; }";
  const { ranking } = await tune(
    {
      file: write("unroll.cu", text),
      params: { U: [0, 1, 8] },
      args: { m: 4096 },
      block: 64,
      grid: 1,
      chip: "h100-host",
    },
    alone,
  );
  expect([ranking.length, ranking.at(-1).params.U]).toEqual([3, 1]);
});

test("a parameter may be a template's argument, a type, or part of an argument", async () => {
  const text =
    "template <class T, int ITEMS> __global__ void k(float *a, int tiles) { if (blockIdx.x < tiles) for (int i = 0; i < ITEMS; i++) a[(blockIdx.x * ITEMS + i) * 64 + threadIdx.x] = T(i) / 3; }";
  const spec = {
    file: write("k.cu", text),
    kernel: "k<T, ITEMS>",
    params: { T: "float,double", ITEMS: "[2**i for i in range(2)]" },
    block: 64,
    grid: "tiles",
    args: { n: 65536, tiles: "n/(64*ITEMS)" },
  };
  const { ranking, rejected } = await tune({ ...spec, chip: "rtx-3090" }, alone);
  expect([names(ranking).sort(), rejected]).toEqual([["double,1", "double,2", "float,1", "float,2"], []]);
});

test("a source that defines a parameter itself is refused, unless it is guarded, and then it gives the default", async () => {
  const spec = (lines) => ({ ...scale, file: write("own.cu", `${lines}\n${SCALE}`), defines: ["BX=256"] });
  await expect(tune(spec("#define ITEMS 4"), alone)).rejects.toThrow(/defines ITEMS itself.*#ifndef ITEMS/);
  expect((await tune(spec("#ifndef ITEMS\n#define ITEMS 4\n#endif"), alone)).default.params).toEqual({
    BX: 256,
    ITEMS: 4,
  });
});

test("timings overrule the model, and a failure costs one run", async () => {
  const replay = write("times.csv", "bx;items;TIME_MS\r\n32;1;0,5\r\n32;4;2\r\n256;1;InvalidConfig\r\n256;4;3\r\n");
  const { best, ranking, rejected, runs } = await tune({ ...scale, replay }, { ...alone, measure: 9 });
  expect([names([best]), best.seconds, runs, names(ranking)]).toEqual([["32,1"], 0.0005, 4, ["32,1", "32,4", "256,4"]]);
  expect(rejected).toMatchObject([{ params: { BX: 256, ITEMS: 1 }, reason: "The table records InvalidConfig." }]);
});

test("runs find an optimum that the model knows nothing of, in far fewer than the space has", async () => {
  const rows = [32, 64, 128, 256].flatMap((BX) =>
    [0, 1, 2, 3, 4, 5].flatMap((P) =>
      [0, 1, 2, 3].map((Q) => [BX, P, Q, 1 + 0.1 * Math.abs(P - 4) + 0.15 * (Q !== 1)]),
    ),
  );
  const replay = write("hidden.csv", ["BX,P,Q,time_ms", ...rows].join("\n"));
  const { best } = await tune({ ...scale, params: undefined, defines: ["ITEMS=4"], replay }, { ...alone, measure: 20 });
  expect(best.params).toMatchObject({ P: 4, Q: 1 });
});

describe("other tools' files", () => {
  const entries = [
    '"32,1": {"BX": 32, "ITEMS": 1, "time": 1.5, "times": [1.5, NaN]}',
    '"64,1": {"BX": 64, "ITEMS": 1, "time": "RuntimeFailedConfig"}',
    '"96,1": {"BX": 96, "ITEMS": 1, "time": 2}',
  ];
  const cache = `{"device_name": "x", "tune_params_keys": ["BX", "ITEMS"], "tune_params": {"BX": [32]}, "cache": {\n${entries.join(",\n")}}\n}`;
  const runs = [{ seconds: 0.0015 }, { failure: "The table records RuntimeFailedConfig." }, { seconds: 0.002 }];

  test("a cache gives its whole runs wherever it was cut, and packed", () => {
    for (let end = cache.indexOf('"96,1"') - 2; end <= cache.length; end++) {
      const whole = cache.slice(0, end).includes('"time": 2}') ? 3 : 2;
      expect(readReplay(write("cache.json", cache.slice(0, end)), []).map(({ run }) => run)).toEqual(
        runs.slice(0, whole),
      );
    }
    expect(readReplay(write("cache.json.gz", gzipSync(cache)), [])).toHaveLength(3);
  });

  test("T4 results give back the runs, and not the predictions", async () => {
    const replay = write("all.csv", "BX,ITEMS,time_ms\n32,1,4\n32,4,3\n256,1,2\n256,4,1\n");
    const tuning = await tune({ ...scale, replay }, { ...alone, measure: 2 });
    const measured = tuning.ranking
      .filter((each) => each.measured)
      .map(({ params, seconds }) => ({ params, run: { seconds } }));
    expect(readReplay(write("t4.json", t4Json(tuning)), [])).toEqual(measured);
  });

  test("a T1 file and a tuning file say the same as the flags", async () => {
    const t1 = {
      ConfigurationSpace: {
        TuningParameters: [
          { Name: "BX", Values: "[32, 256]", Default: 32 },
          { Name: "ITEMS", Values: "[1, 4]", Default: [1] },
        ],
        Conditions: [{ Expression: "BX > 0" }],
      },
      KernelSpecification: {
        ...{
          KernelName: "scale",
          KernelFile: "scale.cu",
          LocalSize: { X: "BX" },
          GlobalSize: { X: "1" },
          GridDivX: ["BX", "ITEMS"],
          ProblemSize: [2 ** 22],
        },
        Arguments: [{ MemoryType: "Vector" }, { MemoryType: "Scalar", FillValue: 2 ** 22 }],
      },
    };
    const yaml =
      "file: scale.cu\nargs: { n: 4194304 }\nparams: { BX: [32, 256], ITEMS: [1, 4] }\nblock: BX\ngrid: n/(BX*ITEMS)\n";
    const { ranking } = await tune(scale, alone);
    for (const path of [write("t1.json", JSON.stringify(t1)), write("scale.yaml", yaml)])
      expect((await tune({ file: path, chip: "h100-host" }, alone)).ranking).toEqual(ranking);
  });
});

test("the command writes a header that picks by size, and never over its input", () => {
  const header = write("tuned.h", "");
  const flags = [
    "tune",
    file,
    "--chip",
    "h100-host",
    "--param",
    "BX=32,1024",
    "-D",
    "ITEMS=1",
    "--block",
    "BX",
    "--grid",
    "n/BX",
    "--jobs",
    "2",
  ];
  const { stdout, stderr } = cotune([...flags, "--over", "n=4096,16M", "--out", header, "--json"]);
  const { cases } = JSON.parse(stdout || stderr);
  const chosen = (n) =>
    execFileSync("gcc", ["-E", "-P", `-DTUNED_N=${n}`, "-include", header, "-"], {
      input: "BX",
      encoding: "utf8",
    }).trim();
  expect([chosen(100), chosen(4097), chosen(2 ** 30)]).toEqual([0, 1, 1].map((at) => String(cases[at].best.params.BX)));
  expect(cases[1].best.params.BX).toBe(1024);
  expect(cotune([...flags, "--arg", "n=4096", "--t4", file]).status).toBe(2);
  expect(readFileSync(file, "utf8")).toBe(SCALE);
});

describe("--tune-local on work-items that cooperate", () => {
  const sum = (
    first,
    target,
    index = "get_global_id(0)",
  ) => `__kernel void k(__global const int *in, __global int *out, __local int *parts) {
    int t = get_local_id(0); parts[t] = ${index.startsWith("own") ? "0" : `in[${index}]`};
    ${index.startsWith("own") ? "for (int i = t; i < 2048; i += get_local_size(0)) parts[t] += in[get_group_id(0) * 2048 + i];" : ""}
    for (int d = ${first}; d > 0; d /= 2) { barrier(CLK_LOCAL_MEM_FENCE); if (t < d) parts[t] += parts[t + d]; }
    if (t == 0) ${target};
  }`;
  const shapes = async (text) => {
    const subject = await loadSubject({
      file: "k.cl",
      text,
      global: 65536,
      local: 64,
      args: { parts: 256 },
      buffers: { in: "random:1:9" },
      chip: "h100-host",
      only: "gpu",
    });
    return (await predict(subject, { tuneLocal: true })).locals.map(({ local }) => local[0]).sort((a, b) => a - b);
  };
  const all = [32, 64, 128, 256, 512, 1024];

  test("takes any size that gives the same results", async () => {
    expect(await shapes(sum("get_local_size(0) / 2", "atomic_add(out, parts[0])"))).toEqual(all);
    expect(await shapes(sum("get_local_size(0) / 2", "out[get_group_id(0)] = parts[0]", "own row"))).toEqual(all);
  });

  test("and none that changes the outputs or that the kernel does not expect", async () => {
    expect(await shapes(sum("get_local_size(0) / 2", "out[get_group_id(0)] = parts[0]"))).toEqual([64]);
    expect((await shapes(sum("32", "atomic_add(out, parts[0])"))).filter((side) => side > 64)).toEqual([]);
  });
});
