import { runClang } from "./clang.js";
import { readingFlags } from "./dialects.js";
import type { Sandbox, Translation } from "./sandbox.js";

/** Against the headers of the C library that clang brings. Every function is kept, static or not. */
export function compileC(sandbox: Sandbox): Translation {
  return compileCWith(sandbox, ["-emit-llvm"]);
}

/** `action` says what clang is to make of the source. */
export function compileCWith(sandbox: Sandbox, action: readonly string[]): Translation {
  const [flags] = readingFlags.c;
  const keep = '#pragma clang attribute push(__attribute__((annotate("kept"))), apply_to = function)';
  const wrapper = `${keep}\n#include "${sandbox.main}"\n#pragma clang attribute pop\n`;
  const files = new Map([...sandbox.files, ["/main.c", wrapper]]);
  const { output, errors } = runClang(sandbox.name, [...flags, ...action, ...sandbox.flags, "/main.c"], files);
  return output === undefined ? { errors } : { ir: output, flags };
}
