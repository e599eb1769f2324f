import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, test } from "vitest";
import { COMMANDS } from "../../src/cli/command-list.js";
import { cotune, executable, scratch } from "../helpers.js";

const { write } = scratch();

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
