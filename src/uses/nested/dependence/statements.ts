import type { Loop, ValueId } from "../../../kernel/program.js";
import { holds } from "../../../kernel/uniformity.js";
import { isOpaqueCall, valuesIn } from "./accesses.js";
import type { Forms } from "./forms.js";

/** An assignment, a store or a call, with all that is computed for it alone. */
export interface Statement {
  readonly id: ValueId;
  /** Itself, and the loads that it and the tests around it make. */
  readonly effects: readonly ValueId[];
  /** The assignments whose variables it reads. */
  readonly inputs: readonly { readonly from: ValueId; readonly carried: boolean }[];
}

/**
 * The statements of a loop. Index arithmetic is none, since any loop can repeat it, and nor are the assignments of a
 * called function. `reduced` are the phis of reductions, which order nothing.
 */
export function statementsOf(
  forms: Forms,
  loop: Loop,
  reduced: ReadonlySet<ValueId>,
  isOwnLine: (line: number) => boolean,
): Statement[] {
  const { code } = forms;
  const isCounted = (id: ValueId): boolean => forms.unknownsIn(loop, forms.of(id)).length === 0;
  const ids = valuesIn(code, loop).filter((id) => {
    const { op, line } = code.values[id]!;
    if (op === "store" || op === "atomic" || isOpaqueCall(code, id)) return true;
    return op !== "phi" && code.variables.get(id)?.name !== undefined && isOwnLine(line) && !isCounted(id);
  });
  const isStatement = new Set(ids);
  const tests = testsDeciding(forms, loop);

  return ids.map((id) => {
    const effects = new Set([id]);
    const inputs: Statement["inputs"][number][] = [];
    const seen = [new Set<ValueId>(), new Set<ValueId>()] as const;
    const visit = (source: ValueId, carried: boolean): void => {
      const { op, operands, block } = code.values[source]!;
      if (!holds(loop, block) || seen[carried ? 1 : 0].has(source) || reduced.has(source)) return;
      seen[carried ? 1 : 0].add(source);
      if (isStatement.has(source)) return void inputs.push({ from: source, carried });
      if (op === "load") effects.add(source);
      if (op === "phi" && block === loop.header && isCounted(source)) return;
      const comesRound = op === "phi" && block === loop.header;
      // Whatever is carried without passing through a statement cannot be handed to another loop.
      if (comesRound && carried) inputs.push({ from: id, carried });
      const choosers =
        op === "phi" && !comesRound ? code.blocks[block]!.predecessors.flatMap((from) => tests(from, true)) : [];
      for (const next of [...operands, ...choosers]) visit(next, carried || comesRound);
    };
    const { operands, block } = code.values[id]!;
    for (const source of [...operands, ...tests(block, false)]) visit(source, false);
    return { id, effects: [...effects], inputs };
  });
}

/** Gives the conditions that decide whether a block runs in an iteration, or also which way it is left. */
function testsDeciding({ code }: Forms, loop: Loop): (block: number, withOwn: boolean) => ValueId[] {
  const branches = code.blocks.flatMap(({ exit }, at) =>
    exit.kind === "branch" && holds(loop, at) && at !== loop.header ? [{ at, ...exit }] : [],
  );
  // A branch controls a block if the block can be avoided on one of its ways and not on the other.
  const controlling = (block: number): typeof branches => {
    const avoiding = new Set(block === loop.latch ? [] : [loop.latch]);
    for (const later of avoiding) {
      if (later === loop.header) continue;
      for (const from of code.blocks[later]!.predecessors) if (from !== block) avoiding.add(from);
    }
    return branches.filter(({ ifTrue, ifFalse }) => avoiding.has(ifTrue) !== avoiding.has(ifFalse));
  };
  return (block, withOwn) => {
    const found = new Set([...controlling(block), ...branches.filter(({ at }) => withOwn && at === block)]);
    for (const { at } of found) for (const outer of controlling(at)) found.add(outer);
    return [...found].map(({ condition }) => condition);
  };
}
