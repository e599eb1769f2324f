import type { IrModule } from "../ir/module.js";
import type { SourceTypes } from "../ir/source-types.js";
import type { Argument, Kernel, ValueId } from "../program.js";
import type { Builder } from "./builder.js";
import type { Memory } from "./memory.js";

/** What the lowering of one kernel shares. */
export interface Context {
  readonly language: Kernel["language"];
  readonly module: IrModule;
  readonly types: SourceTypes;
  readonly build: Builder;
  readonly memory: Memory;
  /** The kernel's own file, as debug information names it. */
  readonly file: string | undefined;
  readonly arguments: Argument[];
  readonly globals: Map<string, ValueId>;
  /** By the address of an image's region, its number of coordinates. */
  readonly images: Map<ValueId, number>;
  /** By region, the debug type of what the host puts there. */
  readonly elementTypes: Map<number, string | undefined>;
  readonly pointerLoads: ValueId[];
  /** The functions being lowered, outermost first. */
  readonly callStack: string[];
  /** The carry that the latest inline assembly left. */
  carry?: { readonly block: number; readonly value: ValueId };
}

/** The scalars of one LLVM value, in memory order. */
export type Scalars = readonly ValueId[];
