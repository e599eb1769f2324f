import type { ValueId } from "../program.js";
import { integerBits } from "../scalars.js";
import type { Builder } from "./builder.js";

/** No CUDA block has more threads along an axis. */
const LOCAL_ID_BITS = 1023n;
const DEEPEST = 200;

/** For each integer of a draft, the bits that can be set in it. */
export function possibleBits(build: Builder): (id: ValueId) => bigint {
  const known = new Map<ValueId, bigint>();
  const bitsOf = (id: ValueId, depth: number): bigint => {
    let bits = known.get(id);
    if (bits === undefined) {
      const all = (1n << BigInt(integerBits(build.typeOf(id)))) - 1n;
      // What is met again on the way round a loop can be anything.
      known.set(id, all);
      bits = depth > DEEPEST ? all : derived(build, id, (operand) => bitsOf(operand, depth + 1)) & all;
      known.set(id, bits);
    }
    return bits;
  };
  return (id) => bitsOf(id, 0);
}

/** The greatest power of two that divides whatever has these possible bits; 0 if it has none. */
export function lowestBit(bits: bigint): bigint {
  return bits & -bits;
}

function upTo(bits: bigint): bigint {
  return (1n << BigInt(bits.toString(2).length)) - 1n;
}

function derived(build: Builder, id: ValueId, bitsOf: (operand: ValueId) => bigint): bigint {
  const value = build.values[id]!;
  const [first, second, third] = value.operands as [ValueId, ValueId, ValueId];
  const shift = /^(?:shl|[la]shr)$/.test(value.op) ? build.integerValue(second) : undefined;
  const mayBeNegative = (operand: ValueId): boolean =>
    bitsOf(operand) >> BigInt(integerBits(build.typeOf(operand)) - 1) !== 0n;
  switch (value.op) {
    case "constant":
      return build.integerValue(id) ?? -1n;
    case "launch":
      return value.query === "lane" ? 127n : value.query === "localId" ? LOCAL_ID_BITS : -1n;
    case "and":
      return bitsOf(first) & bitsOf(second);
    case "or":
    case "xor":
    case "smin":
    case "smax":
    case "umin":
    case "umax":
      return bitsOf(first) | bitsOf(second);
    case "select":
      return bitsOf(second) | bitsOf(third);
    case "add": {
      const [a, b] = [bitsOf(first), bitsOf(second)];
      return (a & b) === 0n ? a | b : upTo(a + b) & -lowestBit(a | b);
    }
    case "sub":
      return -lowestBit(bitsOf(first) | bitsOf(second));
    case "mul":
      return upTo(bitsOf(first) * bitsOf(second)) & -(lowestBit(bitsOf(first)) * lowestBit(bitsOf(second)));
    case "shl":
      return shift === undefined ? -lowestBit(bitsOf(first)) : bitsOf(first) << (shift & 63n);
    case "lshr":
    case "ashr":
      if (value.op === "ashr" && mayBeNegative(first)) return -1n;
      return shift === undefined ? upTo(bitsOf(first)) : bitsOf(first) >> (shift & 63n);
    case "udiv":
      return upTo(bitsOf(first));
    case "urem":
      return upTo(bitsOf(second));
    case "sext":
      return mayBeNegative(first) ? bitsOf(first) | (-1n << BigInt(integerBits(build.typeOf(first)))) : bitsOf(first);
    case "zext":
    case "trunc":
      return bitsOf(first);
    case "phi": {
      const incoming = [...build.incoming.get(id)!.values()];
      const steps = incoming.map((each) => stepOf(build, id, each));
      const bits = incoming.reduce((all, each, at) => all | bitsOf(steps[at] ?? each), 0n);
      return steps.some((step) => step !== undefined) ? -lowestBit(bits) : bits;
    }
    default:
      return -1n;
  }
}

/** What is added to the phi to give `next`, if that is how it is made. */
export function stepOf({ values }: Builder, phi: ValueId, next: ValueId): ValueId | undefined {
  const { op, operands } = values[next]!;
  return op === "add" && operands.includes(phi) ? operands[operands[0] === phi ? 1 : 0] : undefined;
}

/** Compilers write a sum as an `or` where no carry can arise, and PTX does not mark those. */
export function restoreSums(build: Builder): void {
  const bitsOf = possibleBits(build);
  build.values.forEach((value, id) => {
    if (value.op !== "or" || value.type === "i1") return;
    if ((bitsOf(value.operands[0]!) & bitsOf(value.operands[1]!)) === 0n) build.values[id] = { ...value, op: "add" };
  });
}
