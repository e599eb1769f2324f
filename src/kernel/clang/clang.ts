import { posix } from "node:path";
import { setFlagsFromString } from "node:v8";
import type { Tree } from "@yowasp/clang";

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

type Files = ReadonlyMap<string, string | Uint8Array>;

/** Optimised as a GPU's compiler would, but with loops left as they were written. */
const commonFlags = [
  ["-O2", "-fno-unroll-loops", "-fno-jump-tables", "-ffp-contract=on"],
  ["-debug-info-kind=standalone", "-gno-column-info"],
  ["-mllvm", "-inline-threshold=100000", "-mllvm", "-disable-loop-idiom-all", "-mllvm", "-disable-vector-combine"],
  ["-w", "-Wno-everything", "-fno-caret-diagnostics", "-fno-spell-checking", "-ferror-limit", "500"],
  ["-internal-isystem", "/usr/include"],
].flat();

/**
 * How long a WebAssembly function runs before V8 optimises it. At the usual budget, optimising clang takes twice the
 * processor time of a whole compile.
 */
const tieringBudgets = { usual: 1_800_000, clang: 500_000_000 };

/** Runs the embedded clang on `files`, which are keyed by their path in the sandbox. */
export async function runClang(flags: readonly string[], files: Files): Promise<Compilation> {
  const { runLLVM, Exit } = await import("@yowasp/clang");
  // Clang writes a few bytes at a time, which takes quadratic time in a file of the sandbox but not on stdout.
  const written = { stdout: "", stderr: "" };
  const collect = (stream: keyof typeof written) => (bytes: Uint8Array | null) => {
    if (bytes) written[stream] += String.fromCharCode(...bytes);
  };
  setFlagsFromString(`--wasm-tiering-budget=${tieringBudgets.clang}`);
  try {
    const args = ["clang", "-cc1", ...commonFlags, ...flags, "-o", "-"];
    await runLLVM(args, treeOf(files), {
      stdout: collect("stdout"),
      stderr: collect("stderr"),
      fetchProgress() {},
      decodeASCII: false,
    });
    return { output: written.stdout, errors: [] };
  } catch (error) {
    const errors = readDiagnostics(Buffer.from(written.stderr, "latin1").toString());
    if (errors.length > 0) return { errors };
    // Anything but an exit is clang running out of stack or memory.
    const message = error instanceof Exit ? "clang failed" : "the source is too large or too deeply nested for clang";
    return { errors: [{ file: "", line: 0, column: 0, message, notes: [] }] };
  } finally {
    setFlagsFromString(`--wasm-tiering-budget=${tieringBudgets.usual}`);
  }
}

function treeOf(files: Files): Tree {
  const root = Object.create(null) as Tree;
  for (const [path, text] of files) {
    const parts = path.split("/").slice(1);
    const name = parts.pop()!;
    parts.reduce((folder, part) => (folder[part] ??= Object.create(null) as Tree) as Tree, root)[name] = text;
  }
  return root;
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
