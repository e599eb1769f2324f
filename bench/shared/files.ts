import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Argument } from "commander";
import { parse } from "csv-parse/sync";
import { packageFile } from "../../src/support/package-files.js";

export const example = (...parts: string[]): string => packageFile("data", "examples", ...parts);

/** A new folder that lasts as long as the process. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "cotune-bench-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** The rows of a CSV file. A cell that looks like a number is one. */
export function readRows<Row>(file: string): Row[] {
  return parse<Row>(readFileSync(file), { columns: true, cast: true });
}

export const publicFolder = (name: "<folder>" | "[folder]"): Argument =>
  new Argument(name, "the measurements by others that docs/figures.md describes");
