import { InputError } from "../support/errors.js";
import { listed } from "../support/wording.js";
import { compileC } from "./clang/compile-c.js";
import { compileOpencl } from "./clang/compile-opencl.js";
import { macroAssumptions } from "./clang/device-macros.js";
import { describeErrors, type Refusal, sourceErrors } from "./clang/diagnostics.js";
import { type Compiled, sandboxOf, type Template } from "./clang/sandbox.js";
import { compileCuda, requestedKernel } from "./cuda/compile-cuda.js";
import { IrModule } from "./ir/module.js";
import { entryPoints, lowerKernel } from "./lower/lower-kernel.js";
import type { Kernel } from "./program.js";
import type { KernelSource, Lowered, Sources } from "./source.js";
import { withArraysPromoted } from "./unrolling.js";

/** Compiles and lowers a source; given an `instance` such as `k<float, 32>`, only that template kernel. */
export function translate(source: KernelSource, sources: Sources, instance: string | undefined): (Lowered | Refusal)[] {
  const { language } = sources;
  const sandbox = sandboxOf(source, sources);
  const compile = { opencl: compileOpencl, c: compileC, cuda: compileCuda }[language];
  const compiled = compile(sandbox, instance);
  if ("errors" in compiled)
    throw new InputError(describeErrors(source, sources, sourceErrors(sources, compiled.errors)));

  const module = new IrModule(compiled.ir);
  const { dropped = [], templates = [], warpSize } = compiled;
  const requested = instance === undefined ? undefined : module.global(requestedKernel)?.initialiser;
  const entries = entryPoints(module, language, [...sandbox.files.keys()]).filter(({ symbol, file }) =>
    requested?.kind === "global" ? symbol === requested.name : file === 0 || file > sources.linkedCount,
  );
  const assumptions = macroAssumptions(source, sources, sandbox, compiled.flags);
  const warnings = language === "opencl" ? buildWarnings(compiled) : [];
  const promoted = withArraysPromoted(sandbox.name, compiled.ir, module);
  const kernels = entries.map((entry): Lowered | Refusal => {
    const lower = (from: IrModule): Kernel | Refusal =>
      lowerKernel(from, entry, { language, warpSize, fastMath: source.fastMath });
    const kernel = language === "c" ? lower(module) : promoted(lower);
    if (!("errors" in kernel)) return { ...withNotes(kernel, assumptions, warnings), file: entry.file };
    const broken = dropped.find(({ name }) => name === kernel.lacks);
    return broken ? { name: kernel.name, errors: sourceErrors(sources, broken.errors) } : kernel;
  });
  if (instance !== undefined) return kernels;

  const failed = dropped
    .filter(({ isKernel }) => isKernel)
    .map(({ name, errors }) => ({ name, errors: sourceErrors(sources, errors) }));
  const byName = new Map(templates.map((template) => [template.name, template]));
  return [...kernels, ...failed, ...[...byName.values()].flatMap((template) => needsArguments(template, kernels))];
}

function withNotes(kernel: Kernel, assumptions: readonly string[], warnings: readonly string[]): Kernel {
  return {
    ...kernel,
    ...(assumptions.length > 0 && { assumptions: [...assumptions, ...(kernel.assumptions ?? [])] }),
    ...(warnings.length > 0 && { warnings: [...warnings, ...(kernel.warnings ?? [])] }),
  };
}

/** A driver builds the whole of a program or none of it. */
function buildWarnings({ dropped }: Compiled): string[] {
  if (dropped === undefined) return [];
  const names = dropped.length > 0 ? listed(dropped.map(({ name }) => name)) : "a declaration";
  return [`The source has errors in ${names}, which this kernel does not use. A driver will refuse the whole source.`];
}

/** The bare name of a template stands for its instances only when all that the file uses are known. */
function needsArguments({ name, signature, unresolved }: Template, kernels: readonly { name: string }[]): Refusal[] {
  const known = kernels.map((kernel) => kernel.name).filter((each) => each.startsWith(`${name}<`));
  if (known.length > 0 && unresolved.length === 0) return [];
  const uses = [...known, ...unresolved.map((each) => (each.includes("<") ? each : `${each}<<<...>>>`))];
  const usedAs = uses.length > 0 ? `, which the file uses as ${listed(uses)}` : "";
  const message = `${name} is a template${usedAs}. Fill in its arguments: --kernel '${signature}'.`;
  return [{ name, errors: [{ message }] }];
}
