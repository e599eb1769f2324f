import { posix } from "node:path";
import { compileCWith } from "../../../kernel/clang/compile-c.js";
import { describeErrors, sourceErrors } from "../../../kernel/clang/diagnostics.js";
import { sandboxOf } from "../../../kernel/clang/sandbox.js";
import { IrModule } from "../../../kernel/ir/module.js";
import { entryPoints, lowerKernel } from "../../../kernel/lower/lower-kernel.js";
import type { KernelSource, Sources } from "../../../kernel/source.js";
import { InputError } from "../../../support/errors.js";
import {
  DECLARATION,
  type Directive,
  type OpenmpProgram,
  RESTRICT_DECLARATION,
  type SourceFunction,
} from "./program.js";

/** Without -fopenmp, clang leaves each parallel loop in its function as an ordinary loop. */
const OPENMP = ["-D_OPENMP=201511", "-Domp_lock_t=int", "-Domp_nest_lock_t=int"];
const UNOPTIMISED = ["-disable-llvm-passes", "-disable-lifetime-markers"];

export function translateProgram(source: KernelSource, sources: Sources): OpenmpProgram {
  const sandbox = sandboxOf(source, sources);
  const compile = (...action: string[]): string => {
    const result = compileCWith(sandbox, [...OPENMP, ...action]);
    if ("ir" in result) return result.ir;
    throw new InputError(describeErrors(source, sources, sourceErrors(sources, result.errors)));
  };
  const directives = directivesIn(compile("-E"), sandbox.main);
  const written = new IrModule(withDeclarations(compile("-emit-llvm", ...UNOPTIMISED)));
  const optimised = new IrModule(compile("-emit-llvm"));
  const paths = [...sandbox.files.keys()];
  const optimisedEntries = entryPoints(optimised, "c", paths);
  const functions = entryPoints(written, "c", paths).map((entry): SourceFunction => {
    const place = { name: entry.name, line: Number(written.metadata.node(entry.debug).line) };
    const asWritten = lowerKernel(written, entry, { language: "c" });
    if ("errors" in asWritten) return { ...place, refusal: describeErrors(source, sources, asWritten.errors) };
    const twin = optimisedEntries.find(({ name }) => name === entry.name);
    const code = twin && lowerKernel(optimised, twin, { language: "c" });
    return { ...place, asWritten, ...(code && !("errors" in code) && { optimised: code }) };
  });
  return { directives, functions };
}

/** The preprocessor has dropped dead code and comments, joined continued lines and spelt out `_Pragma`. */
function directivesIn(preprocessed: string, main: string): Directive[] {
  const directives: Directive[] = [];
  let [line, inMain] = [0, false];
  for (const text of Buffer.from(preprocessed, "latin1").toString().split("\n")) {
    const [, number, file] = /^# (\d+) "(.*)"/.exec(text) ?? [];
    if (file !== undefined) {
      [line, inMain] = [Number(number), posix.normalize(unescaped(file)) === main];
      continue;
    }
    if (inMain && /^\s*#pragma omp\s+(?:(?:parallel|masked|master)\s+)*(?:for|taskloop|loop)\b/.test(text)) {
      directives.push({ line, collapse: Number(/\bcollapse\s*\(\s*(\d+)/.exec(text)?.[1] ?? 1) });
    }
    line++;
  }
  return directives;
}

/** A line marker gives bytes beyond ASCII in octal. */
function unescaped(path: string): string {
  return path.replace(/(?:\\[0-7]{3})+/g, (run) =>
    Buffer.from(run.match(/\d+/g)!.map((digits) => parseInt(digits, 8))).toString(),
  );
}

/** Turns each debug record of a declaration into a call too, which keeps its place when functions are inlined. */
function withDeclarations(ir: string): string {
  const { metadata } = new IrModule(ir);
  const isRestrict = (type: string | undefined): boolean => {
    const { tag = "", baseType } = metadata.node(type);
    return tag === "DW_TAG_restrict_type" || (/typedef|const_type|volatile_type/.test(tag) && isRestrict(baseType));
  };
  return ir.replace(/^ *#dbg_declare\(ptr (%[^,]+), (!\d+).*$/gm, (record, address: string, variable: string) => {
    const marker = isRestrict(metadata.node(variable).type) ? RESTRICT_DECLARATION : DECLARATION;
    return `${record}\n  call void @${marker}(ptr ${address})`;
  });
}
