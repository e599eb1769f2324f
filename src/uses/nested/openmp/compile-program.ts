import { cacheKey, gatherSources } from "../../../kernel/clang/sources.js";
import { cached } from "../../../kernel/compile-cache.js";
import type { KernelSource } from "../../../kernel/source.js";
import type { OpenmpProgram } from "./program.js";

/** Raise it with any change to what `translateProgram` gives. */
const VERSION = 1;

export function compileProgram(source: KernelSource): Promise<OpenmpProgram> {
  const sources = gatherSources(source);
  return cached(["openmp", VERSION, cacheKey(source, sources)], async () =>
    (await import("./translate-program.js")).translateProgram(source, sources),
  );
}
