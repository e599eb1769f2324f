import { type Instruction, Unsupported } from "../ir/syntax.js";
import { slotsOf } from "../lower/bits.js";
import type { Context, Scalars } from "../lower/context.js";
import type { ScalarType, ValueId } from "../program.js";
import { lowerBody } from "./body.js";
import { CARRY } from "./instructions/integers.js";
import { withoutComments } from "./module.js";
import { statementsOf } from "./statements.js";

/** AMD's instructions that only compute on registers. `v_cmpx` switches lanes off. */
const amdArithmetic = /^(?:\s*v_(?!cmpx|mbcnt)\w+\b(?:(?!\b(?:exec|m0|ttmp))[^\n;])*[\n;]?)+\s*$/;

/** Lowers inline PTX. Gives nothing for AMD's arithmetic, which may stay opaque, and refuses any other assembly. */
export function lowerAssembly(
  context: Context,
  instruction: Instruction,
  args: readonly Scalars[],
): Scalars | undefined {
  const { build, memory } = context;
  const { constraints } = instruction.assembly!;
  const text = withoutComments(instruction.assembly!.text)
    .replaceAll("${:uid}", "")
    .replace(/\$\{(\d+)(?::\w+)?\}/g, "$$$1")
    .replaceAll("$$", "$");
  const describe = ({ text: shown }: { text: string }): string =>
    `the inline assembly "${shown.replace(/\$(\d)/g, "%$1")}". Write it in plain code or with built-in functions`;
  const statements = statementsOf(text, 0);
  const hasPointer = instruction.operands.some(({ type }) => type.kind === "pointer");
  if (constraints.some((constraint) => constraint.includes("*")) || args.some((scalars) => scalars.length !== 1))
    throw new Unsupported(describe(statements[0] ?? { text }));
  if (amdArithmetic.test(text) && !hasPointer) return undefined;

  const resultTypes = slotsOf(instruction.type).map(({ type }) => type);
  const results = resultTypes.map((_, index) => `$${index}`);
  const types = new Map<string, ScalarType>(resultTypes.map((type, index) => [results[index]!, type]));
  const values = new Map<string, ValueId>();
  constraints
    .filter((constraint) => !/^[=~]/.test(constraint))
    .forEach((constraint, index) => {
      // A number ties the input to that output.
      const name = `$${/^\d+$/.test(constraint) ? constraint : results.length + index}`;
      values.set(name, args[index]![0]!);
      if (!types.has(name)) types.set(name, build.typeOf(args[index]![0]!));
    });
  // A chain of additions is often written as one statement for each.
  if (context.carry?.block === build.block) values.set(CARRY, context.carry.value);
  const { line } = build;
  const surroundings = { build, memory, describe, symbol: () => undefined, lineOf: () => line, call: () => false };
  const after = lowerBody(surroundings, statements, { types, values, results });
  if (after.has(CARRY)) context.carry = { block: build.block, value: after.get(CARRY)! };
  return results.map((name, index) =>
    build.cast("bitcast", after.get(name) ?? build.constant(resultTypes[index]!, 0), resultTypes[index]!),
  );
}
