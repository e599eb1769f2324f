import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { InputError } from "../support/errors.js";
import { readText } from "../support/files.js";

/** What a compiler's command line says that bears on a kernel. */
export interface CompilerFlags {
  readonly defines: readonly string[];
  /** Absolute, in the order in which they are searched. */
  readonly includeFolders: readonly string[];
  readonly fastMath: boolean;
}

/** The options that take a value, as GCC, clang and nvcc spell them. Those `skipped` have one that looks like an option. */
const options = {
  define: /^(?:-D|--define-macro(?:=|$))/,
  undefine: /^(?:-U|--undefine-macro(?:=|$))/,
  include: /^(?:-I=?|-iquote|--include-(?:path|directory)(?:=|$))/,
  system: /^(?:-isystem=?|-idirafter|--system-include(?:=|$))/,
  file: /^(?:@|(?:--options-file|-optf)(?:=|$))/,
  skipped: /^(?:-X(?:compiler|linker|ptxas|nvlink|arch_host)|--(?:compiler|linker|ptxas|nvlink)-options)$/,
};
type Option = keyof typeof options | "fastMath";

const fastMathFlag = /^(?:--?use_fast_math|-cl-fast-relaxed-math)$/;
const mostNestedFiles = 8;

/** Splits a command as a shell does, but expands nothing. On Windows a backslash escapes only a quotation mark. */
export function splitCommand(command: string): string[] {
  const escape = process.platform === "win32" ? String.raw`\\(")` : String.raw`\\([^])`;
  const piece = String.raw`${escape}|"((?:${escape}|[^"])*)"|'([^']*)'`;
  const unquoted = (_: string, escaped?: string, double?: string, __?: string, single?: string): string =>
    escaped ?? single ?? double!.replace(/\\(["\\$`])/g, "$1");
  const words = command.match(new RegExp(String.raw`(?:${piece}|\S)+`, "g")) ?? [];
  return words.map((word) => word.replace(new RegExp(piece, "g"), unquoted));
}

/** `words` are a command that runs in `directory`. */
export function compilerFlags(words: readonly string[], directory: string): CompilerFlags {
  const isNvcc = words.slice(0, 2).some((word) => /^nvcc(?:\.exe)?$/.test(basename(word)));
  const given = readOptions(words, directory, isNvcc, 0);
  const defines = new Map<string, string>();
  for (const [option, value] of given) {
    if (option === "define") defines.set(macroName(value), value);
    if (option === "undefine") defines.delete(value);
  }
  const folders = (["include", "system"] as const).flatMap((kind) =>
    given.filter(([option]) => option === kind).map(([, folder]) => resolve(directory, folder)),
  );
  return {
    defines: [...defines.values()],
    includeFolders: [...new Set(folders)].filter((folder) => !holdsSystemHeaders(folder)),
    fastMath: given.some(([option]) => option === "fastMath"),
  };
}

export function macroName(define: string): string {
  return define.split(/[=(]/)[0]!;
}

function readOptions(words: readonly string[], directory: string, isNvcc: boolean, depth: number): [Option, string][] {
  const found: [Option, string][] = [];
  for (let index = 0; index < words.length; index++) {
    const word = words[index]!;
    if (fastMathFlag.test(word)) found.push(["fastMath", ""]);
    const [option, pattern] = Object.entries(options).find(([, each]) => each.test(word)) ?? [];
    if (!pattern) continue;
    const value = word.replace(pattern, "") || (words[++index] ?? "");
    for (const item of (isNvcc ? listItems(value) : [value]).filter(Boolean)) {
      if (option !== "file") found.push([option as Option, item]);
      else found.push(...readResponseFile(resolve(directory, item), directory, isNvcc, depth + 1));
    }
  }
  return found;
}

function readResponseFile(path: string, directory: string, isNvcc: boolean, depth: number): [Option, string][] {
  if (depth > mostNestedFiles) throw new InputError(`The response file ${path} names itself.`);
  return readOptions(splitCommand(readText(path, "response file")), directory, isNvcc, depth);
}

/** nvcc takes a list wherever it takes a value. A comma is kept if it is escaped or in quotation marks. */
function listItems(value: string): string[] {
  return (value.match(/(?:\\,|"[^"]*"|[^,])+/g) ?? []).map((item) => item.replaceAll("\\,", ","));
}

/** The prelude stands in for these headers, and a toolkit's compiler finds its own. */
function holdsSystemHeaders(folder: string): boolean {
  const root = basename(folder) === "cccl" ? dirname(folder) : folder;
  return ["cuda_runtime_api.h", "hip/hip_runtime_api.h", "stdio.h"].some((name) => existsSync(join(root, name)));
}
