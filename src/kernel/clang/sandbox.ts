import { posix } from "node:path";
import { pathToFileURL } from "node:url";
import type { KernelSource } from "../workload.js";
import type { Diagnostic } from "./clang.js";
import { includeFolders, type SourceFile, type Sources } from "./sources.js";

/** A source as clang sees it, in a file system of its own. */
export interface Sandbox {
  /** The main file's path as the user gave it, and then in the sandbox. */
  readonly name: string;
  readonly main: string;
  readonly files: ReadonlyMap<string, string>;
  /** The user's macros and include folders. */
  readonly flags: readonly string[];
  readonly absentHeaders: readonly string[];
}

/** The IR of a source, or else its errors. */
export type Translation = { readonly ignoredHeaders?: readonly string[] } & (
  | { readonly errors: readonly Diagnostic[] }
  | {
      readonly ir: string;
      readonly failedKernels?: readonly { readonly name: string; readonly errors: readonly Diagnostic[] }[];
      /** The kernels that are templates. */
      readonly templates?: readonly { readonly name: string; readonly signature: string }[];
    }
);

export function sandboxOf(source: KernelSource, { files, absentHeaders }: Sources): Sandbox {
  return {
    name: source.path,
    main: sandboxPath(files[0]!.path),
    files: new Map(files.map((file) => [sandboxPath(file.path), withPlainPaths(file)])),
    flags: [
      ...source.defines.flatMap((define) => ["-D", define]),
      ...includeFolders(source).flatMap((folder) => ["-I", sandboxPath(folder)]),
    ],
    absentHeaders,
  };
}

export function sandboxPath(path: string): string {
  return `/disk${decodeURIComponent(pathToFileURL(path).pathname).replace(/\/$/, "")}`;
}

/** Empty files that stand for the headers that are not on disk, but for those that clang brings. */
export function emptyHeaders(
  { absentHeaders }: Sandbox,
  brought: RegExp,
): { flags: string[]; files: [string, string][] } {
  const names = absentHeaders.filter((name) => !brought.test(name));
  // A header such as <cuda/atomic> makes a folder of what may be another header's name.
  const leaves = names.filter((name) => !names.some((other) => other.startsWith(`${name}/`)));
  // Deep enough for the name that climbs furthest.
  const depth = leaves.reduce((most, name) => Math.max(most, name.split("../").length - 1), 0);
  const folder = `/absent${"/_".repeat(depth)}`;
  return { flags: ["-I", folder], files: [".keep", ...leaves].map((name) => [posix.join(folder, name), ""]) };
}

/** The names of the empty headers that a preprocessed source has included. */
export function emptyHeadersIn(preprocessed: string): string[] {
  return [...new Set([...preprocessed.matchAll(/^# 1 "\/absent(?:\/_)*\/(.*)" 1/gm)].map(([, name]) => name!))];
}

/** Gives each header one spelling, with no `..`, and no backslash, which the sandbox does not know. */
function withPlainPaths({ text, headers }: SourceFile): string {
  return text.replace(/["<]([^"<>\n]+)[">]/g, (written, name: string) =>
    headers.has(name) && /\.\.|\\/.test(name) ? `"${sandboxPath(headers.get(name)!)}"` : written,
  );
}
