import type { Loop, Value, ValueId } from "../../../kernel/program.js";
import { holds } from "../../../kernel/uniformity.js";
import { valuesIn } from "./accesses.js";
import { isCopy, withoutCopies, type WrittenCode } from "./variables.js";

/** `last` is a variable that some iterations set and none reads. */
export type Operator = "+" | "*" | "&" | "|" | "^" | "min" | "max" | "last";

const OPERATORS: Partial<Record<string, Operator>> = {
  ...{ add: "+", fadd: "+", sub: "+", fsub: "+", fma: "+", mul: "*", fmul: "*", and: "&", or: "|", xor: "^" },
  ...{ smin: "min", umin: "min", fmin: "min", smax: "max", umax: "max", fmax: "max" },
};

/** The values that something with an effect depends on. Promotion leaves many phis that nothing reads. */
export function liveValues({ values, blocks }: WrittenCode): Set<ValueId> {
  const live = new Set(
    blocks.flatMap(({ values: ids, exit }) => [
      ...ids.filter((id) => /^(?:store|atomic|call)$/.test(values[id]!.op)),
      ...(exit.kind === "branch" ? [exit.condition] : []),
    ]),
  );
  // A function's result has no reader in the IR.
  for (const id of blocks.flatMap((block) => block.values)) if (values[id]!.op !== "phi") live.add(id);
  for (const id of live) for (const operand of values[id]!.operands) live.add(operand);
  return live;
}

/**
 * The operator, if the loop does nothing with `start` but fold values into it, in any order, to give `end`. They are a
 * variable's values before and after an iteration; `store` is what puts the result back, for one in memory.
 */
export function reductionOperator(
  code: WrittenCode,
  loop: Loop,
  live: ReadonlySet<ValueId>,
  { start, end, store }: { start: ValueId; end: ValueId; store?: ValueId },
): Operator | undefined {
  const inside = valuesIn(code, loop).filter((id) => live.has(id) && id !== store);
  const chain = new Set([start]);
  const tests: ValueId[] = [];
  const operators = new Set<Operator | undefined>();
  for (const link of chain) {
    for (const id of inside.filter((user) => code.values[user]!.operands.includes(link))) {
      if (/^[if]cmp$/.test(code.values[id]!.op)) tests.push(id);
      else chain.add(id);
    }
  }
  const chosen = new Set<ValueId>();
  for (const test of tests) {
    const choice = extremeChosenBy(code, test, chain);
    operators.add(choice?.operator);
    if (choice) chosen.add(choice.merge);
  }
  let isOverwritten = false;
  for (const id of chain) {
    const value = code.values[id]!;
    const links = value.operands.filter((operand) => chain.has(operand));
    if (id === start || chosen.has(id) || isCopy(code, id) || /^(?:fpcast|[sz]ext|trunc)$/.test(value.op)) continue;
    if (value.op === "phi" && value.block === loop.header) return undefined;
    if (value.op === "phi") isOverwritten ||= links.length < value.operands.length;
    else operators.add(links.length === 1 ? operatorOf(value, value.operands.indexOf(links[0]!)) : undefined);
  }
  const steers = code.blocks.some(
    ({ exit }, block) => holds(loop, block) && exit.kind === "branch" && chain.has(exit.condition),
  );
  if (steers || !chain.has(end) || operators.size + Number(isOverwritten) > 1) return undefined;
  return operators.size === 0 ? "last" : [...operators][0];
}

function operatorOf(value: Value, position: number): Operator | undefined {
  const name = value.op === "math" ? value.name : value.op;
  const isAccumulator = name === "fma" ? position === 2 : !name.endsWith("sub") || position === 0;
  return isAccumulator ? OPERATORS[name] : undefined;
}

/** Recognises `if (x > m) m = x` and `m = x > m ? x : m`, in any spelling, when the test decides nothing else. */
function extremeChosenBy(
  code: WrittenCode,
  test: ValueId,
  chain: ReadonlySet<ValueId>,
): { operator: Operator; merge: ValueId } | undefined {
  const compare = code.values[test]!;
  const { exit } = code.blocks[compare.block]!;
  if (!("predicate" in compare) || !/[gl][te]$/.test(compare.predicate)) return undefined;
  if (exit.kind !== "branch" || exit.condition !== test) return undefined;
  const after = code.blocks[exit.ifTrue]!.exit;
  if (after.kind !== "jump") return undefined;
  const join = code.blocks[after.to]!;
  const arms = join.predecessors.filter((arm) => arm !== compare.block);
  if (!arms.every((arm) => arm === exit.ifTrue || arm === exit.ifFalse)) return undefined;
  const inArms = arms.flatMap((arm) => code.blocks[arm]!.values);
  const hasEffect = inArms.some((id) => /^(?:store|atomic|call)$/.test(code.values[id]!.op));
  const merges = join.values.filter((id) => code.values[id]!.op === "phi");
  const [merge] = merges;
  if (hasEffect || merges.length !== 1 || code.values[merge!]!.operands.length !== 2) return undefined;
  const taken = join.predecessors.indexOf(exit.ifTrue);
  const [ifTrue, ifFalse] = [taken, 1 - taken].map((arm) => code.values[merge!]!.operands[arm]!) as [ValueId, ValueId];
  const [left, right] = compare.operands as [ValueId, ValueId];
  const takesLeft = isSame(code, ifTrue, left) && isSame(code, ifFalse, right);
  const takesRight = isSame(code, ifTrue, right) && isSame(code, ifFalse, left);
  if (chain.has(left) === chain.has(right) || !(takesLeft || takesRight)) return undefined;
  return { operator: compare.predicate.includes("g") === takesLeft ? "max" : "min", merge: merge! };
}

/** Whether two values are written alike. */
function isSame(code: WrittenCode, a: ValueId, b: ValueId): boolean {
  const [first, second] = [withoutCopies(code, a), withoutCopies(code, b)];
  const [x, y] = [code.values[first]!, code.values[second]!];
  if (first === second || x.operands.length === 0 || x.op === "phi" || x.op === "call") return first === second;
  const operation = (value: Value): string =>
    Object.values({ ...value, operands: 0, block: 0, line: 0, site: 0 }).join();
  return (
    operation(x) === operation(y) && x.operands.every((operand, index) => isSame(code, operand, y.operands[index]!))
  );
}
