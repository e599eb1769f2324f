import type { Kernel } from "../../../kernel/program.js";

/** In unoptimised code, a call of one of these with a variable's address marks where it is declared. */
export const DECLARATION = "cotune.declare";
export const RESTRICT_DECLARATION = "cotune.declare.restrict";

/** A pragma that shares out the iterations of the next `collapse` loops. */
export interface Directive {
  readonly line: number;
  readonly collapse: number;
}

export interface SourceFunction {
  readonly name: string;
  readonly line: number;
  /** Statement by statement, with every variable in memory. This is where dependences are tested. */
  readonly asWritten?: Kernel;
  /** What a compiler makes of it. This is what gets timed. */
  readonly optimised?: Kernel;
  /** Why it has no code. */
  readonly refusal?: string;
}

/** A C file with OpenMP directives. Its functions are in the order of their lines. */
export interface OpenmpProgram {
  readonly directives: readonly Directive[];
  readonly functions: readonly SourceFunction[];
}

export function functionAt({ functions }: OpenmpProgram, line: number): SourceFunction | undefined {
  return functions.findLast((candidate) => candidate.line <= line);
}

/** Names a loop alike in both forms of a function: by its line, and the loops around it that share that line. */
export function loopKey({ loops }: Pick<Kernel, "loops">, loop: number): string {
  const { line, parent } = loops[loop]!;
  return parent !== undefined && loops[parent]!.line === line ? `${loopKey({ loops }, parent)}'` : `${line}`;
}

export function childLoops({ loops }: Kernel, parent: number): number[] {
  return [...loops.keys()].filter((loop) => loops[loop]!.parent === parent);
}

/** The loops around a block, outermost first. */
export function loopsAround({ blocks, loops }: Kernel, block: number): number[] {
  const nest: number[] = [];
  for (let loop = blocks[block]!.loop; loop !== undefined; loop = loops[loop]!.parent) nest.unshift(loop);
  return nest;
}
