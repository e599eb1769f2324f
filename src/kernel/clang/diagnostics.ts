import { dirname, join, relative } from "node:path";
import { listed } from "../../support/wording.js";
import type { KernelSource, Sources } from "../source.js";
import type { Diagnostic } from "./clang.js";
import { lackedBy } from "./lacking.js";
import { sandboxPath } from "./sandbox.js";

/** An error whose place is an index into `Sources.files`, so that it can be cached without a path. */
export interface SourceError {
  readonly place?: { readonly file: number; readonly line: number; readonly column?: number };
  readonly message: string;
}

const mostErrorsShown = 5;

/** The errors that a vendor's compiler would not give, with the name that it knows. */
const absentBuiltins = [
  /(?:undeclared identifier|unknown type name) '((?:__[a-z]|(?:amd|intel|arm|sub_group|work_group)_|curand|tex[\dC]|surf[\dC])\w+)'/,
  /undeclared identifier '(cub|hipcub|rocprim|thrust|nvcuda|wmma)'/,
  /named '(\w+)' in (?:namespace )?'(?:std|cooperative_groups)\b/,
];

export function sourceErrors({ files }: Sources, errors: readonly Diagnostic[]): SourceError[] {
  const paths = files.map(({ path }) => sandboxPath(path));
  return errors.map((error) => {
    const place = [error, ...error.notes].find(({ file }) => paths.includes(file));
    return {
      ...(place && { place: { file: paths.indexOf(place.file), line: place.line, column: place.column } }),
      message: `error: ${error.message}`,
    };
  });
}

/** The errors at the user's paths, then the flags that may mend them. */
export function describeErrors(source: KernelSource, sources: Sources, errors: readonly SourceError[]): string {
  const distinct = [...new Map(errors.toReversed().map((error) => [error.message, error])).values()];
  distinct.sort((a, b) => errors.indexOf(a) - errors.indexOf(b));
  const lacks = lacksBehind(sources, distinct);
  // What follows from a lack, such as the uses of a type that was not declared, is no fault of the source.
  const shown =
    lacks.size === 0
      ? distinct
      : [...lacks].map(([name, { place }]) => ({ place, message: `error: the embedded compiler lacks ${name}` }));
  const lines = shown
    .slice(0, mostErrorsShown)
    .map(({ place, message }) => `${placeText(source, sources, place)}: ${message}`);
  if (shown.length > mostErrorsShown) lines.push(`... and ${shown.length - mostErrorsShown} more.`);

  const named = (pattern: RegExp): string[] => [
    ...new Set(distinct.flatMap(({ message }) => pattern.exec(message)?.[1] ?? [])),
  ];
  const headers = named(/'(.*)' file not found/);
  if (headers.length > 0) {
    lines.push(
      `Give the folder that holds ${listed(headers)} with -I FOLDER. If only the host's code needs it, an empty file will do.`,
    );
  }
  if (lacks.size > 0) {
    return [...lines, "Install the CUDA toolkit, with nvcc on PATH, and cotune can read this kernel."].join("\n");
  }
  const macros = named(/(?:undeclared identifier|unknown type name) '(_*[A-Z][A-Z\d_]*)'/);
  if (macros.length > 0) {
    lines.push(`If the build defines ${listed(macros)}, add ${macros.map((macro) => `-D ${macro}=VALUE`).join(" ")}.`);
  }
  const needsConstant = distinct.some(({ message }) => /constant expression|variable.length|variably/.test(message));
  if (needsConstant && sources.files.some(({ text }) => /\bwarpSize\b/.test(text))) {
    lines.push("In HIP, warpSize is the chip's. To use it as a constant, add -D __AMDGCN_WAVEFRONT_SIZE__=64, or 32.");
  }
  const lacking = absentBuiltins.flatMap(named);
  if (lacking.length > 0) {
    lines.push(`cotune has no model of ${listed(lacking)}. Write what the kernel needs of that in plain code.`);
  }
  return lines.join("\n");
}

/** What the CUDA toolkit has and the embedded compiler lacks, each with the first error that comes of it. */
export function lacksBehind(sources: Sources, errors: readonly SourceError[]): Map<string, SourceError> {
  const lacks = new Map<string, SourceError>();
  for (const error of sources.dialect === "cuda" ? errors : []) {
    const name = lackedBy(error.message, error.place && sources.files[error.place.file]!.path, sources);
    if (name !== undefined && !lacks.has(name)) lacks.set(name, error);
  }
  return lacks;
}

/** The path of one of the source files, in the form in which the user gave the main one. */
export function shownPath({ path }: KernelSource, { files }: Sources, file: number): string {
  return file === 0 ? path : join(dirname(path), relative(dirname(path), files[file]!.path));
}

function placeText(source: KernelSource, sources: Sources, place: SourceError["place"]): string {
  return [shownPath(source, sources, place?.file ?? 0), place?.line, place?.column].filter(Boolean).join(":");
}

/** Why a kernel of the source is not available. */
export interface Refusal {
  readonly name: string;
  readonly errors: readonly SourceError[];
  readonly isLimit?: boolean;
  /** The function with no body that it calls. */
  readonly lacks?: string;
}
