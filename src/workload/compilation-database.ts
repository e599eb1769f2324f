// Clang's JSON compilation database, which CMake, Meson and Bear write.
import { realpathSync } from "node:fs";
import { basename, dirname, extname, join, relative, resolve } from "node:path";
import { z } from "zod";
import { isFile } from "../kernel/clang/includes.js";
import type { KernelSource } from "../kernel/source.js";
import { InputError } from "../support/errors.js";
import { readText } from "../support/files.js";
import { type CompilerFlags, compilerFlags, macroName, splitCommand } from "./compiler-flags.js";

const mostDatabaseBytes = 256 * 2 ** 20;
const remedy = "Have the build write it again, or remove it and give -I and -D yourself.";
const header = /\.(?:cuh|h|hh|hpp|hxx|inc|inl)$/i;

interface Entry {
  /** Both absolute. */
  readonly directory: string;
  readonly file: string;
  readonly command: string | readonly string[];
}

/** The source with the macros and folders that its project builds it with. Those that it has already come first. */
export function withBuildFlags(source: KernelSource): KernelSource {
  const path = resolve(source.path);
  const database = databaseAbove(dirname(path));
  const entry = database === undefined ? undefined : entryFor(path, readEntries(database));
  if (database === undefined || entry === undefined) return source;

  const flags = flagsOf(entry, database);
  const given = new Set(source.defines.map(macroName));
  const defines = flags.defines.filter((define) => !given.has(macroName(define)));
  const taken = [
    ...defines.map((define) => `-D ${define}`),
    ...flags.includeFolders.map((folder) => `-I ${shown(folder)}`),
    ...(flags.fastMath ? ["--use_fast_math"] : []),
  ];
  if (taken.length === 0) return source;
  return {
    ...source,
    assumptions: [`The command for ${basename(entry.file)} in ${shown(database)} gives ${taken.join(" ")}.`],
    defines: [...defines, ...source.defines],
    includeFolders: [...source.includeFolders, ...flags.includeFolders],
    ...(flags.fastMath && { fastMath: true }),
  };
}

/** Where clangd looks. */
function databaseAbove(folder: string): string | undefined {
  const found = [folder, join(folder, "build")].map((each) => join(each, "compile_commands.json")).find(isFile);
  return found ?? (dirname(folder) === folder ? undefined : databaseAbove(dirname(folder)));
}

function readEntries(database: string): Entry[] {
  const place = { directory: z.string(), file: z.string() };
  const schema = z.array(
    z.union([z.object({ ...place, arguments: z.array(z.string()) }), z.object({ ...place, command: z.string() })]),
  );
  const { data, error } = schema.safeParse(readJson(database));
  if (error) {
    const [index] = error.issues[0]!.path;
    const problem =
      typeof index === "number"
        ? `entry ${index + 1} needs "directory", "file", and "arguments" or "command"`
        : "this is not a list of commands";
    throw new InputError(`${shown(database)}: ${problem}. ${remedy}`);
  }
  return data.map((entry) => {
    const directory = resolve(dirname(database), entry.directory);
    const command = "arguments" in entry ? entry.arguments : entry.command;
    return { directory, file: resolve(directory, entry.file), command };
  });
}

function readJson(database: string): unknown {
  const text = readText(database, "compilation database", mostDatabaseBytes);
  try {
    return JSON.parse(text);
  } catch (error) {
    const { message } = error as SyntaxError;
    const offset = message.includes("end of JSON") ? text.trimEnd().length : /position (\d+)/.exec(message)?.[1];
    const line = offset === undefined ? "" : `:${text.slice(0, Number(offset)).split("\n").length}`;
    throw new InputError(`${shown(database)}${line}: this is not valid JSON. ${remedy}`);
  }
}

/** A header takes the command of a source beside it: best a CUDA or HIP file, and then one of the same name. */
function entryFor(path: string, entries: readonly Entry[]): Entry | undefined {
  const folder = realFolder(path);
  const isBeside = ({ file }: Entry): boolean => realFolder(file) === folder;
  const own = entries.filter(({ file }) => basename(file) === basename(path)).find(isBeside);
  if (own || !header.test(path)) return own;
  const stem = (file: string): string => basename(file, extname(file));
  const fitness = ({ file }: Entry): number =>
    2 * Number(/\.(?:cu|hip)$/.test(file)) + Number(stem(file) === stem(path));
  return entries.toSorted((a, b) => fitness(b) - fitness(a)).find(isBeside);
}

/** The build may have reached the folder through a link. */
function realFolder(file: string): string {
  try {
    return realpathSync.native(dirname(file));
  } catch {
    return dirname(file);
  }
}

function flagsOf({ command, directory, file }: Entry, database: string): CompilerFlags {
  try {
    return compilerFlags(typeof command === "string" ? splitCommand(command) : command, directory);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`${shown(database)}, in the command for ${basename(file)}: ${error.message} ${remedy}`);
  }
}

/** From the current folder, unless that is longer. */
function shown(path: string): string {
  const near = relative(".", path) || ".";
  return near.length < path.length ? near : path;
}
