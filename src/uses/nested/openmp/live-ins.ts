import { inductions } from "../../../kernel/induction.js";
import type { Builder } from "../../../kernel/lower/builder.js";
import { Memory } from "../../../kernel/lower/memory.js";
import type {
  Argument,
  CastOp,
  ElementLayout,
  IntegerOp,
  Kernel,
  ScalarType,
  ValueId,
} from "../../../kernel/program.js";
import { isFloat, scalarBytes } from "../../../kernel/scalars.js";

/** What is known of the program when it reaches a loop. */
export interface LiveIns {
  /** Arguments and global variables, by name. */
  readonly settings: ReadonlyMap<string, number>;
  /** By loop, the iteration that each enclosing one has reached. */
  readonly iterations: ReadonlyMap<number, number>;
  /** The variable to which a line assigns the result of a call, or a plain load. */
  readonly assignedOn: (line: number) => string | undefined;
}

/** The distance between the rows that a table of pointers leads to; not a power of two, as with malloc. */
const ROW_BYTES = 4096 + 64;
/** A larger local array is taken to be shared with the GPU. */
const MOST_PRIVATE_BYTES = 256;

/** A load of a scalar variable that lives in memory and that the function never sets. */
export function isSettingLoad({ values, regions, sites }: Kernel, id: ValueId): boolean {
  const { op, operands, type } = values[id]!;
  const address = op === "load" ? values[operands[0]!]! : undefined;
  if (address?.op !== "region" || type === "void" || regions[address.region]!.bytes !== scalarBytes(type)) return false;
  return !sites.some((site) => site.op !== "read" && site.regions.includes(address.region));
}

/** Rebuilds, in a kernel's entry block, the values that a loop takes from the code before it. */
export class LiveInValues {
  /** What was made up for want of better, in words. */
  readonly guessed = new Set<string>();
  readonly #values = new Map<ValueId | string, ValueId>();
  readonly #pointers = new Map<ValueId, ScalarType>();
  readonly #unset: { name: string; type: ScalarType }[] = [];

