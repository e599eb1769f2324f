import { dirname, join, relative, resolve } from "node:path";
import { InputError } from "../../support/errors.js";
import type { KernelSource } from "../workload.js";
import { diskPath, type Diagnostic } from "./clang.js";

const mostErrorsShown = 5;

/** Clang's own messages, at the user's paths, then the flags that may mend them. */
export function compileError(source: KernelSource, errors: readonly Diagnostic[]): InputError {
  const distinct = errors.filter(
    (error, index) => errors.findIndex(({ message }) => message === error.message) === index,
  );
  const lines = distinct.slice(0, mostErrorsShown).map((error) => `${placeOf(source, error)}: error: ${error.message}`);
  if (distinct.length > mostErrorsShown) lines.push(`... and ${distinct.length - mostErrorsShown} more.`);
  return new InputError([...lines, ...remedies(distinct)].join("\n"));
}

function placeOf(source: KernelSource, error: Diagnostic): string {
  const place = [error, ...error.notes].find(({ file }) => diskPath(file) !== undefined);
  if (!place) return source.path;
  const path = diskPath(place.file)!;
  const shown =
    path === resolve(source.path) ? source.path : join(dirname(source.path), relative(dirname(source.path), path));
  return `${shown}:${place.line}:${place.column}`;
}

function remedies(errors: readonly Diagnostic[]): string[] {
  const named = (pattern: RegExp): string[] => [
    ...new Set(errors.flatMap(({ message }) => pattern.exec(message)?.[1] ?? [])),
  ];
  const macros = named(/(?:undeclared identifier|unknown type name) '(_*[A-Z][A-Z\d_]*)'/);
  const flags = macros.map((macro) => `-D ${macro}=VALUE`).join(" ");
  return [
    ...named(/^'(.*)' file not found/).map((header) => `Give the folder that holds ${header} with -I FOLDER.`),
    ...(macros.length > 0
      ? [`If the host program defines ${macros.join(", ")} when it builds the kernel, add ${flags}.`]
      : []),
  ];
}
