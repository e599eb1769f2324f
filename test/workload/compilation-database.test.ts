import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkNoInput } from "../../src/support/inputs.js";
import { loadWorkload, readSource } from "../../src/workload/load-workload.js";
import { scratch } from "../helpers.js";

const { folder, write } = scratch();
const kernel = '#include "size.h"\n__global__ void k(float *a) { a[threadIdx.x * STRIDE + SIZE] = 1; }';
let count = 0;

/** A project whose commands run in its folder `build`. */
function project(entries: object[] | string) {
  const name = `project${count++}`;
  const at = (path: string) => join(folder, name, path);
  const put = (path: string, text: string) => write(join(name, path), text);
  const withFolder = (entry: object) => ({ directory: at("build"), file: "../src/k.cu", ...entry });
  const text = typeof entries === "string" ? entries : JSON.stringify(entries.map(withFolder));
  put("my include/size.h", "#define SIZE 4");
  return { at, put, file: put("src/k.cu", kernel), database: put("build/compile_commands.json", text) };
}

test("CMake's command for nvcc gives macros, folders and fast maths, and they are reported", async () => {
  const { at, put, file, database } = project([
    { file: "../src/other.cu", command: "nvcc -DSTRIDE=9" },
    {
      command: String.raw`/opt/bin/nvcc -DSTRIDE=2,OLD -D "NAME=\"a, b\"" -DLIST=1\\,2 -UOLD --options-file CMakeFiles/includes.rsp -Xcompiler -DHOST --use_fast_math -c ../src/k.cu`,
    },
  ]);
  put("toolkit/cuda_runtime_api.h", "");
  const responses = put(
    "build/CMakeFiles/includes.rsp",
    `-isystem=../late -I"../my include"\n-isystem "${at("toolkit")}"`,
  );
  const { source, assumptions } = await loadWorkload({ file, global: 32 });
  expect(source).toMatchObject({
    defines: ["STRIDE=2", 'NAME="a, b"', "LIST=1,2"],
    includeFolders: [at("my include"), at("late")],
    fastMath: true,
  });
  expect(assumptions[0]).toMatch(/k\.cu in .*compile_commands\.json gives -D STRIDE=2 .* --use_fast_math\.$/);
  for (const path of [database, responses]) expect(() => checkNoInput({ path })).toThrow("would overwrite");
});

test("the user's own flags win over a list of arguments", () => {
  const { at, put, file } = project([{ arguments: ["clang++", "-D", "STRIDE=2", "-DPAIR=1,2", "@more", "-Iinc"] }]);
  put("build/more", "-D'WORDS=a b'");
  expect(readSource({ file, defines: ["STRIDE=3"], includes: ["mine"] })).toMatchObject({
    defines: ["PAIR=1,2", "WORDS=a b", "STRIDE=3"],
    includeFolders: ["mine", at("build/inc")],
  });
});

test("a header takes the command of a CUDA file beside it, and another source takes none", () => {
  const { at, put } = project([
    { file: "../lib/k.cu", command: "nvcc -DFAR" },
    { file: "../src/tile.cpp", command: "c++ -DHOST" },
    { command: "nvcc -DNEAR" },
  ]);
  expect(readSource({ file: put("src/tile.cuh", "") }).defines).toEqual(["NEAR"]);
  expect(readSource({ file: put("src/new.cu", "") }).defines).toEqual([]);
  symlinkSync(at("."), join(folder, "link"), "junction");
  expect(readSource({ file: join(folder, "link/src/k.cu") }).defines).toEqual(["NEAR"]);
});

test("the nearest database is the one that counts", () => {
  const { put, file } = project([{ command: "nvcc -DFAR" }]);
  put("src/compile_commands.json", JSON.stringify([{ directory: ".", file: "k.cu", command: "nvcc -DNEAR" }]));
  expect(readSource({ file }).defines).toEqual(["NEAR"]);
});

test.each([
  ['[\n{"file": "k.cu"\n"directory": "."}]', /json:3: this is not valid JSON/],
  ["{}", /json: this is not a list of commands/],
  [[{ command: "cc" }, {}], /json: entry 2 needs/],
  [[{ command: "nvcc @gone.rsp" }], /json, in the command for k\.cu: .*gone\.rsp/],
  [[{ command: "nvcc @loop.rsp" }], /loop\.rsp names itself/],
])("a broken database is refused with its place and a remedy: %j", (entries, message) => {
  const { put, file } = project(entries);
  put("build/loop.rsp", "@loop.rsp");
  expect(() => readSource({ file })).toThrow(message);
  expect(() => readSource({ file })).toThrow("Have the build write it again");
});
