import { accessSync, constants, existsSync, readFileSync, statSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { getSystemErrorMap } from "node:util";
import { InputError, LimitError } from "./errors.js";
import { formatBytes, MiB } from "./units.js";

const MAX_TEXT_BYTES = 4 * MiB;

/** `what` names the kind of file in messages, such as "chip file". */
export function readBytes(path: string, what: string, maxBytes: number): Uint8Array {
  try {
    const stats = statSync(path);
    if (stats.isDirectory()) throw new InputError(`${path} is a folder. Name the ${what} itself.`);
    if (stats.isCharacterDevice()) throw new InputError(`${path} is a device, not a ${what}.`);
    if (stats.size > maxBytes) {
      throw new LimitError(`${path} holds ${formatBytes(stats.size)}; a ${what} may hold ${formatBytes(maxBytes)}.`);
    }
    return readFileSync(path);
  } catch (error) {
    throw explained(error, `Cannot read the ${what} ${path}`);
  }
}

/** UTF-8, with or without a byte-order mark. Every line ends in `\n`. */
export function readText(path: string, what: string, maxBytes = MAX_TEXT_BYTES): string {
  const text = new TextDecoder().decode(readBytes(path, what, maxBytes));
  if (text.includes("\0")) {
    throw new InputError(`${path} is binary or UTF-16, but a ${what} is UTF-8 text. Save it as UTF-8.`);
  }
  return text.replace(/\r\n?/g, "\n");
}

/** Readers see the old contents or the new, never a part. */
export async function writeAtomically(path: string, contents: string | Uint8Array): Promise<void> {
  const { default: write } = await import("write-file-atomic");
  checkWritable(path);
  try {
    await write(path, typeof contents === "string" ? contents : Buffer.from(contents));
  } catch (error) {
    throw explained(error, `Cannot write ${path}`);
  }
}

/** Call it before a long job, so that a mistyped output path costs nothing. */
export function checkWritable(path: string): void {
  try {
    accessSync(dirname(path), constants.W_OK);
    if (existsSync(path) && !statSync(path).isFile()) {
      throw new InputError(`Cannot write ${path}: it is a folder or a device. Name a file.`);
    }
  } catch (error) {
    throw explained(error, `Cannot write ${path}`);
  }
}

/** Where a path that is written inside `file` points. */
export function besideFile(file: string, path: string): string {
  return isAbsolute(path) ? path : join(dirname(file), path);
}

function explained(error: unknown, attempt: string): unknown {
  const reason = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1];
  return reason ? new InputError(`${attempt}: ${reason}.`, { cause: error }) : error;
}
