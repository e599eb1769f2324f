// Calls into a driver's library, through koffi.
import { createRequire } from "node:module";
import type * as Koffi from "koffi";
import { InputError } from "../support/errors.js";
import { MiB } from "../support/units.js";
import type { Handle } from "./driver.js";

type Native = (...args: unknown[]) => unknown;

/** Gives the function with this C prototype. */
export type Library = (prototype: string) => Native;

/** Compilers recurse deeply, and count on the stack that a program usually has. */
const STACK_BYTES = 8 * MiB;

let loaded: typeof Koffi | undefined;

function koffi(): typeof Koffi {
  if (loaded) return loaded;
  try {
    loaded = createRequire(import.meta.url)("koffi") as typeof Koffi;
  } catch {
    throw new InputError(
      `This needs the koffi package to reach the drivers, and its binary for ${process.platform}-${process.arch} does not load. ` +
        "Install cotune again on this machine, with its optional dependencies (npm install --include=optional).",
    );
  }
  loaded.config({ sync_stack_size: STACK_BYTES });
  return loaded;
}

/**
 * The library that the environment variable names, or else the first of the usual ones that loads. It must have the
 * function `sign`.
 */
export function openLibrary(
  what: string,
  variable: string,
  usual: readonly string[],
  sign: string,
): Library | undefined {
  const named = process.env[variable];
  const { load } = koffi();
  for (const path of named ? [named] : usual) {
    try {
      const opened = load(path);
      opened.func(`int ${sign}()`);
      const natives = new Map<string, Native>();
      return (prototype) => natives.get(prototype) ?? natives.set(prototype, opened.func(prototype)).get(prototype)!;
    } catch (error) {
      if (!named) continue;
      throw new InputError(
        `${variable} names ${named}, which does not load as ${what}: ${(error as Error).message}. Correct it, or unset it.`,
      );
    }
  }
  return undefined;
}

/** Memory that the driver owns, as bytes. */
export function viewOf(address: Handle, bytes: number): Uint8Array {
  return new Uint8Array(koffi().view(address, bytes));
}

/** It holds for as long as the array is kept. */
export function addressOf(array: Uint8Array): Handle {
  return koffi().address(array);
}

/** A C string. */
export function textOf(bytes: Buffer): string {
  return bytes.toString().split("\0")[0]!;
}
