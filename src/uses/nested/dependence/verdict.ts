import { carriedValue, headerPhis } from "../../../kernel/induction.js";
import { successors } from "../../../kernel/lower/graph.js";
import type { Loop, ValueId } from "../../../kernel/program.js";
import { holds } from "../../../kernel/uniformity.js";
import { LimitError } from "../../../support/errors.js";
import { type Access, accessOf, isOpaqueCall, valuesIn } from "./accesses.js";
import { type Blocker, condensed, conflict } from "./conflicts.js";
import { type Fission, fissionOf } from "./fission.js";
import type { Forms } from "./forms.js";
import { spelling } from "./polynomial.js";
import { liveValues, type Operator, reductionOperator } from "./reductions.js";
import { statementsOf } from "./statements.js";
import { withoutCopies } from "./variables.js";

export interface Reduction {
  readonly name: string;
  readonly operator: Operator;
}

export interface LoopVerdict {
  /** `reduction` is independent but for its reductions; `fission` is dependent, with statements that can be freed. */
  readonly verdict: "independent" | "reduction" | "fission" | "dependent";
  readonly counter?: string;
  readonly reductions: readonly Reduction[];
  readonly blockers: readonly Blocker[];
  readonly fission?: Fission;
}

/** Every pair of accesses is tested. */
const MOST_ACCESSES = 1000;

/** Tells whether the iterations of a loop may run in any order. `isOwnLine` is true of the lines of its function. */
export function judgeLoop(forms: Forms, loop: Loop, isOwnLine: (line: number) => boolean): LoopVerdict {
  const { code } = forms;
  const live = liveValues(code);
  const accesses = valuesIn(code, loop).flatMap((id) => accessOf(code, id) ?? []);
  if (accesses.length > MOST_ACCESSES) {
    throw new LimitError(`The loop on line ${loop.line} has more than ${MOST_ACCESSES} memory accesses. Split it.`);
  }
  const scalars = carriedScalars(forms, loop, live);
  const inMemory = memoryReductions(forms, loop, live, accesses);
  const conflicts = accesses.flatMap((earlier) =>
    accesses.flatMap((later) => {
      const isReduced = inMemory.some(({ pair }) => pair.includes(earlier) && pair.includes(later));
      const blocker = isReduced ? undefined : conflict(forms, loop, [earlier, later], "carried");
      return blocker ? [{ from: earlier.id, to: later.id, blocker }] : [];
    }),
  );
  const exits = exitBlockers(forms, loop);
  const blockers = condensed([
    ...exits,
    ...callBlockers(forms, loop),
    ...scalars.blockers,
    ...conflicts.map(({ blocker }) => blocker),
  ]);
  const reductions = [...scalars.reductions.values(), ...inMemory.map(({ reduction }) => reduction)];
  const common = { counter: counterName(forms, loop), reductions, blockers };
  if (blockers.length === 0) return { verdict: reductions.length > 0 ? "reduction" : "independent", ...common };
  if (exits.length > 0) return { verdict: "dependent", ...common };

  const statements = statementsOf(forms, loop, new Set(scalars.reductions.keys()), isOwnLine);
  const fission = fissionOf(forms, loop, statements, conflicts);
  return fission ? { verdict: "fission", ...common, fission } : { verdict: "dependent", ...common };
}

function counterName(forms: Forms, loop: Loop): string | undefined {
  const { code } = forms;
  const { exit } = code.blocks[loop.header]!;
  const sources = new Set(exit.kind === "branch" ? [exit.condition] : []);
  for (const id of sources) {
    const { op, operands, block } = code.values[id]!;
    if (op === "phi" && block === loop.header) return code.variables.get(id)?.name;
    if (block === loop.header) for (const operand of operands) sources.add(operand);
  }
  return undefined;
}

/** A loop can be offloaded only if its length is known when it starts. */
function exitBlockers(forms: Forms, loop: Loop): Blocker[] {
  const { code } = forms;
  const exits = code.blocks.flatMap(({ exit }, block) =>
    holds(loop, block) && exit.kind === "branch" && successors(exit).some((to) => !holds(loop, to))
      ? [exit.condition]
      : [],
  );
  const isCounted = (test: ValueId): boolean => {
    const { op, operands, block } = code.values[test]!;
    const isFixed = operands.every((operand) => forms.unknownsIn(loop, forms.of(operand)).length === 0);
    return op === "icmp" && (block === loop.header || exits.length === 1) && isFixed;
  };
  return exits.flatMap((test) => {
    if (isCounted(test)) return [];
    const { line, block } = code.values[test]!;
    const reason = block === loop.header ? "its bound or its counter may change as it runs" : "it may end early";
    return [{ kind: "exit", line, names: [], reason }];
  });
}

function callBlockers({ code }: Forms, loop: Loop): Blocker[] {
  return valuesIn(code, loop).flatMap((id): Blocker[] => {
    const value = code.values[id]!;
    if (value.op !== "call" || !isOpaqueCall(code, id)) return [];
    return [
      {
        kind: "call",
        line: value.line,
        names: [value.name],
        reason: `${value.name} has no body here, so it may touch anything`,
      },
    ];
  });
}

/** The variables that one iteration leaves to the next, other than counters. */
function carriedScalars(
  forms: Forms,
  loop: Loop,
  live: ReadonlySet<ValueId>,
): { reductions: Map<ValueId, Reduction>; blockers: Blocker[] } {
  const { code } = forms;
  const reductions = new Map<ValueId, Reduction>();
  const blockers: Blocker[] = [];
  const inside = valuesIn(code, loop);
  for (const phi of headerPhis(code, loop)) {
    const isRead = inside.some((id) => live.has(id) && code.values[id]!.operands.includes(phi));
    if (!isRead || forms.unknownsIn(loop, forms.of(phi)).length === 0) continue;
    const variable = code.variables.get(phi);
    const name = variable?.name ?? "a value";
    const operator = reductionOperator(code, loop, live, { start: phi, end: carriedValue(code, loop, phi) });
    const assignment = inside.find((id) => code.variables.get(id) === variable && code.values[id]!.op !== "phi");
    const { line } = code.values[assignment ?? phi]!;
    if (operator) reductions.set(phi, { name, operator });
    else
      blockers.push({
        kind: "recurrence",
        line,
        names: [name],
        reason: `${name} passes from each iteration to the next`,
      });
  }
  return { reductions, blockers };
}

/** Updates such as `sum[i] += x`, of an element that the loop does not move from. */
function memoryReductions(
  forms: Forms,
  loop: Loop,
  live: ReadonlySet<ValueId>,
  accesses: readonly Access[],
): { pair: readonly Access[]; reduction: Reduction }[] {
  const { code } = forms;
  const fixed = accesses.filter(({ address }) => forms.changingIn(loop, forms.of(address)).length === 0);
  return fixed.flatMap((store) => {
    const { op, operands, block } = code.values[store.id]!;
    const load = fixed.findLast(
      ({ id, writes, address }) =>
        !writes && id < store.id && spelling(forms.of(address)) === spelling(forms.of(store.address)),
    );
    if (op !== "store" || !load || code.blocks[code.values[load.id]!.block]!.loop !== code.blocks[block]!.loop)
      return [];
    const operator = reductionOperator(code, loop, live, { start: load.id, end: operands[1]!, store: store.id });
    const name = code.values[withoutCopies(code, store.address)]!.op === "add" ? `${store.name}[…]` : store.name;
    return operator && operator !== "last" ? [{ pair: [load, store], reduction: { name, operator } }] : [];
  });
}
