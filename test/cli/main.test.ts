import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { COMMANDS } from "../../src/cli/command-list.js";
import { cotune, executable, scratch } from "../helpers.js";

const { folder, write } = scratch();

test.each(Object.keys(COMMANDS))("the help of %s has an example", (name) => {
  const { status, stdout } = cotune([name, "--help"]);
  expect(status).toBe(0);
  expect(stdout).toMatch(new RegExp(`Examples?:\\n.*cotune ${name}`));
});

test.each([
  [[], /Usage: cotune/],
  [["chpi"], /Did you mean chip\?/],
  [["chip", "show", "picaso"], /Did you mean picasso\?/],
  [["features", "data/examples/a100.yaml"], /is not a workload file/],
  [["features", "none.cl", "--global", "4"], /none.cl: no such file/],
  [["features", "data/examples/blend.yaml", "--arg", "opacity"], /NAME=VALUE/],
  [["sweep", "--warm", "--out", `${folder}/suite.csv`], /--warm does not go with a suite/],
  [
    ["measure", "--suite", "quick", "--local", "64", "--out", `${folder}/suite.csv`],
    /--local does not go with a suite/,
  ],
])("%j is bad input: exit 2, a message and no trace", (args, message) => {
  const { status, stdout, stderr } = cotune(args);
  expect({ status, stdout }).toEqual({ status: 2, stdout: "" });
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test("a chip that is shown, edited and given back has the edit", () => {
  const shown = cotune(["chip", "show"], { env: { COTUNE_CHIP: "picasso" } }).stdout;
  const edited = write("my.yaml", shown.replace("size: 4 MiB", "size: 8 MiB"));
  expect(JSON.parse(cotune(["chip", "show", edited, "--json"]).stdout)).toMatchObject({
    name: "picasso",
    llc: { size: 2 ** 23 },
  });
});

test("NO_COLOR turns colour off", () => {
  expect(cotune(["chip", "list"], { env: { FORCE_COLOR: "1", NO_COLOR: "" } }).stdout).toContain("\x1b[");
  expect(cotune(["chip", "list"], { env: { FORCE_COLOR: "1", NO_COLOR: "1" } }).stdout).not.toContain("\x1b[");
});

test("a reader that closes the pipe early is no fault", async () => {
  const child = spawn(process.execPath, [executable, "chip", "show", "picasso"]);
  child.stdout.destroy();
  expect(await once(child, "exit")).toEqual([0, null]);
});

const EMPTY = ["test/inputs/empty-problem.cl", "--global", "64", "--local", "64", "--arg", "n=0", "--json"];

test.each(["features", "predict", "simulate", "compare", "partition", "schedule"])(
  "%s says once that an empty launch leaves nothing to tune",
  (command) => {
    const { warnings } = JSON.parse(cotune([command, ...EMPTY]).stdout);
    expect(warnings.filter((warning) => warning.includes("nothing to tune"))).toHaveLength(1);
  },
);

test("a launch of one work-group is advised one thread", () => {
  expect(JSON.parse(cotune(["predict", ...EMPTY]).stdout).config).toEqual({ cpuThreads: 1, gpuLevel: 0, gpuShare: 0 });
});

test("the formulas answer when they are asked to, even beside a model", () => {
  const { stdout, stderr } = cotune(["predict", ...EMPTY, "--method", "analytic", "--model", "unread.json"]);
  expect(JSON.parse(stdout).method).toBe("analytic");
  expect(stderr).toContain("--model is not read");
});

test("no output replaces an input", () => {
  const inputs = {
    "own.cl": "kernel void k(global int *a) { a[get_global_id(0)] = 1; }",
    "own.yaml": "file: own.cl\nglobal: 256",
    "chip.yaml": "extends: picasso",
    "sizes.txt": "1\n2\n",
  };
  const paths = Object.entries(inputs).map(([name, text]) => write(name, text));
  for (const command of [
    "train --chip chip.yaml --out ./chip.yaml",
    "train --out same --html same",
    "schedule --sizes-file sizes.txt --capacity 4 --out sizes.txt",
    "schedule own.yaml --out own.cl",
    "partition own.yaml --out own.yaml",
  ]) {
    const { status, stderr } = cotune(command.split(" "), { cwd: folder });
    expect([status, stderr], command).toEqual([2, expect.stringContaining("would overwrite")]);
  }
  expect(paths.map((path) => readFileSync(path, "utf8"))).toEqual(Object.values(inputs));
});
