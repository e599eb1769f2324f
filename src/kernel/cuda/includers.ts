import { readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { mostSourceBytes } from "../clang/sources.js";
import type { KernelSource } from "../workload.js";

const mostFilesPerFolder = 200;

/**
 * The CUDA files, beside a source or one folder up, that `#include` it. Many programs keep a kernel in a file that
 * compiles only in that way.
 */
export function includersOf(source: KernelSource): KernelSource[] {
  return [dirname(source.path), join(dirname(source.path), "..")].flatMap(cudaFilesIn).flatMap(({ path, text }) => {
    const names = [...text.matchAll(/^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)/gm)].map(([, name]) => name!);
    const includesSource = names.some((name) => resolve(dirname(path), name) === resolve(source.path));
    return includesSource ? [{ ...source, path, text }] : [];
  });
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
