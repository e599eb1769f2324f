import { existsSync, statSync } from "node:fs";
import { runClang } from "./clang.js";
import { readingFlags } from "./dialects.js";
import { diskPath, type Sandbox } from "./sandbox.js";
import type { Files } from "./wasi.js";

export interface HeaderName {
  readonly name: string;
  readonly isAngled: boolean;
  /** In `#include`, in `__has_include`, or as the whole value of a macro. */
  readonly use: "include" | "test" | "macro";
}

const headerName =
  /(?:^\uFEFF?[ \t]*#[ \t]*(?:(include(?:_next)?)[ \t]*|define[ \t]+\w+[ \t]+)|(__has_include)\s*\(\s*)(["<])([^">\n]+)[">]/gm;

export function includedNames(text: string): HeaderName[] {
  return [...text.matchAll(headerName)].map(([, include, test, opening, name]) => ({
    name: name!,
    isAngled: opening === "<",
    use: include ? "include" : test ? "test" : "macro",
  }));
}

/** Whether a text may include a header that `includedNames` does not find, as `#include MACRO` does. */
export function hasComputedInclude(text: string): boolean {
  return /^[ \t]*#[ \t]*include(?![ \t]*["<])|\*\/[ \t]*#?[ \t]*include[ \t]*["<]|__has_include\w*\s*\(\s*\w/m.test(
    text,
  );
}

/** The files on disk that clang's preprocessor looks for and finds, when it is given each one as it asks. */
export function pathsSought(sandbox: Sandbox, read: (path: string) => string): Set<string> {
  const found = new Set<string>();
  const supply = (sought: string): Files => {
    const path = diskPath(sought);
    if (path === undefined || sandbox.files.has(sought) || !existsSync(path)) return new Map();
    if (!isFile(path)) return new Map([[`${sought}/.keep`, ""]]);
    found.add(path);
    return new Map([[sought, read(path)]]);
  };
  for (const flags of readingFlags[sandbox.dialect]) {
    for (const unit of [sandbox.main, ...sandbox.linked]) {
      runClang(sandbox.name, [...flags!, "-Eonly", ...sandbox.flags, unit], sandbox.files, { supply });
    }
  }
  return found;
}

export function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}
