import { sourceName } from "../ir/mangling.js";
import { type Instruction, NoBody, Unsupported } from "../ir/syntax.js";
import type { Kernel, Value, ValueId } from "../program.js";
import { addressRelevant } from "../relevance.js";
import { lowerAssembly } from "../ptx/assembly.js";
import { slotsOf } from "./bits.js";
import type { Builder } from "./builder.js";
import { lowerBuiltin } from "./builtins/builtins.js";
import type { Context, Scalars } from "./context.js";

/** What a kernel may call with no effect on its buffers, and with a result that cannot be known. */
const opaque = /^(?:v?printf|puts|putchar|__assert_?fail|malloc|free|_Z5clockv|_Z7clock64v)$/;
const heapOperators = /^_Z(?:n[wa]m|d[la]Pvm?)$/;
const mathLibrary =
  /^(?:a?(?:sin|cos|tan)h?|atan2|cbrt|erfc?|exp(?:2|10|m1)?|log(?:2|10|1p|b)?|pow|hypot|fdim|[lt]gamma|ldexp|nextafter|remainder)f?$/;
const reserved = /^(?:llvm\.|__(?:cl|nv|ocml|ockl|spirv|builtin)_)/;

/** Lowers a call that has no body in the module, or refuses it. In C, any function may be opaque. */
export function lowerExternalCall(context: Context, instruction: Instruction, args: readonly Scalars[]): Scalars {
  const { build, language } = context;
  const { callee, assembly } = instruction;
  const unknown = (name: string): Scalars => opaqueCall(build, name, instruction, args.flat());
  if (assembly) return (language === "c" ? undefined : lowerAssembly(context, instruction, args)) ?? unknown("asm");
  if (callee === undefined) throw new Unsupported("a call through a function pointer");
  const name = sourceName(callee);
  if (opaque.test(callee)) return unknown(name);
  if (heapOperators.test(callee)) return unknown(callee.startsWith("_Zn") ? "malloc" : "free");

  // The CUDA prelude marks what it takes from OpenCL, so a `mix` without that mark is the user's own.
  const isMarked = language === "cuda" ? /^(?:__cl_|llvm\.)/.test(name) : /^(?:_Z|__|llvm\.)/.test(callee);
  const mayBeBuiltin = language === "c" || isMarked || mathLibrary.test(callee);
  const result = mayBeBuiltin ? lowerBuiltin(context, instruction, args) : undefined;
  if (result) return result;
  if (language === "c") return unknown(name.replace(/(?:\.(?:v\d+)?[ifp]\d+)+$/, ""));
  // Of OpenCL C's functions only the overloadable are mangled, and those are nearly all built in.
  if (!reserved.test(name) && (language === "cuda" || name === callee)) throw new NoBody(name);
  throw new Unsupported(
    `the built-in ${name.replace(/^__cl_/, "")}, which is not implemented. Write it in plain code${language === "opencl" ? ", or if it is your own, add its file with --source FILE" : ""}`,
  );
}

function opaqueCall(build: Builder, name: string, { type }: Instruction, operands: readonly ValueId[]): Scalars {
  const slots = slotsOf(type);
  if (slots.length === 0) build.emit({ op: "call", name }, "void", operands);
  return build.components(slots.length, (index) => build.emit({ op: "call", name }, slots[index]!.type, operands));
}

/** The first opaque call on whose result an address or a branch depends, with what to say of it. */
export function decisiveCall(kernel: Kernel): { line: number; use: string } | undefined {
  const isCall = (value: Value): value is Value & { op: "call" } => value.op === "call" && value.type !== "void";
  if (!kernel.values.some(isCall)) return undefined;
  const relevant = addressRelevant(kernel);
  const call = kernel.values.find((value, id) => relevant[id] && isCall(value));
  if (!call || !isCall(call)) return undefined;
  const { name, line } = call;
  if (name === "malloc") return { line, use: "memory from malloc or new. Pass that memory as a buffer" };
  const [what, remedy] =
    name === "asm"
      ? ["inline assembly", "Write it in plain code"]
      : name === "matrix"
        ? ["a tensor core", "Keep it to data"]
        : [name, "Pass the value as an argument"];
  return { line, use: `the result of ${what}, which is unknown, in an address or a branch. ${remedy}` };
}
