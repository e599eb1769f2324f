import { readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { noteInput } from "../../support/inputs.js";
import { includedNames } from "../clang/includes.js";
import { mostSourceBytes } from "../clang/sources.js";
import type { KernelSource } from "../source.js";

const mostFilesPerFolder = 200;

/**
 * The CUDA files, beside a source or one folder up, that include it, directly or through each other; the outermost
 * first. Many programs keep a kernel in a file that compiles only in that way.
 */
export function includersOf(source: KernelSource): KernelSource[] {
  const candidates = [dirname(source.path), join(dirname(source.path), "..")].flatMap(cudaFilesIn);
  const chain = new Map([[resolve(source.path), source]]);
  for (const included of chain.keys()) {
    for (const { path, text } of candidates) {
      const includes = includedNames(text).some(({ name }) => resolve(dirname(path), name) === included);
      if (includes && !chain.has(resolve(path))) chain.set(resolve(path), { ...source, path, text });
    }
  }
  const includers = [...chain.values()].slice(1).reverse();
  for (const { path } of includers) noteInput(path, "kernel source");
  return includers;
}

function cudaFilesIn(folder: string): { path: string; text: string }[] {
  try {
    return readdirSync(folder)
      .filter((name) => /\.(?:cu|hip)$/i.test(name))
      .slice(0, mostFilesPerFolder)
      .map((name) => join(folder, name))
      .filter((path) => statSync(path).size <= mostSourceBytes)
      .map((path) => ({ path, text: readFileSync(path, "utf8") }));
  } catch {
    // A folder that cannot be read leaves the user with the source's own errors.
    return [];
  }
}