  constructor(
    private readonly code: Kernel,
    private readonly build: Builder,
    private readonly known: LiveIns,
  ) {
    for (const value of code.values) {
      const { type } = value.op === "store" ? code.values[value.operands[1]!]! : value;
      if ("site" in value && type !== "void") this.#pointers.set(value.operands[0]!, type);
    }
    for (const [id, target] of this.#pointers) {
      const { op, operands } = code.values[id]!;
      const sources =
        op === "add" ? operands.slice(0, 1) : op === "select" ? operands.slice(1) : op === "phi" ? operands : [];
      for (const source of sources) if (!this.#pointers.has(source)) this.#pointers.set(source, target);
    }
  }

  isPointer(id: ValueId): boolean {
    return this.#pointers.has(id);
  }

  valueOf(id: ValueId): ValueId {
    return this.#once(id, () => {
      const { block } = this.build;
      this.build.block = 0;
      const value = this.#rebuilt(id);
      this.build.block = block;
      return value;
    });
  }

  /** For the result of a load or a call: an array of its own if it is a pointer, and otherwise the user's number. */
  standIn(id: ValueId): ValueId {
    const value = this.code.values[id]!;
    const type = value.type as ScalarType;
    const address = value.op === "load" ? this.code.values[value.operands[0]!]! : undefined;
    const region = address?.op === "region" ? this.code.regions[address.region] : undefined;
    const isScalar = region?.bytes === scalarBytes(type);
    const name = isScalar
      ? region.name
      : (this.known.assignedOn(value.line) ?? `${this.#holder(id)}@${this.#fixedOffset(id) ?? `line${value.line}`}`);
    if (this.isPointer(id)) return this.#array(isScalar ? name : id, name, this.#elementAt(id));
    if (value.op === "call" && value.name.startsWith("omp_"))
      return this.build.constant(type, value.name.endsWith("_num") ? 0 : 1);
    const initial = isScalar && type === "i32" && region.initial ? new Int32Array(region.initial.slice().buffer)[0] : 0;
    return this.#setting(name, type, initial || undefined);
  }

  /** For a pointer that the loop loads from a table: the start of a row, as if the rows lay one after another. */
  rowFor(id: ValueId, copyOf: (id: ValueId) => ValueId): ValueId {
    if (this.#fixedOffset(id) !== undefined) return this.standIn(id);
    const { build } = this;
    const offsetOf = (address: ValueId): ValueId => {
      const { op, operands } = this.code.values[address]!;
      return op === "add" ? build.op("add", offsetOf(operands[0]!), copyOf(operands[1]!)) : build.constant("i64", 0);
    };
    const name = `${this.#holder(id)}[]`;
    this.guessed.add(`The pointers in ${this.#holder(id)} are assumed to lead to rows ${ROW_BYTES} bytes apart.`);
    const offset = build.opWith("mul", offsetOf(this.code.values[id]!.operands[0]!), ROW_BYTES / 8);
    return build.advance(this.#array(name, name, this.#elementAt(id)), offset);
  }

  /** The integers that have no value, as the kernel's arguments. */
  get arguments(): Argument[] {
    return this.#unset.map(({ name, type }, parameter) => ({ name, type, unsigned: false, parameter, offset: 0 }));
  }

  #once(key: ValueId | string, make: () => ValueId): ValueId {
    if (!this.#values.has(key)) this.#values.set(key, make());
    return this.#values.get(key)!;
  }

  #rebuilt(id: ValueId): ValueId {
    const { build, code } = this;
    const operation = code.values[id]!;
    const { operands } = operation;
    const type = operation.type as ScalarType;
    const operand = (index: number): ValueId => this.valueOf(operands[index]!);
    switch (operation.op) {
      case "constant":
        return build.constant(type, operation.value);
      case "argument":
        return this.#setting(code.arguments[operation.argument]!.name, type);
      case "region": {
        const { name, element, space, bytes = Infinity, initial } = code.regions[operation.region]!;
        const isKept = space === "constant" || (space === "private" && bytes <= MOST_PRIVATE_BYTES);
        return isKept ? build.addRegion({ name, element, space, bytes, initial }) : this.#array(id, name, element);
      }
      case "load":
        if (this.isPointer(id) || isFloat(type) || this.#fixedOffset(id) !== undefined) return this.standIn(id);
        return new Memory(build, "c").loadScalars({ address: operand(0), space: undefined }, type, 1)[0]!;
      case "atomic":
      case "call":
        return this.standIn(id);
      case "phi":
        return this.#phi(id);
      case "add":
        return this.isPointer(id) ? build.advance(operand(0), operand(1)) : build.op("add", operand(0), operand(1));
      default:
        if (isFloat(type)) return build.constant(type, 1);
        if (/^(?:trunc|[sz]ext)$/.test(operation.op)) return build.cast(operation.op as CastOp, operand(0), type);
        if (/^(?:sub|mul|shl|[la]shr|and|x?or)$/.test(operation.op))
          return build.op(operation.op as IntegerOp, operand(0), operand(1));
        return build.compute(
          operation,
          type,
          operands.map((source) => this.valueOf(source)),
        );
    }
  }

  /** A counter stands at its loop's iteration. Where paths join, the one that computes something is taken. */
  #phi(phi: ValueId): ValueId {
    const { build, code } = this;
    const { operands, block } = code.values[phi]!;
    const loop = code.loops.findIndex(({ header }) => header === block);
    if (loop < 0) return this.valueOf(operands.find((id) => code.values[id]!.op !== "constant") ?? operands[0]!);
    const first = this.valueOf(operands[0]!);
    const induction = inductions(code, code.loops[loop]!).find((candidate) => candidate.phi === phi);
    if (!induction) return first;
    const steps = induction.sign * (this.known.iterations.get(loop) ?? 0);
    return build.op("add", first, build.opWith("mul", this.valueOf(induction.step), steps));
  }

  #setting(name: string, type: ScalarType, otherwise?: number): ValueId {
    const value = this.known.settings.get(name) ?? otherwise ?? (isFloat(type) ? 1 : undefined);
    if (value !== undefined) return this.build.constant(type, isFloat(type) ? value : Math.trunc(value));
    return this.#once(`${type} ${name}`, () =>
      this.build.invariant({ op: "argument", argument: this.#unset.push({ name, type }) - 1 }, type),
    );
  }

  #array(key: ValueId | string, name: string, element: ElementLayout): ValueId {
    return this.#once(`array ${key}`, () => {
      const isTaken = this.build.regions.some((region) => region.name === name);
      return this.build.addRegion({
        name: isTaken ? `${name}#${this.build.regions.length}` : name,
        space: "global",
        element,
      });
    });
  }

  #elementAt(pointer: ValueId): ElementLayout {
    const type = this.#pointers.get(pointer)!;
    return { bytes: scalarBytes(type), fields: [{ offset: 0, type }] };
  }

  /** Where a load of a variable, or of a struct's field, lies in it. */
  #fixedOffset(load: ValueId): number | undefined {
    const { values } = this.code;
    const address = values[load]!.op === "load" ? values[values[load]!.operands[0]!]! : undefined;
    if (address?.op !== "add") return address && address.op !== "phi" ? 0 : undefined;
    const [base, offset] = address.operands.map((id) => values[id]!);
    return offset!.op === "constant" && base!.op !== "add" ? Number(offset!.value) : undefined;
  }

  /** The function that a value is returned by, or the array that it is loaded from. */
  #holder(id: ValueId): string {
    const value = this.code.values[id]!;
    if (value.op === "call") return value.name;
    if (value.op === "region") return this.code.regions[value.region]!.name;
    return value.operands[0] === undefined ? "memory" : this.#holder(value.operands[0]);
  }
}
