import { type Compilation, type Diagnostic, runClang } from "./clang.js";
import { readingFlags } from "./dialects.js";
import { Failures, mostRounds } from "./failures.js";
import { compileAndLink, type Unit } from "./link.js";
import { PreprocessedCode } from "./preprocessed-code.js";
import type { Sandbox, Translation } from "./sandbox.js";

/**
 * As OpenCL C 1.2, which is every driver's default; failing that, as 3.0 with all its optional features; and failing
 * that, without the declarations that do not compile, so that only the kernels that need one fail.
 */
export function compileOpencl(sandbox: Sandbox): Translation {
  return compileAndLink(sandbox, (unit) => {
    const files = new Map([...sandbox.files, ...unit.files]);
    // An inline function that is not inlined needs a body, which one file may give.
    const action = [...unit.flags, ...(unit.index === 0 && sandbox.dialect === "opencl" ? ["-fgnu89-inline"] : [])];
    const compile = (flags: string[]): Compilation & { flags: string[] } => ({
      ...runClang(sandbox.name, [...flags, ...action, ...sandbox.flags, unit.path], files),
      flags,
    });
    const [first, second] = readingFlags[sandbox.dialect];
    let best = compile(first);
    if (best.output === undefined && second) {
      const newer = compile([...withIntelFunctions(second, best.errors), ...mixedOperandFlags(best.errors)]);
      if (newer.errors.length < best.errors.length) best = newer;
    }
    if (best.output !== undefined) return { ir: best.output, flags: best.flags };
    return withoutBroken(sandbox, { ...unit, flags: action }, best.flags) ?? { errors: best.errors };
  });
}

/** Clang's table of built-ins lacks Intel's. Without the table it reads its whole header, which is slower and has them. */
function withIntelFunctions(flags: readonly string[], errors: readonly Diagnostic[]): readonly string[] {
  const areNeeded = errors.some(({ message }) => /undeclared identifier 'intel_/.test(message));
  return areNeeded ? flags.filter((flag) => flag !== "-fdeclare-opencl-builtins") : flags;
}

/** Vendors' compilers take `min(int, uint)` or `pow(float, double)` at the operands' common type, where clang refuses. */
function mixedOperandFlags(errors: readonly Diagnostic[]): string[] {
  const names = errors.flatMap(
    ({ message }) => /^call to '(f?min|f?max|pow|fmod|atan2)' is ambiguous/.exec(message)?.[1] ?? [],
  );
  const common = "(__typeof__((x) + (y)))";
  return [...new Set(names)].map((name) => `-D${name}(x,y)=${name}(${common}(x), ${common}(y))`);
}

/** Nothing if the errors cannot be laid to single declarations. */
function withoutBroken(sandbox: Sandbox, unit: Unit, flags: readonly string[]): Translation | undefined {
  const preprocessed = runClang(sandbox.name, [...flags, "-E", ...sandbox.flags, unit.path], sandbox.files).output;
  if (preprocessed === undefined) return undefined;
  const code = new PreprocessedCode(preprocessed, sandbox.files);
  if (code.strayBracket) return undefined;
  // Clang reads its own header again.
  for (const each of code.declarations) if (!code.placeOf(each.start).file.startsWith("/disk/")) code.blank(each);
  const failures = new Failures(code);
  for (let round = 0; round < mostRounds; round++) {
    const files = new Map([...sandbox.files, ...unit.files, ["/kept.cl", Buffer.from(code.text, "latin1")]]);
    const { output, errors } = runClang(sandbox.name, [...flags, ...unit.flags, "/kept.cl"], files);
    if (output !== undefined) return { ir: output, flags, dropped: failures.functions() };
    if (!failures.drop(errors)) break;
  }
  return undefined;
}
