import { roundUp } from "../../support/round-up.js";
import type { FloatType } from "../program.js";

export type LeafType =
  | { readonly kind: "integer"; readonly bits: number }
  | { readonly kind: "float"; readonly type: FloatType }
  /** Also the opaque handles of images, samplers and events. */
  | { readonly kind: "pointer"; readonly addressSpace: number };

/** An LLVM type. Labels and metadata count as `void`. */
export type IrType =
  | LeafType
  | { readonly kind: "void" }
  | { readonly kind: "vector" | "array"; readonly count: number; readonly element: IrType }
  | { readonly kind: "struct"; readonly members: readonly IrType[]; readonly packed: boolean };

export interface Leaf {
  readonly offset: number;
  readonly type: LeafType;
}

export const voidType: IrType = { kind: "void" };
export const pointerType: LeafType = { kind: "pointer", addressSpace: 0 };

export function integerType(bits: number): LeafType {
  return { kind: "integer", bits };
}

/** The type of one component of a vector; any other type is its own component. */
export function componentType(type: IrType): IrType {
  return type.kind === "vector" ? type.element : type;
}

export function leafBits(type: LeafType): number {
  if (type.kind === "integer") return type.bits;
  return type.kind === "float" ? Number(type.type.slice(1)) : 64;
}

/** The distance between neighbours in an array, padding included. */
export function sizeOf(type: IrType): number {
  switch (type.kind) {
    case "void":
      return 0;
    case "array":
      return type.count * sizeOf(type.element);
    case "vector":
      return powerOfTwoAbove(type.count * sizeOf(type.element));
    case "struct":
      return roundUp(memberOffsets(type).at(-1)!, alignmentOf(type));
    default:
      return powerOfTwoAbove(leafBits(type) / 8);
  }
}

/** Where each member starts, then where the last ends. */
export function memberOffsets({ members, packed }: IrType & { kind: "struct" }): number[] {
  let end = 0;
  const starts = members.map((member) => {
    const start = packed ? end : roundUp(end, alignmentOf(member));
    end = start + sizeOf(member);
    return start;
  });
  return [...starts, end];
}

/** The direct parts of a vector, array or struct, with their offsets. */
export function partsOf(type: IrType): { offset: number; type: IrType }[] {
  if (type.kind === "struct") {
    const offsets = memberOffsets(type);
    return type.members.map((member, index) => ({ offset: offsets[index]!, type: member }));
  }
  if (!("element" in type)) return [];
  const step = sizeOf(type.element);
  return Array.from({ length: type.count }, (_, index) => ({ offset: index * step, type: type.element }));
}

/** The scalars of a type, in memory order. */
export function leavesOf(type: IrType, offset = 0): Leaf[] {
  if (isLeaf(type)) return [{ offset, type }];
  return partsOf(type).flatMap((part) => leavesOf(part.type, offset + part.offset));
}

export function isLeaf(type: IrType): type is LeafType {
  return type.kind === "integer" || type.kind === "float" || type.kind === "pointer";
}

function alignmentOf(type: IrType): number {
  if (type.kind === "array") return alignmentOf(type.element);
  if (type.kind === "struct") return type.packed ? 1 : Math.max(1, ...type.members.map(alignmentOf));
  return Math.max(1, sizeOf(type));
}

function powerOfTwoAbove(bytes: number): number {
  return 2 ** Math.ceil(Math.log2(Math.max(1, bytes)));
}
