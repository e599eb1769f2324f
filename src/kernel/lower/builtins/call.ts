import { NoBody } from "../../ir/syntax.js";
import type { IrType } from "../../ir/types.js";
import type { ScalarType, ValueId } from "../../program.js";
import type { Builder } from "../builder.js";
import type { Context, Scalars } from "../context.js";
import type { Pointer } from "../memory.js";

/** A call of a function that has no body in the module. */
export interface Call extends Context {
  /** Without mangling or type suffixes. */
  readonly name: string;
  /** The mangled parameter types, or nothing. */
  readonly signature: string;
  readonly args: readonly Scalars[];
  readonly argumentTypes: readonly IrType[];
  /** The type of each scalar of the result. */
  readonly result: readonly ScalarType[];
  /** Whether the first argument, or what it points to, is an unsigned integer. */
  readonly unsigned: boolean;
  /** Of each argument that is a pointer. */
  readonly alignments: readonly number[];
}

export type Builtin = (call: Call) => Scalars;

/** Builtins by the pattern of their whole name. */
export type Builtins = readonly (readonly [name: string, lower: Builtin])[];

/** A builtin as a function of one component of each argument. */
export type Formula = (build: Builder, args: readonly [ValueId, ValueId, ValueId], call: Call) => ValueId;

/** Applies a formula to each component. A scalar argument serves every component. */
export function componentwise(formula: Formula): Builtin {
  return (call) =>
    call.build.components(call.result.length, (index) => {
      const args = call.args.map((scalars) => scalars[index] ?? scalars[0]!);
      return formula(call.build, args as [ValueId, ValueId, ValueId], call);
    });
}

export function formulas(table: Record<string, Formula>): Builtins {
  return Object.entries(table).map(([name, formula]) => [
    name,
    (call) => {
      // No such builtin of OpenCL takes a pointer, so this is an overload of the user's own.
      if (call.signature !== "" && call.argumentTypes.some(({ kind }) => kind === "pointer"))
        throw new NoBody(call.name);
      return componentwise(formula)(call);
    },
  ]);
}

export function scalarArgument({ args }: Call, index: number): ValueId {
  return args[index]![0]!;
}

export function pointerArgument(call: Call, index: number): Pointer {
  return call.memory.pointer(scalarArgument(call, index), call.argumentTypes[index]!);
}

/** A builtin that is called only for its effect. */
export function effect(act: (call: Call) => void): Builtin {
  return (call) => {
    act(call);
    return call.result.map((type) => call.build.constant(type, 0));
  };
}
