import type { IrType } from "./types.js";

export type Operand = { readonly type: IrType } & (
  | { readonly kind: "local" | "global"; readonly name: string }
  | { readonly kind: "integer"; readonly value: bigint }
  | { readonly kind: "float"; readonly value: number }
  /** `undefined` is LLVM's `undef` and `poison`. */
  | { readonly kind: "zero" | "undefined" }
  | { readonly kind: "aggregate"; readonly elements: readonly Operand[] }
  | { readonly kind: "bytes"; readonly bytes: Uint8Array }
  | { readonly kind: "expression"; readonly instruction: Instruction }
);

export interface Instruction {
  readonly opcode: string;
  readonly result?: string;
  readonly type: IrType;
  readonly operands: readonly Operand[];
  /** The keywords before the first type: flags, a predicate, or the operation of an `atomicrmw`. */
  readonly keywords: readonly string[];
  /** The targets of a branch, a switch's default first, or the blocks that a phi's operands come from. */
  readonly labels?: readonly string[];
  /** What an `alloca` holds or a `getelementptr` steps over. */
  readonly elementType?: IrType;
  /** The path of `extractvalue` and `insertvalue`. */
  readonly path?: readonly number[];
  /** Absent in a call through a pointer or of inline assembly. */
  readonly callee?: string;
  readonly assembly?: { readonly text: string; readonly constraints: readonly string[] };
  /** That of a load or store, or the least among a call's pointer arguments. */
  readonly alignment?: number;
  /** Of each pointer that a call is given. */
  readonly alignments?: readonly number[];
  /** Metadata attachments, such as `dbg` and `llvm.loop`. */
  readonly attachments?: Attachments;
}

export type Attachments = Readonly<Record<string, string>>;

export interface IrBlock {
  readonly label: string;
  readonly instructions: Instruction[];
}

export interface IrParameter {
  readonly name: string;
  readonly type: IrType;
  readonly attributes: readonly string[];
  /** The type of a struct that is passed by value through this pointer. */
  readonly byValue?: IrType;
}

export interface IrBody {
  readonly blocks: readonly IrBlock[];
  /** The debug variable that each `alloca` holds. */
  readonly variables: ReadonlyMap<string, string>;
}

export interface IrFunction {
  readonly name: string;
  readonly isKernel: boolean;
  readonly parameters: readonly IrParameter[];
  readonly attachments: Attachments;
  /** The text of its attribute group. */
  readonly attributes: string;
  readonly body: IrBody;
}

export interface IrGlobal {
  readonly name: string;
  readonly type: IrType;
  readonly addressSpace: number;
  readonly keywords: readonly string[];
  readonly initialiser?: Operand;
  readonly attachments: Attachments;
}

/** The kernel is valid but uses something that cotune cannot model. The message completes "uses ...". */
export class Unsupported extends Error {}

/** The kernel calls a function that is declared but not defined. */
export class NoBody extends Unsupported {
  readonly functionName: string;

  constructor(functionName: string) {
    super(`${functionName}, which has no body here. Add the file that defines it with --source FILE`);
    this.functionName = functionName;
  }
}
