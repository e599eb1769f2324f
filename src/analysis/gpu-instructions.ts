import type { GpuClass } from "../chip/instruction-classes.js";
import type { Kernel, Value, ValueId } from "../kernel/program.js";
import { isFloat } from "../kernel/scalars.js";
import { memoized } from "../support/memoized.js";
import { instructionClasses, strengthReduced } from "./instructions.js";

export const usersOf = memoized(({ values }: Kernel): readonly (readonly ValueId[])[] => {
  const users = values.map((): ValueId[] => []);
  values.forEach(({ operands }, id) => operands.forEach((operand) => users[operand]!.push(id)));
  return users;
});

/** An address without the constant that an instruction can add to it. */
export function baseOf({ values }: Kernel, address: ValueId): ValueId {
  for (;;) {
    const { op, operands } = values[address]!;
    if (op !== "add" || values[operands[1]!]!.op !== "constant") return address;
    address = operands[0]!;
  }
}

/** The sums of a constant that end up only in addresses, whose instructions have a field for it. */
export const foldedOffsets = memoized((kernel: Kernel): readonly boolean[] => {
  const { values } = kernel;
  const users = usersOf(kernel);
  const onlyAddresses: boolean[] = [];
  for (let id = values.length - 1; id >= 0; id--) {
    onlyAddresses[id] = users[id]!.every((user) => {
      const { op, operands } = values[user]!;
      return "site" in values[user]!
        ? operands.lastIndexOf(id) === 0
        : /^(?:add|[sz]ext|mul|shl)$/.test(op) && onlyAddresses[user];
    });
  }
  return values.map(
    ({ op, operands }, id) => op === "add" && onlyAddresses[id]! && values[operands[1]!]!.op === "constant",
  );
});

/** What a GPU's compiler makes of each value. A product of matrices is costed apart. */
export const gpuClasses = memoized((kernel: Kernel): readonly (GpuClass | "free")[] => {
  const { values, sites } = kernel;
  const [general, users, folded] = [instructionClasses(kernel), usersOf(kernel), foldedOffsets(kernel)];
  const isConstant = (id: ValueId | undefined): boolean => values[id ?? -1]?.op === "constant";
  const isScaling = ({ operands }: Value): boolean => {
    const factor = values[operands[1]!]!;
    return factor.op === "constant" && Number.isInteger(Math.log2(Math.abs(Number(factor.value))));
  };
  /** An addition takes one product into a multiply-add. */
  const fusesInto = (id: ValueId, sums: RegExp): boolean =>
    users[id]!.length === 1 &&
    sums.test(values[users[id]![0]!]!.op) &&
    values[users[id]![0]!]!.operands.find((each) => values[each]!.op === values[id]!.op) === id;
  const isProduct = (id: ValueId): boolean =>
    values[id]!.op === "mul" && !isScaling(values[id]!) && !strengthReduced(kernel).has(id);
  // Neighbouring addresses are computed once, and differ only in their instructions' offsets.
  const origins: ValueId[] = [];
  const seen = new Map<string, ValueId>();
  const repeats = values.map(({ op, operands, block }, id) => {
    const sources = operands.map((operand) => origins[operand] ?? operand);
    origins[id] = folded[id] ? sources[0]! : id;
    if (folded[id] || !/^(?:add|[sz]ext|mul|shl)$/.test(op)) return folded[id];
    const key = `${block} ${op} ${sources.join()}`;
    if (!seen.has(key)) seen.set(key, id);
    return (origins[id] = seen.get(key)!) !== id;
  });

  return values.map((value, id): GpuClass | "free" => {
    const { op, type, operands } = value;
    const own = general[id]!;
    if (op === "call") return value.implied || value.matrix ? "free" : "integer";
    if (op === "access" && sites[value.site]!.asynchronous && own === "store") return "free";
    if (op === "warp") return value.implied ? "free" : value.exchange === "ballot" ? "integer" : "shuffle";
    if (value.implied || repeats[id] || (value.packed && type === "f16" && op !== "fpcast")) return "free";
    if (isProduct(id)) return fusesInto(id, /^add$/) ? "free" : "integerMultiply";
    if (op === "add" && operands.some((each) => isProduct(each) && fusesInto(each, /^add$/))) return "integerMultiply";
    if (own === "free") return own;
    const name = op === "math" ? value.name : op;
    const from = values[operands[0] ?? id]!.type;
    if (/^bfloats_(?:fma|min|max)$/.test(name)) return "half";
    if (/^\w+s_of_\w+s$/.test(name)) return "widen";
    if (/mulhi$/.test(name)) return "integerMultiply";
    if (
      name === "fabs" ||
      (op === "fsub" && isConstant(operands[0]) && Object.is((values[operands[0]!] as { value?: unknown }).value, -0))
    )
      return "free";
    if (op === "fmul" && fusesInto(id, /^f(?:add|sub)$/)) return "free";
    if (/^[su]itofp$/.test(op)) return type !== "f64" && from !== "i64" ? "widen" : "convert";
    if (op === "fpcast") return type !== "f64" && from !== "f64" ? "widen" : "convert";
    if (/^(?:fpto[su]i|floor|ceil|trunc|rint|round)$/.test(name)) return "convert";
    if (/^(?:fcmp|fmin|fmax)$/.test(name) || (op === "select" && isFloat(type))) return "compare";
    if (/^exp/.test(name) && type !== "f64") return "exponential";
    return own === "float" && type === "f16" ? "half" : own;
  });
});
