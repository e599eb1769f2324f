import { createHash } from "node:crypto";
import { includersOf } from "../cuda/includers.js";
import type { KernelSource } from "../source.js";
import { cacheKey, compiledSources, gatherSources } from "./sources.js";

export interface SourceInputs {
  /** Absolute: the source, its linked files, the files through which it may be read, and the headers of them all. */
  readonly paths: readonly string[];
  /** The same files, with the texts that were compiled. */
  readonly files: readonly { readonly path: string; readonly text: string }[];
  /** Of their contents and the macros given. Moving the files together leaves it the same. */
  readonly digest: string;
}

/** Every file that a compile of the source may read. */
export function sourceInputs(source: KernelSource): SourceInputs {
  const own = compiledSources(source);
  const all = [own, ...(own.language === "cuda" ? includersOf(source).map(gatherSources) : [])];
  const keys = all.map((sources) => cacheKey(source, sources));
  const texts = new Map<string, string>();
  for (const { path, text } of all.flatMap(({ files }) => files)) if (!texts.has(path)) texts.set(path, text);
  return {
    paths: [...texts.keys()],
    files: [...texts].map(([path, text]) => ({ path, text })),
    digest: createHash("sha256").update(JSON.stringify(keys)).digest("hex"),
  };
}
