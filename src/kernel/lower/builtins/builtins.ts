import type { Instruction } from "../../ir/syntax.js";
import { slotsOf } from "../bits.js";
import type { Context, Scalars } from "../context.js";
import { atomicBuiltins } from "./atomics.js";
import { type Builtins, type Call, effect } from "./call.js";
import { collectiveBuiltins } from "./collectives.js";
import { conversionBuiltins } from "./conversions.js";
import { floatBuiltins } from "./floats.js";
import { imageBuiltins } from "./images.js";
import { integerBuiltins } from "./integers.js";
import { matrixBuiltins } from "./matrices.js";
import { transferBuiltins } from "./transfers.js";
import { vectorBuiltins } from "./vectors.js";
import { workItemBuiltins } from "./work-items.js";

const hints: Builtins = [
  [
    "llvm\\.(?:lifetime\\..*|assume|experimental\\.noalias.*|invariant\\..*|prefetch|stack(?:save|restore)|(?:debug)?trap)",
    effect(() => {}),
  ],
  ["prefetch|(?:read_|write_)?mem_fence|atomic_work_item_fence|sub_group_barrier", effect(() => {})],
  ["llvm\\.(?:expect|launder|strip|threadlocal).*", ({ args }) => args[0]!],
];

const builtins = [
  workItemBuiltins,
  floatBuiltins,
  integerBuiltins,
  vectorBuiltins,
  conversionBuiltins,
  transferBuiltins,
  atomicBuiltins,
  collectiveBuiltins,
  imageBuiltins,
  matrixBuiltins,
  hints,
]
  .flat()
  .map(([name, lower]) => ({ pattern: new RegExp(`^(?:${name})$`), lower }));

/** Lowers a call of a function that has no body, if it is a builtin. */
export function lowerBuiltin(
  context: Context,
  instruction: Instruction,
  args: readonly Scalars[],
): Scalars | undefined {
  const { name, signature } = demangle(instruction.callee!);
  const call: Call = {
    ...context,
    name,
    signature,
    args,
    argumentTypes: instruction.operands.map(({ type }) => type),
    result: slotsOf(instruction.type).map(({ type }) => type),
    unsigned: /^(?:P|U3AS\d|U7_Atomic|[VK]|Dv\d+_)*[htjmy]/.test(signature),
    alignments: instruction.alignments ?? [],
  };
  // Only an overloadable function is mangled: a plain one that shares a builtin's name is the user's own.
  const isCandidate = signature !== "" || name.startsWith("llvm.") || name.startsWith("__");
  const spelling = isCandidate ? name : libraryName(name, call);
  const lower = builtins.find(({ pattern }) => spelling !== undefined && pattern.test(spelling))?.lower;
  return lower?.({ ...call, name: spelling ?? name });
}

/** The OpenCL name of a function of C's maths library, such as `sin` for `sinf`. */
function libraryName(name: string, { build, args }: Call): string | undefined {
  const type = args[0]?.length === 1 ? build.typeOf(args[0][0]!) : undefined;
  return type === "f64" ? name : type === "f32" && name.endsWith("f") ? name.slice(0, -1) : undefined;
}

/** The CUDA prelude declares OpenCL's builtins with the prefix `__cl_`. */
function demangle(symbol: string): { name: string; signature: string } {
  const [prefix, length] = /^_Z(\d+)/.exec(symbol) ?? [];
  if (prefix === undefined) return { name: symbol.replace(/(?:\.(?:v\d+)?[ifp]\d+)+$/, ""), signature: "" };
  const end = prefix.length + Number(length);
  // In a template, the first template argument stands for the first parameter.
  return {
    name: symbol.slice(prefix.length, end).replace(/^__cl_/, ""),
    signature: symbol.slice(end).replace(/^I/, ""),
  };
}
