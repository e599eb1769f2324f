import { posix } from "node:path";
import { pathToFileURL } from "node:url";
import type { KernelSource } from "../workload.js";
import type { Diagnostic } from "./clang.js";
import { includeFolders, type SourceFile, type Sources } from "./sources.js";

/** A source as clang sees it, in a file system of its own. */
export interface Sandbox {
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

const absentFolder = "/absent";

export function sandboxOf(source: KernelSource, { files, absentHeaders }: Sources): Sandbox {
  return {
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
  const paths = [".keep", ...leaves].map((name) => posix.join(absentFolder, name.replaceAll("../", "")));
  return { flags: ["-I", absentFolder], files: paths.map((path) => [path, ""]) };
}

/** The names of the empty headers that a preprocessed source has included. */
export function emptyHeadersIn(preprocessed: string): string[] {
  return [...new Set([...preprocessed.matchAll(/^# 1 "\/absent\/(.*)" 1/gm)].map(([, name]) => name!))];
}

/** The sandbox reads `..` as `.`, and knows no backslash. */
function withPlainPaths({ text, headers }: SourceFile): string {
  return text.replace(/["<]([^"<>\n]+)[">]/g, (written, name: string) =>
    headers.has(name) && /\.\.|\\/.test(name) ? `"${sandboxPath(headers.get(name)!)}"` : written,
  );
}
