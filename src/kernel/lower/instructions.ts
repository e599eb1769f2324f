import { type Instruction, type Operand, Unsupported } from "../ir/syntax.js";
import { componentType, type IrType, memberOffsets, partsOf, sizeOf } from "../ir/types.js";
import type { AtomicOp, ValueId } from "../program.js";
import { componentBits, lowerComponent } from "./arithmetic.js";
import { denseSlotsOf, extendSign, extractSlot, piecesOf, slotsOf } from "./bits.js";
import type { Builder } from "./builder.js";
import type { Context, Scalars } from "./context.js";
import { globalAddress } from "./variables.js";
import { lowerWide } from "./wide-integers.js";

const atomicUpdates: Partial<Record<string, AtomicOp>> = {
  ...Object.fromEntries(
    ["xchg", "add", "sub", "and", "or", "xor", "umin", "umax", "fadd", "fmin", "fmax"].map((op) => [op, op]),
  ),
  min: "smin",
  max: "smax",
  uinc_wrap: "incwrap",
  udec_wrap: "decwrap",
};

/** The scalars of an operand. `locals` holds the function's values so far. Undefined values are zero. */
export function lowerOperand(context: Context, locals: ReadonlyMap<string, Scalars>, operand: Operand): Scalars {
  const { build } = context;
  const lower = (part: Operand): Scalars => lowerOperand(context, locals, part);
  switch (operand.kind) {
    case "local": {
      const scalars = locals.get(operand.name);
      if (!scalars) throw new Unsupported(`the value %${operand.name} before its definition`);
      return scalars;
    }
    case "global":
      return [globalAddress(context, operand.name)];
    case "integer":
      return slotsOf(operand.type).map(({ type, firstBit, bits }) =>
        build.constant(type, BigInt.asUintN(bits, operand.value >> BigInt(firstBit))),
      );
    case "float":
      return slotsOf(operand.type).map(({ type }) => build.constant(type, operand.value));
    case "zero":
    case "undefined":
      return slotsOf(operand.type).map(({ type }) => build.constant(type, 0));
    case "aggregate":
      return operand.elements.flatMap(lower);
    case "bytes":
      return [...operand.bytes].map((byte) => build.constant("i8", byte));
    case "expression":
      return lowerInstruction(context, operand.instruction, operand.instruction.operands.map(lower));
  }
}

/** Any instruction but a phi, a call, an `alloca` or a block's exit. */
export function lowerInstruction(context: Context, instruction: Instruction, operands: readonly Scalars[]): Scalars {
  const { build } = context;
  const { opcode, type } = instruction;
  const [first, second, third] = operands as [Scalars, Scalars, Scalars];
  switch (opcode) {
    case "fence":
      return [];
    case "freeze":
    case "addrspacecast":
      return first;
    case "bitcast": {
      const pieces = piecesOf(denseSlotsOf(instruction.operands[0]!.type), first);
      return denseSlotsOf(type).map((slot) => extractSlot(build, pieces, slot));
    }
    case "getelementptr":
      return [elementAddress(build, instruction, operands)];
    case "load":
    case "store":
    case "atomicrmw":
    case "cmpxchg":
      return lowerAccess(context, instruction, operands);
    case "extractelement":
      return [pick(build, first, second[0]!)];
    case "insertelement": {
      const fixed = build.integerValue(third[0]!);
      return first.map((old, index) => {
        if (fixed !== undefined) return BigInt(index) === fixed ? second[0]! : old;
        return build.select(build.icmp("eq", third[0]!, build.like(third[0]!, index)), second[0]!, old);
      });
    }
    case "shufflevector":
      return third.map((index) => pick(build, [...first, ...second], index));
    case "extractvalue":
    case "insertvalue": {
      const start = firstScalarAt(instruction.operands[0]!.type, instruction.path!);
      return second
        ? first.toSpliced(start, second.length, ...second)
        : first.slice(start, start + slotsOf(type).length);
    }
    default: {
      const types = [type, ...instruction.operands.map((operand) => operand.type)];
      if (opcode === "select" && first.length === 1) {
        return build.components(second.length, (index) => build.select(first[0]!, second[index]!, third[index]!));
      }
      if (types.some((each) => componentBits(each) > 64)) return lowerWide(build, instruction, operands);
      return build.components(first.length, (index) =>
        lowerComponent(
          build,
          instruction,
          operands.map((scalars) => scalars[index]!),
        ),
      );
    }
  }
}

/** `choices[index]`, for an index that may vary. */
export function pick(build: Builder, choices: Scalars, index: ValueId): ValueId {
  const fixed = build.integerValue(index);
  if (fixed !== undefined) return choices[Number(fixed)] ?? choices[0]!;
  return choices.reduce((chosen, choice, at) =>
    build.select(build.icmp("eq", index, build.like(index, at)), choice, chosen),
  );
}

function lowerAccess(
  { build, memory, pointerLoads }: Context,
  instruction: Instruction,
  operands: readonly Scalars[],
): Scalars {
  const { opcode, keywords } = instruction;
  const [first, second, third] = operands as [Scalars, Scalars, Scalars];
  const at = opcode === "store" ? 1 : 0;
  const pointer = {
    ...memory.pointer(operands[at]![0]!, instruction.operands[at]!.type),
    alignment: instruction.alignment,
  };
  if (opcode === "load") {
    const loaded = memory.load(pointer, slotsOf(instruction.type));
    if (instruction.type.kind === "pointer") pointerLoads.push(loaded[0]!);
    return loaded;
  }
  if (opcode === "store") {
    memory.store(pointer, piecesOf(slotsOf(instruction.operands[0]!.type), first));
    return [];
  }
  if (opcode === "cmpxchg") {
    const old = memory.atomic("cmpxchg", pointer, second[0]!, third[0]!);
    return [old, build.icmp("eq", old, second[0]!)];
  }
  if (keywords.at(-1) === "fsub") return [memory.atomic("fadd", pointer, build.negate(second[0]!))];
  const update = atomicUpdates[keywords.at(-1)!];
  if (!update || second.length > 1) throw new Unsupported(`the atomic operation ${keywords.at(-1)}`);
  return [memory.atomic(update, pointer, second[0]!)];
}

function elementAddress(build: Builder, instruction: Instruction, operands: readonly Scalars[]): ValueId {
  if (operands.some((scalars) => scalars.length > 1)) throw new Unsupported("a vector of pointers");
  let address = operands[0]![0]!;
  let fixedBytes = 0n;
  let type: IrType = { kind: "array", count: 0, element: instruction.elementType! };
  for (let position = 1; position < operands.length; position++) {
    const index = extendSign(build, operands[position]![0]!, componentBits(instruction.operands[position]!.type));
    const fixed = build.integerValue(index);
    if (type.kind === "struct") {
      fixedBytes += BigInt(memberOffsets(type)[Number(fixed)]!);
      type = type.members[Number(fixed)]!;
      continue;
    }
    type = type.kind === "array" ? type.element : componentType(type);
    if (fixed !== undefined) fixedBytes += fixed * BigInt(sizeOf(type));
    else address = build.advance(address, build.opWith("mul", build.resize(index, "i64", "sext"), sizeOf(type)));
  }
  return build.advanceBy(address, fixedBytes);
}

function firstScalarAt(type: IrType, [index, ...rest]: readonly number[]): number {
  if (index === undefined) return 0;
  const parts = partsOf(type);
  const before = parts.slice(0, index).reduce((count, part) => count + slotsOf(part.type).length, 0);
  return before + firstScalarAt(parts[index]!.type, rest);
}
