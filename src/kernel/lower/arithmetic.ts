import type { Instruction } from "../ir/syntax.js";
import { componentType, type IrType, isLeaf, leafBits } from "../ir/types.js";
import type { FloatOp, FloatPredicate, IntegerOp, IntegerPredicate, ValueId } from "../program.js";
import { extendSign, keepLowBits, scalarOf } from "./bits.js";
import type { Builder } from "./builder.js";

export function componentBits(type: IrType): number {
  const component = componentType(type);
  return isLeaf(component) ? leafBits(component) : 0;
}

/** One component of an instruction that works component by component. */
export function lowerComponent(build: Builder, instruction: Instruction, operands: readonly ValueId[]): ValueId {
  const { opcode, keywords } = instruction;
  const [left, right, third] = operands as [ValueId, ValueId, ValueId];
  const type = scalarOf(componentType(instruction.type));
  const signed = (value: ValueId): ValueId => extendSign(build, value, componentBits(instruction.operands[0]!.type));
  const wrapped = (value: ValueId): ValueId => keepLowBits(build, value, componentBits(instruction.type));
  const predicate = keywords.at(-1)!;
  switch (opcode) {
    case "select":
      return build.select(left, right, third);
    case "fneg":
      return build.negate(left);
    case "icmp":
      return predicate.startsWith("s")
        ? build.icmp(predicate as IntegerPredicate, signed(left), signed(right))
        : build.icmp(predicate as IntegerPredicate, left, right);
    case "fcmp":
      return /^(?:true|false)$/.test(predicate)
        ? build.constant("i1", Number(predicate === "true"))
        : build.fcmp(predicate as FloatPredicate, left, right);
    case "zext":
      // Where the sign is known to be clear, either extension will do, and the signed one keeps a sum a sum.
      return keywords.includes("nneg") ? build.resize(left, type, "sext") : build.resize(left, type);
    case "trunc":
    case "ptrtoint":
    case "ptrtoaddr":
    case "inttoptr":
      return wrapped(build.resize(left, type));
    case "sext":
      return wrapped(build.resize(signed(left), type, "sext"));
    case "fptrunc":
    case "fpext":
      return build.cast("fpcast", left, type);
    case "fptosi":
    case "fptoui":
      return wrapped(build.cast(opcode, left, type));
    case "sitofp":
      return build.cast(opcode, signed(left), type);
    case "uitofp":
      return build.cast(opcode, left, type);
    case "sdiv":
    case "srem":
      return wrapped(build.op(opcode, signed(left), signed(right)));
    case "ashr":
      return wrapped(build.op(opcode, signed(left), right));
    case "or":
      return build.op(keywords.includes("disjoint") && type !== "i1" ? "add" : "or", left, right);
    default:
      return wrapped(build.op(opcode as IntegerOp | FloatOp, left, right));
  }
}
