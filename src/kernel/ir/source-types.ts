import type { ElementLayout, ScalarType } from "../program.js";
import type { Metadata, MetadataNode } from "./metadata.js";

/** One scalar of a type as the source declares it. */
export interface SourceField {
  /** What follows the variable's name to reach it, such as `.size.x`. */
  readonly path: string;
  readonly offset: number;
  readonly type: ScalarType;
  readonly unsigned: boolean;
  readonly pointer?: { readonly target: string | undefined; readonly addressSpace: number };
}

const transparentTags = /^DW_TAG_(?:typedef|(?:const|volatile|restrict|atomic)_type)$/;
const pointerTags = /^DW_TAG_(?:pointer|reference|rvalue_reference)_type$/;
const qualifiers: Partial<Record<string, string>> = { DW_TAG_const_type: "const ", DW_TAG_volatile_type: "volatile " };
/** An element with more scalars than this is filled as if it were made of its first. */
const mostLayoutFields = 4096;

/** The names, signs and layouts that debug information holds and LLVM's own types have lost. */
export class SourceTypes {
  readonly #metadata: Metadata;

  constructor(metadata: Metadata) {
    this.#metadata = metadata;
  }

  /** The type without its aliases and qualifiers. */
  resolve(reference: string | undefined): MetadataNode {
    let node = this.#metadata.node(reference);
    while (transparentTags.test(node.tag ?? "")) node = this.#metadata.node(node.baseType);
    return node;
  }

  bytes(reference: string | undefined): number {
    return Number(this.resolve(reference).size ?? 0) / 8;
  }

  spelling(reference: string | undefined): string {
    const { name, tag = "", baseType, class: kind } = this.#metadata.node(reference);
    if (name !== undefined) return name;
    if (kind === undefined) return "void";
    if (pointerTags.test(tag)) return `${this.spelling(baseType)}*`;
    if (tag === "DW_TAG_array_type") return `${this.spelling(baseType)}[]`;
    return baseType === undefined ? "struct" : (qualifiers[tag] ?? "") + this.spelling(baseType);
  }

  /** The type itself, or that of an array's elements. */
  elementOf(reference: string | undefined): string | undefined {
    const node = this.resolve(reference);
    return node.tag === "DW_TAG_array_type" && !isVector(node) ? this.elementOf(node.baseType) : reference;
  }

  /** The layout of a type, or of the elements of an array. `void` and incomplete types count as bytes. */
  element(type: string | undefined): ElementLayout {
    const reference = this.elementOf(type);
    const fields: { offset: number; type: ScalarType }[] = [];
    for (const { offset, type } of this.fields(reference)) {
      if (fields.push({ offset, type }) > mostLayoutFields) return scalarLayout(fields[0]!.type);
    }
    return fields.length > 0 ? { bytes: this.bytes(reference), fields } : scalarLayout("i8");
  }

  *fields(reference: string | undefined, path = "", offset = 0): Generator<SourceField> {
    const node = this.resolve(reference);
    if (pointerTags.test(node.tag ?? "")) {
      const pointer = { target: node.baseType, addressSpace: Number(node.dwarfAddressSpace ?? 0) };
      yield { path, offset, type: "i64", unsigned: true, pointer };
    } else if (node.tag === "DW_TAG_array_type") yield* this.#elements(node, path, offset);
    else if (node.class === "DIBasicType" || node.tag === "DW_TAG_enumeration_type") {
      const { encoding = "", name } = node.baseType ? this.resolve(node.baseType) : node;
      const type = `${encoding === "DW_ATE_float" && name !== "__bf16" ? "f" : "i"}${node.size}`;
      if (isScalarType(type)) yield { path, offset, type, unsigned: /unsigned|boolean|UTF/.test(encoding) };
    } else yield* this.#members(node, path, offset);
  }

  *#elements(node: MetadataNode, path: string, offset: number): Generator<SourceField> {
    const extents = this.#metadata.list(node.elements).map((range) => Number(this.#metadata.node(range).count) || 0);
    const count = extents.reduce((product, extent) => product * Math.max(0, extent), 1);
    for (let index = 0; index < count; index++) {
      const component = count <= 4 ? `.${"xyzw"[index]}` : `.s${index.toString(16)}`;
      const suffix = isVector(node) ? component : subscripts(index, extents);
      yield* this.fields(node.baseType, path + suffix, offset + index * this.bytes(node.baseType));
    }
  }

  *#members(node: MetadataNode, path: string, offset: number): Generator<SourceField> {
    let covered = 0;
    for (const member of this.#metadata.list(node.elements).map((reference) => this.#metadata.node(reference))) {
      if (!/^DW_TAG_(?:member|inheritance)$/.test(member.tag ?? "") || member.flags?.includes("StaticMember")) continue;
      const isBitField = member.flags?.includes("BitField");
      const start = Number((isBitField ? member.extraData?.slice("i64 ".length) : member.offset) ?? 0) / 8;
      // A union, or a word of bit fields, goes by its first member.
      if (start < covered) continue;
      for (const field of this.fields(member.baseType, member.name ? `${path}.${member.name}` : path, offset + start)) {
        covered = start + this.bytes(member.baseType);
        yield field;
      }
    }
  }
}

export function scalarLayout(type: ScalarType): ElementLayout {
  return { bytes: Math.ceil(Number(type.slice(1)) / 8), fields: [{ offset: 0, type }] };
}

function isScalarType(name: string): name is ScalarType {
  return /^(?:i8|[if](?:16|32|64))$/.test(name);
}

function isVector(node: MetadataNode): boolean {
  return node.flags?.includes("DIFlagVector") ?? false;
}

function subscripts(index: number, extents: readonly number[]): string {
  if (extents.length <= 1) return `[${index}]`;
  const last = extents.at(-1)!;
  return `${subscripts(Math.floor(index / last), extents.slice(0, -1))}[${index % last}]`;
}
