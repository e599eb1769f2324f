import type { KernelSource } from "../workload.js";
import { runClang, sandboxPath, type Compilation } from "./clang.js";
import { compileError } from "./diagnostics.js";
import { includeFolders, type SourceFile } from "./sources.js";

const openclFlags = [
  "-triple",
  "spir64",
  "-x",
  "cl",
  "-finclude-default-header",
  "-fdeclare-opencl-builtins",
  "-cl-kernel-arg-info",
  "-fgnu89-inline",
];

/** The optimised LLVM IR of a source, whose `files` are the main one and its headers. */
export async function compileToIr(source: KernelSource, files: readonly SourceFile[]): Promise<string> {
  const sandbox = new Map(files.map(({ path, text }) => [sandboxPath(path), text]));
  const flags = [
    ...source.defines.flatMap((define) => ["-D", define]),
    ...includeFolders(source).flatMap((folder) => ["-I", sandboxPath(folder)]),
    sandboxPath(files[0]!.path),
  ];
  const { ir, errors } = await compileOpencl(flags, sandbox);
  if (ir === undefined) throw compileError(source, errors);
  return ir;
}

/** As OpenCL C 1.2, which is every driver's default; failing that, as 3.0 with all its optional features. */
async function compileOpencl(flags: readonly string[], files: ReadonlyMap<string, string>): Promise<Compilation> {
  const older = await runClang([...openclFlags, "-cl-std=CL1.2", ...flags], files);
  if (older.ir !== undefined) return older;
  const newer = await runClang([...openclFlags, "-cl-std=CL3.0", ...flags], files);
  return newer.errors.length < older.errors.length ? newer : older;
}
