import { existsSync, statSync } from "node:fs";
import { dirname, extname, resolve } from "node:path";
import { LimitError } from "../../support/errors.js";
import { readText } from "../../support/files.js";
import type { Kernel } from "../program.js";
import type { KernelSource } from "../workload.js";

export const mostSourceBytes = 16 * 2 ** 20;

export interface SourceFile {
  /** Absolute. */
  readonly path: string;
  readonly text: string;
  /** The paths of the headers that it names, by their spelling. */
  readonly headers: Map<string, string>;
}

/**
 * All that clang sees of the disk, and so all that the compile cache must watch. Conditions are not evaluated, so some
 * headers may go unused.
 */
export interface Sources {
  readonly language: Kernel["language"];
  /** The main file, then every header on disk that it may include. */
  readonly files: readonly SourceFile[];
  readonly absentHeaders: readonly string[];
}

const languages: Partial<Record<string, Kernel["language"]>> = {
  ".cu": "cuda",
  ".cuh": "cuda",
  ".hip": "cuda",
  ".c": "c",
};

function languageOf({ path, text }: KernelSource): Kernel["language"] {
  const extension = extname(path).toLowerCase();
  if (extension === ".cl") return "opencl";
  if (/^\s*__kernel\s+(?:void|__attribute__)/m.test(text)) return "opencl";
  return languages[extension] ?? (/\b__global__\b/.test(text) ? "cuda" : "opencl");
}

export function gatherSources(source: KernelSource): Sources {
  const main = { path: resolve(source.path), text: source.text, headers: new Map<string, string>() };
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
  const absent = new Set<string>();
  for (const file of files.values()) {
    for (const { name, isCertain } of includedNames(file.text, source.defines)) {
      const path = [dirname(file.path), ...includeFolders(source)]
        .map((folder) => resolve(folder, name.replaceAll("\\", "/")))
        .find(isFile);
      if (path === undefined && isCertain) absent.add(name);
      if (path === undefined) continue;
      file.headers.set(name, path);
      if (files.has(path)) continue;
      count(statSync(path).size);
      files.set(path, { path, text: readText(path, "header"), headers: new Map() });
    }
  }
  return { language: languageOf(source), files: [...files.values()], absentHeaders: [...absent] };
}

/** All that decides what clang makes of a source. No path is in it, so that a cache can move between machines. */
export function cacheKey({ defines }: KernelSource, { language, files }: Sources): unknown {
  const paths = files.map(({ path }) => path);
  const contents = files.map(({ text, headers }) => [
    text,
    [...headers].map(([name, path]) => [name, paths.indexOf(path)]),
  ]);
  return [language, defines, contents];
}

/** Where headers are looked for, after the folder of the file that includes them. */
export function includeFolders(source: KernelSource): string[] {
  return [...source.includeFolders, dirname(source.path)].map((folder) => resolve(folder));
}

/** `#include MACRO` may name any header that a macro's definition does. */
export function includedNames(text: string, defines: readonly string[]): { name: string; isCertain: boolean }[] {
  const written = text.matchAll(/^\uFEFF?[ \t]*#[ \t]*(include[ \t]*|define[ \t]+\w+[ \t]+)["<]([^">\n]+)[">]/gm);
  const given = /#[ \t]*include[ \t]+\w/.test(text)
    ? defines.flatMap((define) => /=["<]?([^">]+)/.exec(define)?.[1] ?? [])
    : [];
  return [
    ...[...written].map(([, directive, name]) => ({ name: name!, isCertain: directive!.startsWith("include") })),
    ...given.map((name) => ({ name, isCertain: false })),
  ];
}

function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}
