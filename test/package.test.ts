import { spawnSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { scratch } from "./helpers.js";

const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const lockText = readFileSync("package-lock.json", "utf8");
const { folder, write } = scratch();
const installed = join(folder, "node_modules", "cotune");

const node = (...args: string[]) => spawnSync(process.execPath, args, { cwd: folder, encoding: "utf8" });
const snapshot = () =>
  readdirSync(installed, { recursive: true, encoding: "utf8" }).map((name) => [
    name,
    statSync(join(installed, name)).mtimeMs,
  ]);

// What npm would install: the published files, beside the declared dependencies and nothing else.
beforeAll(() => {
  for (const name of ["package.json", ...manifest.files]) cpSync(name, join(installed, name), { recursive: true });
  for (const name of Object.keys(manifest.dependencies)) {
    if (name.startsWith("@")) write(join("node_modules", name, "..", ".keep"), "");
    symlinkSync(resolve("node_modules", name), join(folder, "node_modules", name), "junction");
  }
  cpSync("data/examples", join(folder, "data", "examples"), { recursive: true });
});

test("an installed copy predicts with its own chips and models, and writes nothing into itself", () => {
  const before = snapshot();
  const { stdout, stderr } = node(
    join(installed, manifest.bin.cotune),
    "predict",
    "data/examples/blend.yaml",
    "--chip",
    "comet-lake",
    "--json",
    "--html",
    "report.html",
  );
  expect(stderr).not.toContain("fault in cotune");
  expect(stdout, stderr).toContain('"method": "learned"');
  expect(snapshot()).toEqual(before);
});

const examples = [...readFileSync("docs/library.md", "utf8").matchAll(/```js\n(.*?)```/gs)].map(([, code]) => code!);

test.each(examples.map((code, index) => [index + 1, code] as const))(
  "example %i of the library's page runs",
  (number, code) => {
    const { status, stdout, stderr } = node(write(`example-${number}.mjs`, code));
    expect(status, stderr).toBe(0);
    expect(stdout).toMatch(/\d/);
    expect(stdout).not.toMatch(/undefined|NaN/);
  },
);

test("its types check without those of Node", () => {
  const compilerOptions = { strict: true, noEmit: true, module: "nodenext", types: [], skipDefaultLibCheck: true };
  write("tsconfig.json", JSON.stringify({ compilerOptions, files: [write("use.mts", 'export * from "cotune";')] }));
  const { status, stdout } = node(resolve("node_modules/typescript/bin/tsc"), "--listFiles");
  expect(status, stdout).toBe(0);
  expect(stdout).not.toContain("@types/node");
});

test("it asks for a Node that all its dependencies accept", () => {
  const least = (range = "") =>
    /^>=(\d+)(?:\.(\d+))?/
      .exec(range)
      ?.slice(1)
      .reduce((sum, part) => 1000 * sum + Number(part ?? 0), 0) ?? 0;
  const needed = Object.values(JSON.parse(lockText).packages).filter(({ dev }) => !dev);
  expect(least(manifest.engines.node)).toBe(Math.max(...needed.map(({ engines }) => least(engines?.node))));
});

test("the lock file is tied to no registry", () => {
  expect(lockText).not.toContain('"resolved"');
});
