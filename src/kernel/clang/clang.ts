import { posix } from "node:path";
import { LimitError } from "../../support/errors.js";
import { runEmbeddedClang } from "./embedded.js";
import type { Files, Invocation } from "./wasi.js";

export interface Place {
  /** A path in the sandbox. */
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

export interface Diagnostic extends Place {
  readonly message: string;
  /** The places of its notes, such as the call from which a template was instantiated. */
  readonly notes: Place[];
}

/** What clang wrote, a byte to a character, or else its errors. */
export interface Compilation {
  readonly output?: string;
  readonly errors: readonly Diagnostic[];
}

/** A loop is unrolled fully if that leaves at most this many instructions, or if a pragma says so and this is not 0. */
export function unrollingFlags(instructions: number): string[] {
  return ["-mllvm", `-unroll-threshold=${instructions}`];
}

/** Optimised as a GPU's compiler would, but with loops left as they were written unless `unrollingFlags` follow. */
const commonFlags = [
  ["-O2", "-funroll-loops", "-fno-jump-tables", "-ffp-contract=on"],
  [...unrollingFlags(1), "-mllvm", "-unroll-allow-peeling=false"],
  ["-debug-info-kind=standalone", "-gno-column-info", "-fexperimental-assignment-tracking=disabled"],
  ["-mllvm", "-inline-threshold=100000", "-mllvm", "-disable-loop-idiom-all", "-mllvm", "-disable-vector-combine"],
  ["-w", "-Wno-everything", "-fno-caret-diagnostics", "-fno-spell-checking", "-ferror-limit", "500"],
  ["-internal-isystem", "/usr/include"],
].flat();

/** The slowest real sources take a few seconds, on a machine that may be busy. */
const mostClangSeconds = 60;

/** Runs the embedded clang on `files`, which are keyed by their path in the sandbox. `name` is the source's, for messages. */
export function runClang(
  name: string,
  flags: readonly string[],
  files: Files,
  { mostSeconds = mostClangSeconds, supply }: Partial<Pick<Invocation, "mostSeconds" | "supply">> = {},
): Compilation {
  // Clang writes a few bytes at a time, which takes quadratic time in a file of the sandbox but not on stdout.
  const { ending, stdout, stderr } = runEmbeddedClang(["-cc1", ...commonFlags, ...flags, "-o", "-"], files, {
    mostSeconds,
    supply,
  });
  if (ending === "success") return { output: stdout, errors: [] };
  if (ending === "timeout") {
    throw new LimitError(
      `${name} had not compiled after ${mostSeconds} s. Look for a macro, a template or an include that expands too far, or move the kernel to a file of its own.`,
    );
  }
  const errors = readDiagnostics(Buffer.from(stderr, "latin1").toString());
  if (errors.length > 0) return { errors };
  const message =
    ending === "failure" ? "clang failed" : "clang crashed; the source may be too large or too deeply nested";
  return { errors: [{ file: "", line: 0, column: 0, message, notes: [] }] };
}

function readDiagnostics(output: string): Diagnostic[] {
  const errors: Diagnostic[] = [];
  for (const match of output.matchAll(/^(?:(.*?):(\d+):(\d+): )?(?:fatal )?(error|note): (.*)$/gm)) {
    const [, file = "", line = 0, column = 0, kind, message = ""] = match;
    const found = { file: posix.normalize(file), line: Number(line), column: Number(column) };
    if (kind === "error") errors.push({ ...found, message, notes: [] });
    else errors.at(-1)?.notes.push(found);
  }
  return errors;
}
