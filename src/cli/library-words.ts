// Messages are written for the command line. A caller of the library has options instead of flags.
import { InputError } from "../support/errors.js";

const RENAMED: Partial<Record<string, string>> = {
  "--arg": "args",
  "--buffer": "buffers",
  "-D": "defines",
  "-I": "includes",
  "--source": "sources",
  "--cpu": "cpuThreads",
  "--gpu": "gpuLevel",
  "--timing": "timings",
};

/** A quotation and a command to run stay as they are. A flag's value may follow it. */
const FLAG = /"[^"\n]*"|`[^`\n]*`|(?<![\w-])(--[a-z][a-z-]*|-[DI])(?![\w-])( (?=[\w.[\]']+=))?/g;

export function withOptionNames(message: string): string {
  return message.replace(FLAG, (text, flag: string | undefined, beforeValue = "") => {
    if (flag === undefined) return text;
    const name = RENAMED[flag] ?? flag.slice(2).replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
    return name + (beforeValue && (name === "args" || name === "buffers") ? "." : beforeValue);
  });
}

function reworded(error: unknown): never {
  if (error instanceof InputError) {
    const message = withOptionNames(error.message);
    [error.stack, error.message] = [error.stack?.replace(error.message, () => message), message];
  }
  throw error;
}

/** Runs a call, and makes any refusal name options. */
export function inLibraryWords<Result>(call: () => Result): Result {
  try {
    const result = call();
    return result instanceof Promise ? (result.catch(reworded) as Result) : result;
  } catch (error) {
    return reworded(error);
  }
}
