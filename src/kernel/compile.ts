import { InputError, LimitError } from "../support/errors.js";
import { didYouMean, listed } from "../support/wording.js";
import { describeErrors } from "./clang/diagnostics.js";
import { cacheKey, gatherSources, type Sources } from "./clang/sources.js";
import { cached } from "./compile-cache.js";
import type { Kernel } from "./program.js";
import type { Refusal } from "./translate.js";
import type { KernelSource } from "./workload.js";

/** Part of every cache key. Raise it with any change to clang, its flags, data/cuda or the lowering. */
const frontEndVersion = 4;

/**
 * The kernel called `name`, which may be left out when the source has only one. A CUDA kernel goes by its name with or
 * without namespaces, and a template by its arguments too: `k<float, 32>`.
 */
export async function compileKernel(source: KernelSource, name?: string): Promise<Kernel> {
  const sources = gatherSources(source);
  const instance = sources.language === "cuda" && name?.includes("<") ? name : undefined;
  const kernels = await kernelsOf(source, sources, instance);
  const matches = name === undefined || instance !== undefined ? kernels : kernelsCalled(name, kernels);
  if (matches.length === 1) return accepted(source, sources, matches[0]!);
  if (kernels.length === 0) {
    throw new InputError(`${source.path} defines no kernel. If a macro switches it on, give that with -D.`);
  }
  const names = (matches.length > 1 ? matches : kernels).map((kernel) => kernel.name);
  const problem =
    matches.length > 1 ? "has several kernels." : `has no kernel called ${name}.${didYouMean(name!, names)}`;
  throw new InputError(`${source.path} ${problem} Choose ${listed(names, "or")} with --kernel.`);
}

/** Every kernel of the source. For C, every function that cotune can model. */
export async function compileKernels(source: KernelSource): Promise<Kernel[]> {
  const sources = gatherSources(source);
  const kernels = await kernelsOf(source, sources, undefined);
  return kernels
    .filter((kernel) => sources.language !== "c" || !("errors" in kernel))
    .map((kernel) => accepted(source, sources, kernel));
}

async function kernelsOf(
  source: KernelSource,
  sources: Sources,
  instance: string | undefined,
): Promise<readonly (Kernel | Refusal)[]> {
  return cached([frontEndVersion, instance, cacheKey(source, sources)], async () => {
    const { translate } = await import("./translate.js");
    return translate(source, sources, instance);
  });
}

function kernelsCalled(name: string, kernels: readonly (Kernel | Refusal)[]): (Kernel | Refusal)[] {
  const compact = (text: string): string => text.replace(/\s/g, "");
  const exact = kernels.filter((kernel) => compact(kernel.name) === compact(name));
  const isShortFor = (full: string): boolean =>
    [full, full.replace(/[<(].*/, "")].some((each) => `::${each}`.endsWith(`::${compact(name)}`));
  return exact.length > 0 ? exact : kernels.filter((kernel) => isShortFor(compact(kernel.name)));
}

function accepted(source: KernelSource, sources: Sources, kernel: Kernel | Refusal): Kernel {
  if (!("errors" in kernel)) return kernel;
  const message = describeErrors(source, sources, kernel.errors, kernel.ignoredHeaders);
  throw kernel.isLimit ? new LimitError(message) : new InputError(message);
}
