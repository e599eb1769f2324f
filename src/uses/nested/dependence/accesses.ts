import type { Loop, ValueId } from "../../../kernel/program.js";
import { scalarBytes } from "../../../kernel/scalars.js";
import { holds } from "../../../kernel/uniformity.js";
import { isCopy, sourceName, type WrittenCode } from "./variables.js";

/** Where a pointer comes from, before any arithmetic on it. */
export interface Origin {
  readonly root: ValueId;
  /** As the access spells it, and as it is called where it comes from. */
  readonly name: string;
  readonly firstName: string;
  /** The assignments to `restrict` variables that it has passed through. */
  readonly restricts: readonly ValueId[];
}

/** A load, store or atomic of one scalar. */
export interface Access extends Origin {
  readonly id: ValueId;
  readonly address: ValueId;
  readonly writes: boolean;
  readonly bytes: number;
  /** Its own type and those of the array's fields. */
  readonly types: readonly string[];
}

const UNNAMED = "the pointer of line";
const ALLOCATORS = /^(?:malloc|calloc|aligned_alloc)$/;

/** A call that may read or write any memory. */
export function isOpaqueCall({ values }: WrittenCode, id: ValueId): boolean {
  const value = values[id]!;
  return value.op === "call" && !/^omp_get_(?:thread_num|num_threads|max_threads)$/.test(value.name);
}

export function valuesIn({ blocks }: WrittenCode, { header, latch }: Loop): ValueId[] {
  return blocks.slice(header, latch + 1).flatMap(({ values }) => values);
}

export function accessOf(code: WrittenCode, id: ValueId): Access | undefined {
  const value = code.values[id]!;
  if (value.op !== "load" && value.op !== "store" && value.op !== "atomic") return undefined;
  const { type } = value.op === "store" ? code.values[value.operands[1]!]! : value;
  if (type === "void") return undefined;
  const origin = originOf(code, value.operands[0]!);
  const root = code.values[origin.root]!;
  const fields = root.op === "region" ? code.regions[root.region]!.element.fields : [];
  // memcpy, memset and the assignment of a struct move words, whatever the memory holds.
  const mayBeWords =
    type === "i32" &&
    root.op !== "region" &&
    (code.sites[value.site]!.bytes > 4 || (value.op === "store" && code.values[value.operands[1]!]!.op === "load"));
  const types = [mayBeWords ? "i8" : type, ...fields.map((field) => field.type)];
  return { ...origin, id, address: value.operands[0]!, writes: value.op !== "load", bytes: scalarBytes(type), types };
}

function originOf(code: WrittenCode, id: ValueId): Origin {
  const value = code.values[id]!;
  const variable = code.variables.get(id);
  const source = value.op === "add" || isCopy(code, id) ? value.operands[0] : steppedFrom(code, id);
  if (source === undefined) {
    const name = variable?.name ?? rootName(code, id);
    return { root: id, name, firstName: name, restricts: [] };
  }
  const origin = originOf(code, source);
  const name = variable?.name ?? origin.name;
  const firstName = origin.firstName.startsWith(UNNAMED) ? name : origin.firstName;
  return { ...origin, name, firstName, restricts: variable?.restrict ? [...origin.restricts, id] : origin.restricts };
}

/** The first value of a pointer that a loop only moves along. */
function steppedFrom(code: WrittenCode, phi: ValueId): ValueId | undefined {
  const { op, operands, block } = code.values[phi]!;
  if (op !== "phi" || operands.length !== 2 || !code.loops.some(({ header }) => header === block)) return undefined;
  let next = operands[1]!;
  while (code.values[next]!.op === "add" || isCopy(code, next)) next = code.values[next]!.operands[0]!;
  return next === phi ? operands[0] : undefined;
}

function rootName(code: WrittenCode, id: ValueId): string {
  const value = code.values[id]!;
  if (value.op === "region") return sourceName(code.regions[value.region]!.name);
  if (value.op !== "load") return `${UNNAMED} ${value.line}`;
  const { name } = originOf(code, value.operands[0]!);
  return code.values[value.operands[0]!]!.op === "region" ? name : `${name}[…]`;
}

/** Whether C's rules keep two accesses apart throughout a loop, when their pointers have different origins. */
export function neverAlias(code: WrittenCode, loop: Loop, a: Access, b: Access): boolean {
  const excludes = (one: Access, other: Access): boolean =>
    !/^(?:phi|select|call)$/.test(code.values[other.root]!.op) &&
    one.restricts.some((id) => !holds(loop, code.values[id]!.block) && !other.restricts.includes(id));
  const [first, second] = [kindOf(code, a.root), kindOf(code, b.root)];
  const isNew = (one: string, other: string): boolean => one === "made here" && other !== "unknown";
  const mayPun = [a, b].some(({ types }) => types.includes("i8")) || a.types.some((type) => b.types.includes(type));
  return (
    !mayPun ||
    excludes(a, b) ||
    excludes(b, a) ||
    [first, second].includes("constant") ||
    (a.root !== b.root && (isNew(first, second) || isNew(second, first) || (first === "global" && second === "global")))
  );
}

function kindOf(code: WrittenCode, root: ValueId): "made here" | "parameter" | "global" | "constant" | "unknown" {
  const value = code.values[root]!;
  if (value.op === "call" && ALLOCATORS.test(value.name)) return "made here";
  if (value.op !== "region") return "unknown";
  const { space, parameter } = code.regions[value.region]!;
  if (space === "private") return "made here";
  return parameter !== undefined ? "parameter" : space === "constant" ? "constant" : "global";
}
