import { readFileSync } from "node:fs";
import { basename } from "node:path";
import type { Command } from "commander";
import { collect } from "../src/cli/options.js";
import { compileKernel } from "../src/kernel/compile.js";
import type { KernelSource } from "../src/kernel/source.js";
import { InputError } from "../src/support/errors.js";
import { readSource } from "../src/workload/load-workload.js";
import { inParallel } from "./shared/parallel.js";
import { percent, printHeader, printRow } from "./shared/table.js";

interface Reading {
  readonly kernel: string;
  readonly refusal?: string;
}

const PATIENCE_SECONDS = 900;
const bare = (name: string): string => name.replace(/[<(].*/, "");

async function refusalOf(source: KernelSource, name: string): Promise<InputError | undefined> {
  try {
    await compileKernel(source, name);
    return undefined;
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
}

/** With no list of its kernels, each `__global__` of a file counts as one that is refused. */
function allRefused(file: string, refusal: string): Reading[] {
  return (readFileSync(file, "utf8").match(/__global__/g) ?? []).map(() => ({ kernel: basename(file), refusal }));
}

/** Each kernel that nvcc makes of a file. A template counts once, by its first instance. */
export async function readings({ file, includes }: { file: string; includes: string[] }): Promise<Reading[]> {
  const source = readSource({ file, includes, compiler: "nvcc" });
  const listing = (await refusalOf(source, "?"))!;
  if (listing.code !== "CHOOSE_KERNEL")
    return /defines no kernel/.test(listing.message) ? [] : allRefused(file, listing.message);
  const results = [];
  for (const kernel of new Map(listing.choices!.toReversed().map((name) => [bare(name), name])).values())
    results.push({ kernel, refusal: (await refusalOf(source, kernel))?.message });
  return results;
}

async function run(files: string[], { include = [] }: { include?: string[] }): Promise<void> {
  const patience = {
    seconds: PATIENCE_SECONDS,
    failed: (error: Error, { file }: { file: string }) => allRefused(file, String(error.stack)),
  };
  const all = (
    await inParallel(
      import.meta.url,
      readings,
      files.map((file) => ({ file, includes: include })),
      patience,
    )
  ).flat();
  const read = all.filter(({ refusal }) => refusal === undefined).length;
  for (const { kernel, refusal } of all) if (refusal) console.error(`${bare(kernel)}: ${refusal.replace(/\s+/g, " ")}`);
  printHeader("Files", "Kernels", "Read");
  printRow(files.length, all.length, `${read} (${percent(read / all.length)})`);
}

export default (command: Command): Command =>
  command
    .argument("<files...>", "CUDA sources")
    .option("-I, --include <folder>", "search a folder for headers", collect)
    .action(run);
