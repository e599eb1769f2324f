import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { example, scratchFolder } from "./files.js";

/** Generates the irregular examples, and gives each one's workload file. */
export function irregularWorkloads(): (name: string) => string {
  const folder = scratchFolder();
  execFileSync(process.execPath, [example("irregular", "generate.js"), folder]);
  return (name) => join(folder, `${name}.yaml`);
}
