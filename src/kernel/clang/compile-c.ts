import { runClang, type Compilation } from "./clang.js";
import { emptyHeaders, type Sandbox, type Translation } from "./sandbox.js";

const spirFlags = ["-triple", "spir64", "-fgnu89-inline", "-emit-llvm"];
const openclFlags = ["-x", "cl", "-finclude-default-header", "-fdeclare-opencl-builtins", "-cl-kernel-arg-info"];
const cFlags = ["-x", "c", "-std=gnu17", "-D_GNU_SOURCE", "-internal-isystem", "/usr/include/wasm32-wasip1"];

/** As OpenCL C 1.2, which is every driver's default; failing that, as 3.0 with all its optional features. */
export async function compileOpencl({ main, files, flags }: Sandbox): Promise<Translation> {
  const compile = (version: string): Promise<Compilation> =>
    runClang([...spirFlags, ...openclFlags, `-cl-std=CL${version}`, ...flags, main], files);
  const older = await compile("1.2");
  if (older.output !== undefined) return translation(older);
  const newer = await compile("3.0");
  return translation(newer.errors.length < older.errors.length ? newer : older);
}

/** Against the headers of the C library that clang brings. Every function is kept, static or not. */
export async function compileC(sandbox: Sandbox): Promise<Translation> {
  const absent = emptyHeaders(sandbox, /^(?!(?:omp|signal|setjmp|sys\/(?:resource|mman|times))\.h$)/);
  const keep = "#pragma clang attribute push(__attribute__((used)), apply_to = function)";
  const wrapper = `${keep}\n#include "${sandbox.main}"\n#pragma clang attribute pop\n`;
  const files = new Map([...absent.files, ...sandbox.files, ["/main.c", wrapper]]);
  return translation(await runClang([...spirFlags, ...cFlags, ...sandbox.flags, ...absent.flags, "/main.c"], files));
}

function translation({ output, errors }: Compilation): Translation {
  return output === undefined ? { errors } : { ir: output };
}
