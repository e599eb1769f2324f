// Compiling the command line's JavaScript is a large part of a prediction's time, so the build does it ahead of time.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Script } from "node:vm";

/** V8 itself refuses the bytecode of another V8 or of other flags, but it cannot tell every build of Node apart. */
function bytecodePath(bundle: string): string {
  return `${bundle}.${process.version}-${process.platform}-${process.arch}.bytecode`;
}

function compile(bundle: string, cachedData?: Buffer): Script {
  const source = `(function (require, __filename) {${readFileSync(bundle, "utf8")}\n})`;
  return new Script(source, { filename: bundle, cachedData });
}

/** Compiles every function of a CommonJS bundle, not only those that run first, and leaves the result beside it. */
export async function writeBytecode(bundle: string): Promise<void> {
  const { setFlagsFromString } = await import("node:v8");
  setFlagsFromString("--no-lazy");
  const script = compile(bundle);
  setFlagsFromString("--lazy");
  writeFileSync(bytecodePath(bundle), script.createCachedData());
}

/** From its bytecode if that was made for this Node, and otherwise from its source. */
export function runBundle(bundle: string): void {
  const path = bytecodePath(bundle);
  const script = compile(bundle, existsSync(path) ? readFileSync(path) : undefined);
  script.runInThisContext()(createRequire(bundle), bundle);
}
