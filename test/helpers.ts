import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { afterAll } from "vitest";

export const executable = resolve(process.env.COTUNE_BIN ?? "dist/bin/cotune.js");

/** Runs the built command line. */
export function cotune(args: string[], { env = {}, cwd }: { env?: Record<string, string>; cwd?: string } = {}) {
  const environment = { ...process.env, COTUNE_CHIP: "", FORCE_COLOR: "", ...env };
  return spawnSync(process.execPath, [executable, ...args], { cwd, env: environment, encoding: "utf8" });
}

/** A folder, with a space in its name, that is removed after the file's tests. Call it at the top of the file. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "cotune test "));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  const write = (name: string, contents: string | Uint8Array) => {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, contents);
    return path;
  };
  return { folder, write };
}
