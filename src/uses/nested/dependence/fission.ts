import type { Loop, ValueId } from "../../../kernel/program.js";
import { scalarBytes } from "../../../kernel/scalars.js";
import { holds } from "../../../kernel/uniformity.js";
import { loopsAround } from "../openmp/program.js";
import { accessOf, isOpaqueCall } from "./accesses.js";
import { conflict } from "./conflicts.js";
import type { Forms } from "./forms.js";
import type { Statement } from "./statements.js";
import { isCopy } from "./variables.js";

export interface Fission {
  /** The loops that replace this one, in order, with the lines of their statements. */
  readonly loops: readonly { readonly independent: boolean; readonly lines: readonly number[] }[];
  /** The scalars that pass from one loop to another, and so become arrays of one element an iteration. */
  readonly temporaries: readonly { readonly name: string; readonly elementBytes: number }[];
}

/** `to` must follow `from`: within an iteration, or from one to a later one if it is `carried`. */
interface Dependence {
  readonly from: ValueId;
  readonly to: ValueId;
  readonly carried: boolean;
}

/** Absent when fission would free nothing but plain copies. `conflicts` are the carried ones, between accesses. */
export function fissionOf(
  forms: Forms,
  loop: Loop,
  statements: readonly Statement[],
  conflicts: readonly { from: ValueId; to: ValueId }[],
): Fission | undefined {
  const { code } = forms;
  const ids = statements.map(({ id }) => id);
  const stages = distribute(ids, dependencesOf(forms, loop, statements, conflicts));
  const inStage = (stage: number): ValueId[] => ids.filter((id) => stages.get(id) === stage);
  const onlyCopies = (id: ValueId): boolean => {
    const { op, operands } = code.values[id]!;
    if (op !== "store" && !isCopy(code, id)) return /^(?:load|constant|argument)$/.test(op);
    return stages.has(operands.at(-1)!) || onlyCopies(operands.at(-1)!);
  };
  // A loop that computes nothing is not worth a launch, so it joins a serial neighbour.
  for (const stage of new Set(stages.values())) {
    const neighbour = [stage - 1, stage + 1].find((other) => inStage(other).length > 0);
    if (stage % 2 === 1 || neighbour === undefined || !inStage(stage).every(onlyCopies)) continue;
    for (const id of inStage(stage)) stages.set(id, neighbour);
  }
  const ascending = (numbers: Iterable<number>): number[] => [...new Set(numbers)].sort((a, b) => a - b);
  const loops = ascending(stages.values()).map((stage) => ({
    independent: stage % 2 === 0,
    lines: ascending(inStage(stage).map((id) => code.values[id]!.line)),
  }));
  if (loops.length < 2 || !loops.some(({ independent }) => independent)) return undefined;
  const passed = statements.flatMap(({ id, inputs }) =>
    inputs.filter(({ from }) => stages.get(from) !== stages.get(id)),
  );
  const temporaries = passed.flatMap(({ from }) => {
    const { type, line } = code.values[from]!;
    const name = code.variables.get(from)?.name ?? `the result of line ${line}`;
    return type === "void" ? [] : [[name, { name, elementBytes: scalarBytes(type) }] as const];
  });
  return { loops, temporaries: [...new Map(temporaries).values()] };
}

/**
 * Distributes statements over the fewest consecutive loops, numbered so that the even ones carry no dependence and the
 * odd ones hold the cycles. Allen and Kennedy, TOPLAS 9(4), 1987.
 */
function distribute(statements: readonly ValueId[], dependences: readonly Dependence[]): Map<ValueId, number> {
  const outgoing = new Map(statements.map((id) => [id, dependences.filter(({ from }) => from === id)]));
  const reach = new Map(
    statements.map((id) => {
      const found = new Set([id]);
      for (const next of found) for (const { to } of outgoing.get(next)!) found.add(to);
      return [id, found];
    }),
  );
  const carriedOnes = dependences.filter(({ carried }) => carried);
  const isOnCycle = (id: ValueId): boolean =>
    carriedOnes.some(({ from, to }) => reach.get(id)!.has(from) && reach.get(to)!.has(id));
  const stages = new Map(statements.map((id) => [id, isOnCycle(id) ? 1 : 0]));
  for (let changed = true; changed;) {
    changed = false;
    for (const { from, to, carried } of dependences) {
      const before = stages.get(from)!;
      if (stages.get(to)! >= before + Number(carried && before % 2 === 0)) continue;
      stages.set(to, stages.get(to)! + 2);
      changed = true;
    }
  }
  return stages;
}

function dependencesOf(
  forms: Forms,
  loop: Loop,
  statements: readonly Statement[],
  conflicts: readonly { from: ValueId; to: ValueId }[],
): Dependence[] {
  const { code } = forms;
  const carriedPairs = new Set(conflicts.map(({ from, to }) => `${from} ${to}`));
  const depth = loopsAround(code, loop.header).length;
  const innerLoop = ({ id }: Statement): number | undefined => loopsAround(code, code.values[id]!.block)[depth];
  const isCall = (id: ValueId): boolean => isOpaqueCall(code, id);
  const touchesMemory = (id: ValueId): boolean => isCall(id) || accessOf(code, id) !== undefined;
  const isCarried = (a: ValueId, b: ValueId): boolean => isCall(a) || isCall(b) || carriedPairs.has(`${a} ${b}`);
  const precedes = (a: ValueId, b: ValueId): boolean =>
    a < b && conflict(forms, loop, [accessOf(code, a)!, accessOf(code, b)!], "same iteration") !== undefined;
  // An array declared in the loop would have to grow a dimension, so its users stay together.
  const sharesArray = (a: ValueId, b: ValueId): boolean => {
    const { root } = accessOf(code, a)!;
    const value = code.values[root]!;
    return (
      value.op === "region" && holds(loop, code.declaredIn.get(value.region) ?? 0) && accessOf(code, b)!.root === root
    );
  };
  return statements.flatMap((later) => [
    ...later.inputs.map(({ from, carried }) => ({ from, to: later.id, carried })),
    ...statements.flatMap((earlier): Dependence[] => {
      const some = (test: (a: ValueId, b: ValueId) => boolean): boolean =>
        earlier.effects.some((a) => touchesMemory(a) && later.effects.some((b) => touchesMemory(b) && test(a, b)));
      const carried = some(isCarried);
      const sharesLoop = innerLoop(earlier) !== undefined && innerLoop(earlier) === innerLoop(later);
      return carried || sharesLoop || some(precedes) || some(sharesArray)
        ? [{ from: earlier.id, to: later.id, carried }]
        : [];
    }),
  ]);
}
