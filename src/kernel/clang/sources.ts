import { statSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { InputError, LimitError } from "../../support/errors.js";
import { readText } from "../../support/files.js";
import { noteInput } from "../../support/inputs.js";
import type { Dialect, KernelSource, SourceFile, Sources } from "../source.js";
import { dialectOf, languageOf } from "./dialects.js";
import { hasComputedInclude, includedNames, isFile, pathsSought } from "./includes.js";
import { sandboxOf } from "./sandbox.js";
import { comesWithCompiler, isSystemHeader } from "./system-headers.js";

export const mostSourceBytes = 16 * 2 ** 20;

const lastGathered = new WeakMap<KernelSource, Sources>();

export function gatherSources(source: KernelSource): Sources {
  const sources = readSources(source);
  lastGathered.set(source, sources);
  return sources;
}

/** The texts that were last compiled, even if a header has changed since. */
export function compiledSources(source: KernelSource): Sources {
  return lastGathered.get(source) ?? gatherSources(source);
}

function readSources(source: KernelSource): Sources {
  const dialect = dialectOf(source);
  const files = new Map<string, SourceFile>();
  let total = 0;
  const add = (path: string, bytes: number, read: () => string): void => {
    if (files.has(path)) return;
    total += bytes;
    if (total > mostSourceBytes) {
      throw new LimitError(
        `${source.path} and its headers are larger than ${mostSourceBytes / 2 ** 20} MiB. Move the kernel to a file of its own.`,
      );
    }
    files.set(path, { path, text: read(), headers: new Map() });
  };
  const addHeader = (path: string): void => add(path, statSync(path).size, () => headerText(path));

  add(resolve(source.path), source.text.length, () => source.text);
  for (const path of source.linked ?? []) {
    const text = readText(path, "source file", mostSourceBytes);
    add(resolve(path), text.length, () => text);
  }
  const linkedCount = files.size - 1;
  for (;;) {
    for (const file of files.values()) {
      for (const { name, isAngled, use } of includedNames(file.text)) {
        const path = use === "macro" ? undefined : findHeader(source, name, isAngled ? undefined : file.path);
        if (path === undefined) continue;
        file.headers.set(isAngled ? `<${name}>` : `"${name}"`, path);
        addHeader(path);
      }
    }
    const found = [...files.values()];
    const systemHeaders = systemHeadersOf(source, found, dialect);
    const sources = { language: languageOf(dialect), dialect, files: found, linkedCount, systemHeaders };
    if (!found.some(({ text }) => hasComputedInclude(text))) return sources;
    for (const path of pathsSought(sandboxOf(source, sources), headerText)) addHeader(path);
    if (files.size === found.length) return sources;
  }
}

/** All that decides what clang makes of a source. No absolute path is in it, so that a cache can move between machines. */
export function cacheKey(source: KernelSource, { dialect, files, linkedCount }: Sources): unknown {
  const paths = files.map(({ path }) => path);
  const contents = files.map(({ text, headers }) => [
    text,
    [...headers].map(([name, path]) => [name, paths.indexOf(path)]),
  ]);
  // Which file a computed name finds depends on where they all lie.
  const layout = files.some(({ text }) => hasComputedInclude(text))
    ? [...paths, ...source.includeFolders].map((path) => relative(dirname(source.path), path))
    : [];
  return [dialect, source.defines, linkedCount, contents, layout, ...(source.fastMath ? ["fast"] : [])];
}

/** In clang's order. `includer` is given for a quoted name. The source's own folder comes after the system's headers. */
function findHeader(source: KernelSource, name: string, includer: string | undefined): string | undefined {
  return [includer && dirname(includer), ...source.includeFolders, dirname(source.path)]
    .flatMap((folder) => (folder === undefined ? [] : [resolve(folder, name.replaceAll("\\", "/"))]))
    .find(isFile);
}

function systemHeadersOf({ defines }: KernelSource, files: readonly SourceFile[], dialect: Dialect): string[] {
  const given = defines.map((define) => `#define ${define.replace("=", " ")}`);
  const named = [...given, ...files.map(({ text }) => text)].flatMap(includedNames);
  const lacking = named.filter(({ name, use }) => use === "test" && !comesWithCompiler(name, dialect === "hip"));
  const names = new Set(named.filter(({ name, isAngled }) => isSystemHeader(name, isAngled)).map(({ name }) => name));
  for (const { name } of lacking) names.delete(name);
  return [...names];
}

/** A header that cannot be read is an error only where it is included, which may be under a false condition. */
function headerText(path: string): string {
  // Outside the try, since an output that would replace it is an error under any condition.
  noteInput(path, "header");
  try {
    return readText(path, "header", mostSourceBytes);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return `#error ${error.message.replaceAll(path, "This header")}`;
  }
}
