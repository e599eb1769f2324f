import { sourceName } from "../ir/mangling.js";
import type { Diagnostic } from "./clang.js";
import type { Dropped, Sandbox, Translation } from "./sandbox.js";
import type { Files } from "./wasi.js";

/** One file to compile, with the flags and files that say what clang is to make of it. */
export interface Unit {
  readonly path: string;
  /** 0 for the main file. */
  readonly index: number;
  readonly flags: readonly string[];
  readonly files: Files;
}

/** Compiles each linked file by itself, and then the main file, to which clang joins them before it optimises. */
export function compileAndLink(sandbox: Sandbox, compile: (unit: Unit) => Translation): Translation {
  const bitcode = new Map<string, Uint8Array>();
  const dropped: Dropped[] = [];
  for (const [at, path] of sandbox.linked.entries()) {
    const linked = compile({ path, index: at + 1, flags: ["-emit-llvm-bc"], files: new Map() });
    if ("errors" in linked) return linked;
    bitcode.set(`/linked/${at}.bc`, Buffer.from(linked.ir, "latin1"));
    dropped.push(...(linked.dropped ?? []).filter(({ isKernel }) => !isKernel));
  }
  const flags = ["-emit-llvm", ...[...bitcode.keys()].flatMap((path) => ["-mlink-bitcode-file", path])];
  const main = compile({ path: sandbox.main, index: 0, flags, files: bitcode });
  if ("errors" in main) return { errors: main.errors.map(inPlainWords) };
  return dropped.length === 0 ? main : { ...main, dropped: [...(main.dropped ?? []), ...dropped] };
}

function inPlainWords(error: Diagnostic): Diagnostic {
  const symbol = /Linking globals named '(.*)': symbol multiply defined/.exec(error.message)?.[1];
  if (symbol === undefined) return error;
  return {
    ...error,
    message: `${sourceName(symbol)} is defined in more than one file. Make it static, or leave out a --source.`,
  };
}
