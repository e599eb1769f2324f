import { dirname } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Kernel } from "../program.js";
import type { Dialect, KernelSource, SourceFile, Sources } from "../source.js";
import type { Diagnostic } from "./clang.js";
import { preludeFiles } from "./dialects.js";

/** A source as clang sees it, in a file system of its own. */
export interface Sandbox {
  /** The main file's path as the user gave it, and then in the sandbox. */
  readonly name: string;
  readonly main: string;
  readonly linked: readonly string[];
  readonly dialect: Dialect;
  /** The user's files, in the order of `Sources.files`, and then the headers that stand in for the system's. */
  readonly files: ReadonlyMap<string, string>;
  /** The user's macros, and the folders of headers. */
  readonly flags: readonly string[];
}

/** A function that was left out because it does not compile. */
export interface Dropped {
  readonly name: string;
  readonly isKernel: boolean;
  readonly errors: readonly Diagnostic[];
}

export interface Template {
  readonly name: string;
  readonly signature: string;
  /** How the host code spells the instances that only its own types or variables decide. */
  readonly unresolved: readonly string[];
}

export interface Compiled {
  readonly ir: string;
  /** Those with which the source's macros were expanded. */
  readonly flags: readonly string[];
  readonly dropped?: readonly Dropped[];
  /** The kernels that are templates. */
  readonly templates?: readonly Template[];
  /** The width of a warp, where the source's language or its macros fix it. */
  readonly warpSize?: number | undefined;
}

/** The IR of a source, or else its errors. */
export type Translation = Compiled | { readonly errors: readonly Diagnostic[] };

/** The system's headers that count as empty. The others come with clang, or are not part of the language. */
const emptied: Record<Kernel["language"], RegExp> = {
  opencl: /^$/,
  cuda: /^(?!(?:float|limits|std(?:def|int|arg|bool))\.h$)/,
  c: /^(?:omp|signal|setjmp|sys\/(?:resource|mman|times))\.h$/,
};
export const hipRuntime = "/system/hip/hip_runtime.h";

export function sandboxOf(source: KernelSource, sources: Sources): Sandbox {
  const { language, dialect, files, linkedCount, systemHeaders } = sources;
  const [main, ...linked] = files.slice(0, 1 + linkedCount).map(({ path }) => sandboxPath(path));
  const standIns = systemHeaders.filter((name) => emptied[language].test(name)).map((name) => `/system/${name}`);
  return {
    name: source.path,
    main: main!,
    linked,
    dialect,
    files: new Map([
      ...files.map((file) => [sandboxPath(file.path), withPlainPaths(file)] as const),
      ...standIns.map((path) => [path, path === hipRuntime ? '#include "/cuda/hip-macros.h"' : ""] as const),
      ...preludeFiles(dialect),
    ]),
    flags: [
      ...(source.fastMath ? [language === "cuda" ? "-D__USE_FAST_MATH__=1" : "-D__FAST_RELAXED_MATH__=1"] : []),
      ...source.defines.flatMap((define) => ["-D", define]),
      ...[...source.includeFolders.map(sandboxPath), "/system"].flatMap((folder) => ["-I", folder]),
      ...["-idirafter", sandboxPath(dirname(source.path))],
    ],
  };
}

export function sandboxPath(path: string): string {
  return `/disk${decodeURIComponent(pathToFileURL(path).pathname).replace(/\/$/, "")}`;
}

/** The path on disk that a path in the sandbox stands for, if any. */
export function diskPath(path: string): string | undefined {
  if (!path.startsWith("/disk/") || path.includes("\\")) return undefined;
  return fileURLToPath(`file://${path.slice("/disk".length).replace(/[%?#]/g, encodeURIComponent)}`);
}

/** Gives each header one spelling, with no `..`, and no backslash, which the sandbox does not know. */
function withPlainPaths({ text, headers }: SourceFile): string {
  return text.replace(/["<][^"<>\n]+[">]/g, (written) =>
    headers.has(written) && /\.\.|\\/.test(written) ? `"${sandboxPath(headers.get(written)!)}"` : written,
  );
}
