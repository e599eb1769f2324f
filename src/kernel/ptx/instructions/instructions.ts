import { NoBody } from "../../ir/syntax.js";
import { listOf } from "../statements.js";
import type { Instructions, Step } from "../step.js";
import { choiceInstructions } from "./choices.js";
import { floatInstructions, isFloatType } from "./floats.js";
import { integerInstructions } from "./integers.js";
import { matrixInstructions } from "./matrices.js";
import { memoryInstructions } from "./memory.js";
import { warpInstructions } from "./warps.js";

const runtime = /^(?:vprintf|__assertfail|malloc|free)$/;

function call(step: Step): void {
  const { build, surroundings, operands } = step;
  const at = operands.findIndex((operand) => !operand.startsWith("("));
  const name = operands[at] ?? step.refuse();
  const addresses = (list = ""): number[] => listOf(list).map((each) => surroundings.symbol(each) ?? step.refuse());
  const [results, parameters] = [addresses(operands[at - 1]), addresses(operands[at + 1])];
  if (surroundings.call(name, parameters, results)) return;
  if (step.registers.typeOf(name)) step.refuse();
  if (!runtime.test(name)) throw new NoBody(name);
  const value = build.emit({ op: "call", name }, "i64");
  for (const result of results)
    surroundings.memory.addContents(result, [{ firstBit: 0, bits: 64, type: "i64", value }]);
}

/** Those that only compute, so that their results can stay unknown unless an address or a branch needs them. */
const opaque = (step: Step): void => step.unknown("asm", step.inputs(1));

const general: Instructions = {
  ...choiceInstructions,
  ...memoryInstructions,
  ...warpInstructions,
  ...matrixInstructions,
  call,
  "fns|isspacep|v(?:add|sub|avrg|absdiff|min|max|sh[lr]|mad|set)[24]?": opaque,
};

function finder(...tables: Instructions[]): (opcode: string) => ((step: Step) => void) | undefined {
  const rows = tables
    .flatMap((table) => Object.entries(table))
    .map(([name, lower]) => [new RegExp(`^(?:${name})$`), lower] as const);
  const found = new Map<string, ((step: Step) => void) | undefined>();
  return (opcode) => {
    if (!found.has(opcode)) found.set(opcode, rows.find(([pattern]) => pattern.test(opcode))?.[1]);
    return found.get(opcode);
  };
}

const [anyType, floats, integers] = [finder(general), finder(floatInstructions), finder(integerInstructions)];

export function lowerStep(step: Step): void {
  const { opcode } = step.statement;
  const type = step.types.at(-1);
  const typed =
    type && (isFloatType(type) ? floats(opcode) : integers(opcode) && (type.count > 1 ? opaque : integers(opcode)));
  (anyType(opcode) ?? typed ?? step.refuse())(step);
}
