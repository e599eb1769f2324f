import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** Generates the irregular examples in a folder that lasts as long as the process, and gives each one's workload file. */
export function irregularWorkloads() {
  const folder = mkdtempSync(join(tmpdir(), "cotune-irregular-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  const generator = fileURLToPath(new URL("../data/examples/irregular/generate.js", import.meta.url));
  execFileSync(process.execPath, [generator, folder]);
  return (name) => join(folder, `${name}.yaml`);
}
