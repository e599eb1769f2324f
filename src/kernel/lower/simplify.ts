import type { CastOp, FloatOp, IntegerOp, ScalarType, Value, ValueId } from "../program.js";
import { integerBits, isFloat } from "../scalars.js";

/** What simplifying needs of a `Builder`. */
interface Builder {
  readonly values: readonly Value[];
  constant(type: ScalarType, value: number | bigint): ValueId;
  typeOf(id: ValueId): ScalarType;
  integerValue(id: ValueId): bigint | undefined;
  op(op: IntegerOp | FloatOp, left: ValueId, right: ValueId): ValueId;
  opWith(op: IntegerOp | FloatOp, left: ValueId, right: number | bigint): ValueId;
  cast(op: CastOp, value: ValueId, type: ScalarType): ValueId;
}

const folders: Partial<Record<string, (left: bigint, right: bigint, bits: number) => bigint>> = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  shl: (a, b) => a << (b & 63n),
  ashr: (a, b) => a >> (b & 63n),
  lshr: (a, b, bits) => BigInt.asUintN(bits, a) >> (b & 63n),
};

/**
 * An equal but plainer value, if there is one. Besides folding constants, it undoes the bit tricks in which LLVM hides
 * index arithmetic.
 */
export function simplify(build: Builder, op: IntegerOp | FloatOp, left: ValueId, right: ValueId): ValueId | undefined {
  const type = build.typeOf(left);
  const [a, b] = [build.integerValue(left), build.integerValue(right)];
  const fold = folders[op];
  if (fold && a !== undefined && b !== undefined) return build.constant(type, fold(a, b, integerBits(type)));
  if (a === 0n && (op === "add" || op === "or")) return right;
  if (b === undefined) return undefined;
  if (b === 0n && /^(?:add|sub|x?or|shl|[la]shr)$/.test(op)) return left;
  if (b === 0n && (op === "mul" || op === "and")) return right;
  if ((b === 1n && op === "mul") || (b === -1n && op === "and")) return left;
  if (b === -1n && op === "xor") return build.op("sub", right, left);
  if (type !== "i64") return undefined;
  if (op === "and" && b === 0xffffffffn) return build.cast("zext", build.cast("trunc", left, "i32"), "i64");
  if (op === "ashr" && b > 0n && b <= 32n) {
    const upper = upperWord(build, left);
    if (upper !== undefined) return build.opWith("mul", build.cast("sext", upper, "i64"), 1n << (32n - b));
  }
  return undefined;
}

export function simplifyCast(build: Builder, op: CastOp, id: ValueId, type: ScalarType): ValueId | undefined {
  const value = build.values[id]!;
  const source = value.operands[0];
  const undoes = op === "bitcast" ? value.op === op : op === "trunc" && (value.op === "zext" || value.op === "sext");
  if (undoes && build.typeOf(source!) === type) return source;
  const constant = build.integerValue(id);
  if (constant === undefined || isFloat(type)) return undefined;
  return build.constant(
    type,
    (op === "sext" ? BigInt.asIntN : BigInt.asUintN)(integerBits(build.typeOf(id)), constant),
  );
}

/** The upper 32 bits of a sum whose lower 32 are plainly zero: LLVM writes `(long)(int)x` as `x << 32 >> 32`. */
function upperWord(build: Builder, id: ValueId, depth = 8): ValueId | undefined {
  const constant = build.integerValue(id);
  if (constant !== undefined) return constant % 2n ** 32n === 0n ? build.constant("i32", constant >> 32n) : undefined;
  const { op, operands } = build.values[id]!;
  if (depth === 0 || (op !== "shl" && op !== "mul" && op !== "add" && op !== "sub")) return undefined;
  const [left, right] = operands as [ValueId, ValueId];
  const lower = (word: ValueId): ValueId => build.cast("trunc", word, "i32");
  if (op === "shl") {
    const shift = build.integerValue(right) ?? 0n;
    return shift >= 32n ? build.opWith("shl", lower(left), shift - 32n) : undefined;
  }
  const [a, b] = [upperWord(build, left, depth - 1), upperWord(build, right, depth - 1)];
  if (op !== "mul") return a === undefined || b === undefined ? undefined : build.op(op, a, b);
  if (a !== undefined) return build.op("mul", a, lower(right));
  return b === undefined ? undefined : build.op("mul", lower(left), b);
}
