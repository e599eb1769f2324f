import { InputError } from "../support/errors.js";
import { runClang } from "./clang/clang.js";
import { describeErrors, sourceErrors } from "./clang/diagnostics.js";
import { sandboxOf } from "./clang/sandbox.js";
import { cacheKey, gatherSources } from "./clang/sources.js";
import { cached } from "./compile-cache.js";
import type { KernelSource } from "./source.js";

const FLAGS = ["-triple", "spir64", "-x", "cl", "-cl-std=CL1.2", "-E", "-P", "-C"];

/** OpenCL source with its headers and its own macros expanded. Comments and the language's macros stay. */
export function preprocess(source: KernelSource): Promise<string> {
  const sources = gatherSources(source);
  return cached([FLAGS, cacheKey(source, sources)], async () => {
    const { main, files, flags } = sandboxOf(source, sources);
    const { output, errors } = runClang(source.path, [...FLAGS, ...flags, main], files);
    if (output === undefined) throw new InputError(describeErrors(source, sources, sourceErrors(sources, errors)));
    return Buffer.from(output, "latin1")
      .toString()
      .replace(/\n{3,}/g, "\n\n");
  });
}
