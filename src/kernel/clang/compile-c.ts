import { runClang, type Compilation, type Diagnostic } from "./clang.js";
import { emptyHeaders, type Sandbox, type Translation } from "./sandbox.js";

const openclFlags = [
  ["-triple", "spir64", "-x", "cl", "-emit-llvm", "-fgnu89-inline"],
  ["-finclude-default-header", "-fdeclare-opencl-builtins", "-cl-kernel-arg-info"],
].flat();
const cFlags = [
  ["-triple", "wasm64-wasip1", "-x", "c", "-fgnu89-inline", "-std=gnu17", "-D_GNU_SOURCE"],
  ["-internal-isystem", "/usr/include/wasm32-wasip1"],
].flat();

/** As OpenCL C 1.2, which is every driver's default; failing that, as 3.0 with all its optional features. */
export function compileOpencl({ name, main, files, flags }: Sandbox): Translation {
  const compile = (...options: string[]): Compilation =>
    runClang(name, [...openclFlags, ...options, ...flags, main], files);
  const older = compile("-cl-std=CL1.2");
  if (older.output !== undefined) return translation(older);
  const newer = compile("-cl-std=CL3.0", ...mixedOperandFlags(older.errors));
  return translation(newer.errors.length < older.errors.length ? newer : older);
}

/** Vendors' compilers take `min(int, uint)` or `pow(float, double)` at the operands' common type, where clang refuses. */
function mixedOperandFlags(errors: readonly Diagnostic[]): string[] {
  const names = errors.flatMap(
    ({ message }) => /^call to '(f?min|f?max|pow|fmod|atan2)' is ambiguous/.exec(message)?.[1] ?? [],
  );
  const common = "(__typeof__((x) + (y)))";
  return [...new Set(names)].map((name) => `-D${name}(x,y)=${name}(${common}(x), ${common}(y))`);
}

/** Against the headers of the C library that clang brings. Every function is kept, static or not. */
export function compileC(sandbox: Sandbox): Translation {
  return compileCWith(sandbox, ["-emit-llvm"]);
}

/** `action` says what clang is to make of the source. */
export function compileCWith(sandbox: Sandbox, action: readonly string[]): Translation {
  const absent = emptyHeaders(sandbox, /^(?!(?:omp|signal|setjmp|sys\/(?:resource|mman|times))\.h$)/);
  const keep = '#pragma clang attribute push(__attribute__((annotate("kept"))), apply_to = function)';
  const wrapper = `${keep}\n#include "${sandbox.main}"\n#pragma clang attribute pop\n`;
  const files = new Map([...absent.files, ...sandbox.files, ["/main.c", wrapper]]);
  return translation(
    runClang(sandbox.name, [...cFlags, ...action, ...sandbox.flags, ...absent.flags, "/main.c"], files),
  );
}

function translation({ output, errors }: Compilation): Translation {
  return output === undefined ? { errors } : { ir: output };
}
