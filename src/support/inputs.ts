// The files that this process has read, so that no output replaces one.
import { realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { InputError } from "./errors.js";

export interface Output {
  readonly path: string;
  /** Such as "--out". */
  readonly option?: string;
  /** The kind of input that this output renews by design, as training does a "model file". */
  readonly renews?: string;
}

/** The kind of each, by its absolute path. Identities are taken when they are compared, since inodes are reused. */
const inputs = new Map<string, string>();
const reserved: Output[] = [];

/** Equal for two names of one file, through any link, whether or not the file exists yet. */
function identity(path: string): string {
  try {
    const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
    return stats ? `${stats.dev}:${stats.ino}` : join(realpathSync(dirname(path)), basename(path));
  } catch {
    // What cannot be reached is reported by whoever opens it.
    return resolve(path);
  }
}

function checkApart({ path, option = "The output", renews }: Output, input: string, what: string): void {
  if (what === renews || identity(path) !== identity(input)) return;
  const named = resolve(path) === input ? `the ${what} ${path}` : `${path}, which is the ${what} ${input}`;
  throw new InputError(`${option} would overwrite ${named}. Give it another name.`);
}

/** Records a file that is read, or that the user named as an input. */
export function noteInput(path: string, what: string): void {
  // Recorded first, so that the write is still refused if a caller takes this error for an unreadable file.
  inputs.set(resolve(path), what);
  for (const output of reserved) checkApart(output, resolve(path), what);
}

export function checkNoInput(output: Output): void {
  for (const [input, what] of inputs) checkApart(output, input, what);
}

/** Announces an output for the rest of the process, so that a clash shows as soon as the input is met. */
export function reserveOutput(output: Output): void {
  checkNoInput(output);
  const other = reserved.find(({ path }) => identity(path) === identity(output.path));
  if (other) {
    throw new InputError(
      `${output.option} would overwrite ${other.path}, which ${other.option} writes. Name two files.`,
    );
  }
  reserved.push(output);
}
