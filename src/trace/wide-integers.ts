import type { Kernel, ValueId } from "../kernel/program.js";

const CARRIES_BITS = new Set(["add", "sub", "mul", "shl", "or", "xor", "phi", "select"]);
const NEEDS_EVERY_BIT = new Set(["lshr", "udiv", "urem", "srem", "xor", "store", "atomic", "bitcast"]);

/**
 * Which 64-bit integers need a bigint. Indices and addresses fit a double, which is many times faster; bit patterns
 * from memory and the products in hashes and random generators do not.
 */
export function wideIntegers(kernel: Kernel, argumentValues: readonly (number | bigint)[]): boolean[] {
  const { values } = kernel;
  const users = values.map((): ValueId[] => []);
  values.forEach(({ operands }, id) => operands.forEach((operand) => users[operand]!.push(id)));

  const mayOverflowDouble = (product: ValueId): boolean => {
    const reached = new Set([product]);
    for (const id of reached) {
      for (const user of users[id]!) {
        const { op, operands } = values[user]!;
        if ((op === "store" || op === "atomic") && operands[0] === id) continue;
        if (user === product || NEEDS_EVERY_BIT.has(op)) return true;
        if (CARRIES_BITS.has(op)) reached.add(user);
      }
    }
    return false;
  };

  const wide = new Set<ValueId>();
  values.forEach((value, id) => {
    if (value.type !== "i64") return;
    const seed =
      value.op === "constant"
        ? typeof value.value === "bigint"
        : value.op === "argument"
          ? typeof argumentValues[value.argument] === "bigint"
          : value.op === "mul" || value.op === "shl"
            ? mayOverflowDouble(id)
            : ["load", "atomic", "bitcast", "warp"].includes(value.op);
    if (seed) wide.add(id);
  });
  for (const id of wide) for (const user of users[id]!) if (values[user]!.type === "i64") wide.add(user);
  return values.map((_, id) => wide.has(id));
}
