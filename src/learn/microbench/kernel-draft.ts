import type { Size3 } from "../../workload/workload.js";
import type { Dice } from "./dice.js";

export type Element = "float" | "double" | "int" | "uchar" | "float4";

/** What is settled before any statement is written. */
export interface Frame {
  readonly dimensions: 1 | 2 | 3;
  /** The work-items that have work; the launch rounds it up to whole groups. */
  readonly extent: Size3;
  readonly local: Size3;
  readonly element: Element;
  /** The most that one buffer of rows may take. */
  readonly bufferBytes: number;
}

const ELEMENT_BYTES: Record<Element, number> = { float: 4, double: 8, int: 4, uchar: 1, float4: 16 };

/**
 * A kernel being composed. Its statements can use the coordinates `x`, `y`, `z`, the extents `w`, `h`, `d`, the
 * work-item's own index `i`, its index `l` in its group, and the running result `acc`.
 */
export class KernelDraft {
  readonly statements: string[] = [];
  readonly declarations: string[] = [];
  readonly parameters: string[] = [];
  readonly args: Record<string, number> = {};
  /** Contents by buffer, for those that decide an address or a branch. */
  readonly buffers: Record<string, string> = {};
  /** The iterations that a work-item may spend in the piece being written. */
  tripLimit = 1;
  /** Set by a piece that writes the kernel's results itself. */
  hasOutput = false;

  constructor(
    readonly dice: Dice,
    readonly frame: Frame,
  ) {}

  get items(): number {
    return this.frame.extent.reduce((product, side) => product * side);
  }

  get groupSize(): number {
    return this.frame.local.reduce((product, side) => product * side);
  }

  /** The type of `acc`. */
  get real(): "float" | "double" {
    return this.frame.element === "double" ? "double" : "float";
  }

  /** How long each of `rows` rows may be, for a buffer of reasonable size. */
  longestRow(rows: number): number {
    return Math.max(1, Math.floor(this.frame.bufferBytes / ELEMENT_BYTES[this.frame.element] / rows));
  }

  /** A trip count within the piece's limit. */
  trips(least: number, most: number): number {
    const limit = Math.max(2, Math.min(most, this.tripLimit));
    return this.dice.size(Math.min(least, limit), limit);
  }

  add(...statements: string[]): void {
    this.statements.push(...statements);
  }

  argument(value: number): string {
    const name = this.#parameter("int ", "n");
    this.args[name] = value;
    return name;
  }

  /** A new input, as a function from an index to an expression of the type of `acc`. */
  input(): (index: string) => string {
    const { element } = this.frame;
    const name = this.#parameter(`__global const ${element} *`, "in");
    if (element === "float4") return (index) => `dot(${name}[${index}], (float4)(0.5f, 0.25f, 2.0f, 4.0f))`;
    return (index) => (element === this.real ? `${name}[${index}]` : `(float)${name}[${index}]`);
  }

  /** A new input of random integers below `limit`. */
  indices(limit: number): string {
    const name = this.#parameter("__global const int *", "index");
    this.buffers[name] = `random:0:${limit}`;
    return name;
  }

  output(type: string = this.real): string {
    return this.#parameter(`__global ${type} *`, "out");
  }

  localArray(length: number, type: string = this.real): string {
    const name = `tile${this.declarations.length}`;
    this.declarations.push(`__local ${type} ${name}[${length}];`);
    return name;
  }

  /** The terms joined by random arithmetic. */
  combine(terms: readonly string[]): string {
    return terms.reduce((left, right) =>
      this.dice.pick([`${left} * ${right}`, `(${left} + ${right})`, `(${left} - ${this.coefficient()} * ${right})`]),
    );
  }

  coefficient(): string {
    return `0.${this.dice.integer(11, 99)}f`;
  }

  /** The value through one function that costs more than a multiplication. */
  costly(value: string): string {
    return this.dice.pick([
      `sqrt(fabs(${value}))`,
      `rsqrt(1.0f + fabs(${value}))`,
      `exp(-fabs(${value}))`,
      `log(1.5f + fabs(${value}))`,
      `${this.dice.pick(["sin", "cos"])}(${value})`,
      `${this.coefficient()} / (2.0f + ${value})`,
    ]);
  }

  #parameter(type: string, stem: string): string {
    const name = `${stem}${this.parameters.length}`;
    this.parameters.push(type + name);
    return name;
  }
}

/** One kind of work that a kernel can do. */
export interface Piece {
  /** The family of the kernels that it leads; validation holds out whole families. */
  readonly family: string;
  /** How often it is drawn. */
  readonly weight: number;
  readonly dimensions: readonly (1 | 2 | 3)[];
  /** The least and the most work-items of a launch that it leads. */
  readonly items: readonly [number, number];
  /** It has barriers, so every work-item must reach it. */
  readonly synchronises?: true;
  write(draft: KernelDraft): void;
}

export function repeat<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}
