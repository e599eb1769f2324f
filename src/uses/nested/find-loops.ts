import { Forms } from "./dependence/forms.js";
import { promoteVariables, type WrittenCode } from "./dependence/variables.js";
import { judgeLoop, type LoopVerdict } from "./dependence/verdict.js";
import { childLoops, type Directive, functionAt, loopKey, type OpenmpProgram } from "./openmp/program.js";

/** A loop of the source, with the loops directly inside it, those of the functions that it calls included. */
export interface InnerLoop extends LoopVerdict {
  readonly key: string;
  readonly line: number;
  readonly inner: readonly InnerLoop[];
}

export interface ParallelLoop {
  readonly function: string;
  readonly line: number;
  /** The loops that the threads share: more than one with `collapse`. */
  readonly keys: readonly string[];
  readonly inner: readonly InnerLoop[];
}

/** The loop that follows a directive, with a verdict on each loop inside it; or else why there is none. */
export function parallelLoopAt(
  program: OpenmpProgram,
  directive: Directive,
  distinctPointers: boolean,
): ParallelLoop | string {
  const owner = functionAt(program, directive.line);
  if (!owner?.asWritten) return owner?.refusal ?? `The directive on line ${directive.line} is outside any function.`;
  const code = promoteVariables(owner.asWritten);
  const forms = new Forms(code, distinctPointers);
  const first = code.loops.findIndex(({ line }) => line >= directive.line && functionAt(program, line) === owner);
  if (first < 0) return `No loop that can run follows the directive on line ${directive.line}.`;
  const shared = [first];
  while (shared.length < directive.collapse && childLoops(code, shared.at(-1)!).length === 1) {
    shared.push(...childLoops(code, shared.at(-1)!));
  }

  const loopsIn = (parent: number): InnerLoop[] => {
    const found = childLoops(code, parent).map((index): InnerLoop => {
      const loop = code.loops[index]!;
      const isOwnLine = (line: number): boolean => functionAt(program, line) === functionAt(program, loop.line);
      return {
        key: loopKey(code, index),
        line: loop.line,
        ...judgeLoop(forms, loop, isOwnLine),
        inner: loopsIn(index),
      };
    });
    // A function that is called twice has one verdict for each of its loops: the worse.
    const worstLast = found.toSorted((a, b) => SEVERITY.indexOf(a.verdict) - SEVERITY.indexOf(b.verdict));
    return [...new Map(worstLast.map((loop) => [loop.key, loop])).values()].sort((a, b) => a.line - b.line);
  };
  const keys = shared.map((index) => loopKey(code, index));
  return { function: owner.name, line: code.loops[first]!.line, keys, inner: loopsIn(shared.at(-1)!) };
}

const SEVERITY = ["independent", "reduction", "fission", "dependent"];

export function everyLoop(loops: readonly InnerLoop[]): InnerLoop[] {
  return loops.flatMap((loop) => [loop, ...everyLoop(loop.inner)]);
}

/** By line, the variable that it sets to the result of a call or a load, where there is only one. */
export function assignedVariables(codes: readonly WrittenCode[]): Map<number, string | undefined> {
  const names = new Map<number, string | undefined>();
  for (const { values, variables } of codes) {
    for (const [id, { name }] of variables) {
      let source = values[id]!;
      while (/^(?:bitcast|[sz]ext|trunc)$/.test(source.op) && source.line === values[id]!.line)
        source = values[source.operands[0]!]!;
      const { op, line } = source;
      if (line === values[id]!.line && (op === "call" || op === "load"))
        names.set(line, (names.has(line) ? names.get(line) : name) === name ? name : undefined);
    }
  }
  return names;
}
