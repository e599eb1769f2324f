import { InputError } from "../support/errors.js";
import { listed } from "../support/wording.js";
import { compileC, compileOpencl } from "./clang/compile-c.js";
import { describeErrors, sourceErrors, type SourceError } from "./clang/diagnostics.js";
import { sandboxOf } from "./clang/sandbox.js";
import type { Sources } from "./clang/sources.js";
import { compileCuda, requestedKernel } from "./cuda/compile-cuda.js";
import { IrModule } from "./ir/module.js";
import { entryPoints, lowerKernel } from "./lower/lower-kernel.js";
import type { Kernel } from "./program.js";
import type { KernelSource } from "./workload.js";

/** Why a kernel of the source is not available. */
export interface Refusal {
  readonly name: string;
  readonly errors: readonly SourceError[];
  readonly isLimit?: boolean;
  /** Absent headers that may be the cause. */
  readonly ignoredHeaders?: readonly string[];
}

/** A kernel, with the index of the source file that defines it. */
export interface Lowered extends Kernel {
  readonly file: number;
}

/** Compiles and lowers a source; given an `instance` such as `k<float, 32>`, only that template kernel. */
export function translate(source: KernelSource, sources: Sources, instance: string | undefined): (Lowered | Refusal)[] {
  const { language } = sources;
  const sandbox = sandboxOf(source, sources);
  const compile = { opencl: compileOpencl, c: compileC, cuda: compileCuda }[language];
  const translation = compile(sandbox, instance);
  const { ignoredHeaders = [] } = translation;
  if ("errors" in translation) {
    throw new InputError(describeErrors(source, sources, sourceErrors(sources, translation.errors), ignoredHeaders));
  }

  const module = new IrModule(translation.ir);
  const paths = [...sandbox.files.keys()];
  const requested = instance === undefined ? undefined : module.global(requestedKernel)?.initialiser;
  const entries = entryPoints(module, language, paths).filter(
    ({ symbol }) => requested?.kind !== "global" || symbol === requested.name,
  );
  const kernels = entries.map((entry) => ({
    ...withWarning(lowerKernel(module, entry, language), ignoredHeaders),
    file: entry.file,
  }));
  if (instance !== undefined) return kernels;

  const failed = (translation.failedKernels ?? []).map(({ name, errors }) => ({
    name,
    errors: sourceErrors(sources, errors),
    ignoredHeaders,
  }));
  const templates = new Map(translation.templates?.map(({ name, signature }) => [name, signature]));
  const needArguments = [...templates]
    .filter(([name]) => !kernels.some((kernel) => kernel.name.startsWith(`${name}<`)))
    .map(([name, signature]) => ({
      name,
      errors: [{ message: `${name} is a template. Fill in its arguments: --kernel '${signature}'.` }],
    }));
  return [...kernels, ...failed, ...needArguments];
}

function withWarning(kernel: Kernel | Refusal, ignoredHeaders: readonly string[]): Kernel | Refusal {
  if ("errors" in kernel || ignoredHeaders.length === 0) return kernel;
  const warning = `Compiled without ${listed(ignoredHeaders)}, not found. If the kernel takes macros from there, add -I FOLDER.`;
  return { ...kernel, warnings: [warning, ...(kernel.warnings ?? [])] };
}
