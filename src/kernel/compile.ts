import { InputError, LimitError } from "../support/errors.js";
import { gatherSources, languageOf } from "./clang/sources.js";
import { cached } from "./compile-cache.js";
import type { Refusal } from "./lower/lower-kernel.js";
import type { Kernel } from "./program.js";
import type { KernelSource } from "./workload.js";

/** Part of every cache key. Raise it with any change to clang, its flags, the preludes or the lowering. */
const frontEndVersion = 1;

/** The kernel called `name`, which may be left out when the source has only one. */
export async function compileKernel(source: KernelSource, name?: string): Promise<Kernel> {
  const kernels = await translate(source);
  const matches = name === undefined ? kernels : kernels.filter((kernel) => kernel.name === name);
  if (matches.length === 1) return accepted(source, matches[0]!);
  if (kernels.length === 0) throw new InputError(`${source.path} has no kernel.`);
  const problem = name === undefined ? "has several kernels" : `has no kernel called ${name}`;
  throw new InputError(
    `${source.path} ${problem}. Choose one with --kernel: ${kernels.map((kernel) => kernel.name).join(", ")}.`,
  );
}

/** Every kernel of the source; for C, every function. */
export async function compileKernels(source: KernelSource): Promise<Kernel[]> {
  return (await translate(source)).map((kernel) => accepted(source, kernel));
}

function accepted(source: KernelSource, kernel: Kernel | Refusal): Kernel {
  if (!("reason" in kernel)) return kernel;
  throw new (kernel.isLimit ? LimitError : InputError)(`${source.path}:${kernel.line}: ${kernel.reason}`);
}

async function translate(source: KernelSource): Promise<(Kernel | Refusal)[]> {
  const language = languageOf(source);
  const files = gatherSources(source);
  // No path is in the key, so that a cache can move between machines.
  const key = [frontEndVersion, language, source.defines, files.map(({ includedAs, text }) => [includedAs, text])];
  return cached(key, async () => {
    const [{ compileToIr }, { IrModule }, { entryPoints, lowerKernel }] = await Promise.all([
      import("./clang/to-ir.js"),
      import("./ir/module.js"),
      import("./lower/lower-kernel.js"),
    ]);
    const module = new IrModule(await compileToIr(source, files));
    return entryPoints(module, language).map((entry) => lowerKernel(module, entry, language));
  });
}
