import { type Compilation, runClang } from "./clang.js";
import type { Files } from "./wasi.js";

/** Precompiling costs more than one reading, and a single compile may take a second round to drop what is broken. */
const plainReadings = 2;
const mostKept = 8;
const precompiledPath = "/headers.pch";

/** By the flags and the headers, the latest last. */
const known = new Map<string, { readings: number; bytes?: Uint8Array }>();

/**
 * Runs clang with `headers` read before the source, and precompiles those that a process keeps asking for. The headers
 * must not change while it runs. `language` are the flags that bear on them, and `action` the rest, with the source.
 */
export function runClangAfter(
  headers: readonly string[],
  name: string,
  { language, action }: Record<"language" | "action", readonly string[]>,
  files: Files,
): Compilation {
  const plain = [...language, ...headers.flatMap((header) => ["-include", header])];
  const key = plain.join("\0");
  const entry = known.get(key) ?? { readings: 0 };
  known.delete(key);
  known.set(key, entry);
  if (known.size > mostKept) known.delete(known.keys().next().value!);

  // The precompiled file refers to its own source, which must stay in reach.
  const sources = new Map([...files, ["/empty", ""]]);
  if (entry.readings++ === plainReadings) {
    const { output } = runClang(name, [...plain, "-emit-pch", "/empty"], sources);
    if (output !== undefined) entry.bytes = Buffer.from(output, "latin1");
  }
  if (!entry.bytes) return runClang(name, [...plain, ...action], files);
  return runClang(
    name,
    [...language, "-include-pch", precompiledPath, "-fno-validate-pch", ...action],
    new Map([...sources, [precompiledPath, entry.bytes]]),
  );
}
