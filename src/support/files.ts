import { accessSync, constants, existsSync, readFileSync, statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, isAbsolute, join } from "node:path";
import { getSystemErrorMap } from "node:util";
import { InputError, LimitError } from "./errors.js";
import { checkNoInput, noteInput } from "./inputs.js";
import { formatBytes, MiB } from "./units.js";
import { withArticle } from "./wording.js";

const MAX_TEXT_BYTES = 4 * MiB;

/** `what` names the kind of file in messages, such as "chip file". */
export function readBytes(path: string, what: string, maxBytes: number): Uint8Array {
  noteInput(path, what);
  try {
    const stats = statSync(path);
    if (stats.isDirectory()) throw new InputError(`${path} is a folder. Name the ${what} itself.`);
    if (stats.isCharacterDevice()) throw new InputError(`${path} is a device, not ${withArticle(what)}.`);
    if (stats.size > maxBytes) {
      throw new LimitError(
        `${path} holds ${formatBytes(stats.size)}; ${withArticle(what)} may hold ${formatBytes(maxBytes)}.`,
      );
    }
    return readFileSync(path);
  } catch (error) {
    throw explained(error, `Cannot read the ${what} ${path}`);
  }
}

/** UTF-8, with or without a byte-order mark. Every line ends in `\n`. */
export function readText(path: string, what: string, maxBytes = MAX_TEXT_BYTES): string {
  return decodeText(readBytes(path, what, maxBytes), path, what);
}

export function decodeText(bytes: Uint8Array, path: string, what: string): string {
  const text = new TextDecoder().decode(bytes);
  if (text.includes("\0")) {
    throw new InputError(`${path} is binary or UTF-16, but ${withArticle(what)} is UTF-8 text. Save it as UTF-8.`);
  }
  return text.replace(/\r\n?/g, "\n");
}

/**
 * Readers see the old contents or the new, never a part. A file that was read is not replaced, unless it was read as
 * the kind that this write `renews`.
 */
export async function writeAtomically(path: string, contents: string | Uint8Array, renews?: string): Promise<void> {
  checkWritable(path, renews);
  await replaceFile(path, contents);
}

/** The same for a file of cotune's own, which cannot be a user's input. */
export async function replaceFile(path: string, contents: string | Uint8Array): Promise<void> {
  const { default: write } = await import("write-file-atomic");
  try {
    // The library makes one write and ignores how much of it a filling disk took. writeFile goes on until it fails.
    await write(path, "", { tmpfileCreated: (temporary) => writeFile(temporary, contents) });
  } catch (error) {
    throw explained(error, `Cannot write ${path}`);
  }
}

/** Call it before a long job, so that a mistyped output path costs nothing. */
export function checkWritable(path: string, renews?: string): void {
  if (path === "") throw new InputError("The name of the output is empty. Name a file.");
  checkNoInput({ path, renews });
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

/** An error of the operating system as an InputError, and any other as it is. */
export function explained(error: unknown, attempt: string): unknown {
  const reason = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1];
  return reason ? new InputError(`${attempt}: ${reason}.`, { code: "FILE", cause: error }) : error;
}
