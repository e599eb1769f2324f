import { scalarLayout } from "../ir/source-types.js";
import { extractSlot, type Piece, type Slot } from "../lower/bits.js";
import type { Context } from "../lower/context.js";
import { argumentValue } from "../lower/parameters.js";
import type { Parameter, ScalarType, ValueId } from "../program.js";
import { integerBits, scalarBytes } from "../scalars.js";
import type { Declaration } from "./module.js";
import { ptxType } from "./types.js";

/** A parameter as the source declares it, where the source is known. */
export interface Declared {
  readonly name?: string | undefined;
  readonly typeName?: string | undefined;
}

/** What an earlier lowering showed: the fields that are pointers, and the parameters that are indexed at run time. */
export interface Findings {
  readonly pointers: Set<string>;
  readonly indexed: Set<number>;
}

const elementTypes: readonly [RegExp, ScalarType][] = [
  [/^float[1-4]?$/, "f32"],
  [/^double[1-4]?$/, "f64"],
  [/^(?:__)?half2?$/, "f16"],
  [/^(?:u?char[1-4]?|bool|u?int8_t)$/, "i8"],
  [/^(?:u?short[1-4]?|u?int16_t)$/, "i16"],
  [/^(?:u?int[1-4]?|u?int32_t|)$/, "i32"],
  [/^(?:long(?:long)?|u?int64_t|size_t)$/, "i64"],
];

export function declaredBytes({ type, count }: Declaration): number {
  const { bits = 64, count: parts = 1 } = ptxType(type) ?? {};
  return Math.ceil(bits / 8) * parts * count;
}

/** A kernel's parameters. PTX does not describe a struct, so its fields are those that the kernel loads. */
export class Parameters {
  /** Where each parameter lies, by its name in the PTX. */
  readonly addresses = new Map<string, ValueId>();
  /** The buffers whose elements' type is known. */
  readonly typed = new Set<number>();
  readonly #pieces: Piece[][];

  constructor(
    private readonly context: Pick<Context, "build" | "memory" | "arguments">,
    private readonly declarations: readonly Declaration[],
    private readonly declared: readonly Declared[],
    private readonly findings: Findings,
  ) {
    const { build, memory } = context;
    this.#pieces = declarations.map(() => []);
    declarations.forEach((declaration, index) => {
      const bytes = declaredBytes(declaration);
      const address = build.addRegion({
        name: `${this.nameOf(index)}#copy`,
        space: "private",
        element: scalarLayout("i32"),
        bytes,
      });
      this.addresses.set(declaration.name, address);
      memory.supplyContents(address, (slot) => this.#field(index, slot));
      // An untyped word waits for the load that says whether it is a float.
      if (!declaration.isArray && declaration.type !== "b32") this.#field(index, this.#whole(index));
      for (let offset = 0; findings.indexed.has(index) && offset + 4 <= bytes;) {
        const type = findings.pointers.has(`${this.nameOf(index)}.${offset}`) ? "i64" : "i32";
        const value = this.#field(index, { firstBit: offset * 8, bits: integerBits(type), type });
        memory.storeScalars({ address: build.advanceBy(address, offset), space: "private" }, [value]);
        offset += scalarBytes(type);
      }
    });
  }

  nameOf(index: number): string {
    return this.declared[index]?.name ?? this.declarations[index]!.name;
  }

  /** Once the body is lowered. */
  list(): Parameter[] {
    return this.declarations.map((declaration, index) => {
      if (!declaration.isArray) this.#field(index, this.#whole(index));
      const name = this.nameOf(index);
      const typeName =
        this.declared[index]?.typeName ?? `.${declaration.type}${declaration.isArray ? `[${declaration.count}]` : ""}`;
      return this.#isPointer(index, name)
        ? { name, typeName, kind: "buffer" }
        : { name, typeName, kind: "value", bytes: declaredBytes(declaration) };
    });
  }

  #whole(index: number): Slot {
    const type = ptxType(this.declarations[index]!.type)?.whole ?? "i64";
    return { firstBit: 0, bits: integerBits(type), type };
  }

  #isPointer(index: number, name: string): boolean {
    const { isPointer, isArray } = this.declarations[index]!;
    const isDeclared = !isArray && /\*[\s\w]*$/.test(this.declared[index]?.typeName ?? "");
    return isPointer || isDeclared || this.findings.pointers.has(name);
  }

  #field(index: number, slot: Slot): ValueId {
    const { build } = this.context;
    const pieces = this.#pieces[index]!;
    const overlaps = ({ firstBit, bits }: Piece): boolean =>
      firstBit < slot.firstBit + slot.bits && slot.firstBit < firstBit + bits;
    if (!pieces.some(overlaps)) {
      const { typeName = "" } = this.declared[index] ?? {};
      const offset = slot.firstBit / 8;
      const isVector = /^(?:const )?(?:dim3|u?int[2-4]|float[2-4])(?: const)?$/.test(typeName) && slot.bits === 32;
      const name =
        this.nameOf(index) + (this.declarations[index]!.isArray ? `.${isVector ? "xyzw"[offset / 4] : offset}` : "");
      const unsigned = /unsigned|^(?:const )?(?:uint|size_t|dim3|bool)/.test(typeName);
      const isPointer = slot.bits === 64 && this.#isPointer(index, name);
      const value = isPointer
        ? this.#buffer(index, name)
        : argumentValue(this.context, { name, type: slot.type, unsigned, parameter: index, offset });
      pieces.push({ ...slot, ...(isPointer && { type: "i64" }), value });
    }
    return extractSlot(build, pieces, slot);
  }

  #buffer(index: number, name: string): ValueId {
    const { build } = this.context;
    const { typeName } = this.declared[index] ?? {};
    const target = typeName?.replace(/\b(?:const|volatile|(?:un)?signed|__restrict_*)\b|\s/g, "").replace(/\*$/, "");
    const type = target === undefined ? undefined : elementTypes.find(([pattern]) => pattern.test(target))?.[1];
    if (type) this.typed.add(build.regions.length);
    return build.addRegion({ name, space: "global", element: scalarLayout(type ?? "i32"), parameter: index });
  }
}
