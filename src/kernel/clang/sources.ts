import { readFileSync, statSync } from "node:fs";
import { dirname, extname, resolve } from "node:path";
import { LimitError } from "../../support/errors.js";
import type { Kernel } from "../program.js";
import type { KernelSource } from "../workload.js";

export const mostSourceBytes = 16 * 2 ** 20;

export interface SourceFile {
  /** Absolute. */
  readonly path: string;
  /** As an `#include` spells it; empty for the main file. */
  readonly includedAs: string;
  readonly text: string;
}

const languages: Partial<Record<string, Kernel["language"]>> = {
  ".cu": "cuda",
  ".cuh": "cuda",
  ".hip": "cuda",
  ".c": "c",
};

export function languageOf({ path, text }: KernelSource): Kernel["language"] {
  const extension = extname(path).toLowerCase();
  if (extension === ".cl") return "opencl";
  if (/^\s*__kernel\s+(?:void|__attribute__)/m.test(text)) return "opencl";
  return languages[extension] ?? (/\b__global__\b/.test(text) ? "cuda" : "opencl");
}

/**
 * The main file, then every header on disk that it may include. Clang runs in a sandbox that sees only these, and they
 * are all that the compile cache must watch. Conditions are not evaluated, so some may go unused.
 */
export function gatherSources(source: KernelSource): SourceFile[] {
  const main = { path: resolve(source.path), includedAs: "", text: source.text };
  const files = new Map<string, SourceFile>([[main.path, main]]);
  let total = 0;
  const count = (bytes: number): void => {
    total += bytes;
    if (total <= mostSourceBytes) return;
    throw new LimitError(
      `${source.path} and its headers are larger than ${mostSourceBytes / 2 ** 20} MiB. Move the kernel to a file of its own.`,
    );
  };
  count(main.text.length);
  for (const file of files.values()) {
    for (const includedAs of includedNames(file.text, source.defines)) {
      for (const folder of searchPath(source, file.path)) {
        const path = resolve(folder, includedAs);
        const bytes = fileBytes(path);
        if (bytes === undefined) continue;
        if (!files.has(path)) {
          count(bytes);
          files.set(path, { path, includedAs, text: readFileSync(path, "utf8") });
        }
        break;
      }
    }
  }
  return [...files.values()];
}

/** Where headers are looked for, after the folder of the file that includes them. */
export function includeFolders(source: KernelSource): string[] {
  return [...source.includeFolders, dirname(source.path)].map((folder) => resolve(folder));
}

function searchPath(source: KernelSource, includer: string): string[] {
  return [dirname(includer), ...includeFolders(source)];
}

/** `#include MACRO` may name any header that a macro's definition does. */
function includedNames(text: string, defines: readonly string[]): string[] {
  const direct = text.matchAll(/#[ \t]*(?:include[ \t]*|define[ \t]+\w+[ \t]+)["<]([^">\n]+)[">]/g);
  const given = /#[ \t]*include[ \t]+\w/.test(text) ? defines.map((define) => /=["<]?([^">]+)/.exec(define)) : [];
  return [...direct, ...given].flatMap((match) => (match ? [match[1]!.replaceAll("\\", "/")] : []));
}

function fileBytes(path: string): number | undefined {
  try {
    const status = statSync(path);
    return status.isFile() ? status.size : undefined;
  } catch {
    return undefined;
  }
}
