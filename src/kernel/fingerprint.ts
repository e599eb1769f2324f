import { createHash } from "node:crypto";
import type { Kernel, ValueId } from "./program.js";

/**
 * Equal for kernels that touch the same memory under the same conditions, whatever their lines and the numbering of their
 * values. With `stored`, they must also write the same values.
 */
export function fingerprint({ values, blocks, sites, regions, arguments: args }: Kernel, stored = false): string {
  const numbers = new Map<ValueId, number>();
  const numberOf = (id: ValueId): number => numbers.get(id) ?? numbers.set(id, numbers.size).get(id)!;
  const hash = createHash("sha256");
  for (const { exit, values: ids } of blocks) {
    hash.update(JSON.stringify(exit.kind === "branch" ? { ...exit, condition: numberOf(exit.condition) } : exit));
    for (const id of ids) {
      const value = values[id]!;
      const isEffect = value.op === "access" || value.op === "barrier";
      // What is stored outside the buffers may come back as an address.
      const isKept =
        (value.op === "store" || value.op === "atomic") && (stored || sites[value.site]!.space !== "global");
      if (isEffect || isKept) numberOf(id);
    }
  }
  for (const id of numbers.keys()) {
    const value = values[id]!;
    const described = {
      ...value,
      line: undefined,
      operands: value.operands.map(numberOf),
      ...("site" in value && { site: [sites[value.site]!.op, sites[value.site]!.bytes] }),
      ...(value.op === "constant" && { value: String(value.value) }),
      ...(value.op === "argument" && { argument: args[value.argument]!.name }),
      ...(value.op === "region" && { region: [regions[value.region]!.name, regions[value.region]!.initial?.join()] }),
    };
    hash.update(JSON.stringify(described));
  }
  return hash.digest("hex");
}
