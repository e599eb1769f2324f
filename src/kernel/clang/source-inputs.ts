import { createHash } from "node:crypto";
import { includersOf } from "../cuda/includers.js";
import type { KernelSource } from "../workload.js";
import { cacheKey, gatherSources } from "./sources.js";

export interface SourceInputs {
  /** Absolute: the source, its linked files, the files through which it may be read, and the headers of them all. */
  readonly paths: readonly string[];
  /** Of their contents and the macros given. Moving the files together leaves it the same. */
  readonly digest: string;
}

/** Every file that a compile of the source may read. */
export function sourceInputs(source: KernelSource): SourceInputs {
  const own = gatherSources(source);
  const all = [own, ...(own.language === "cuda" ? includersOf(source).map(gatherSources) : [])];
  const keys = all.map((sources) => cacheKey(source, sources));
  return {
    paths: [...new Set(all.flatMap(({ files }) => files.map(({ path }) => path)))],
    digest: createHash("sha256").update(JSON.stringify(keys)).digest("hex"),
  };
}
