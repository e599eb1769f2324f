import { resolve } from "node:path";
import type { Refusal } from "../clang/diagnostics.js";
import { assemble, type Toolkit } from "../nvcc/toolkit.js";
import type { Lowered, Sources } from "../source.js";
import { type Entry, lowerEntry } from "./lower-entry.js";
import { parseModule, type PtxFunction, type PtxModule } from "./module.js";
import { declaredParameters, type Signature, signaturesOf } from "./names.js";
import type { Location, Statement } from "./statements.js";

/** A module of PTX, and the names of its kernels. */
export interface PtxProgram {
  readonly ptx: string;
  readonly kernels: readonly (Signature & { readonly symbol: string })[];
}

export function programOf(ptx: string): PtxProgram {
  const symbols = [...parseModule(ptx).functions.values()].filter(({ isEntry }) => isEntry).map(({ name }) => name);
  return { ptx, kernels: signaturesOf(symbols).map((signature, at) => ({ ...signature, symbol: symbols[at]! })) };
}

const parsed = new WeakMap<PtxProgram, PtxModule>();

/** `architecture` is that of the chip, for which a driver would assemble the PTX. */
export function translatePtx(
  program: PtxProgram,
  kernel: PtxProgram["kernels"][number],
  sources: Sources,
  { toolkit, architecture }: { toolkit: Toolkit | undefined; architecture: string | undefined },
): Lowered | Refusal {
  if (!parsed.has(program)) parsed.set(program, parseModule(program.ptx));
  const module = parsed.get(program)!;
  const code = module.functions.get(kernel.symbol)!;
  const isSource = sources.dialect === "ptx";
  const { target = "sm_80" } = module;
  const isLater = /\d$/.test(target) && Number(architecture?.slice(3)) > Number(target.slice(3));
  const assembled = toolkit && assemble(toolkit, program.ptx, kernel.symbol, isLater ? architecture! : target);
  const compiler = { name: isSource ? "ptx" : "nvcc", ...(typeof assembled === "object" && { assembled }) } as const;
  const origin = isSource
    ? { file: 0, lineOf: ({ line }: Statement): number => line, parameters: [] }
    : sourceOf(module, code, kernel, sources);
  const lowered = lowerEntry(module, { name: kernel.name, code, compiler, ...origin });
  if ("errors" in lowered) return lowered;
  const warnings =
    typeof assembled === "string"
      ? [`ptxas refuses the kernel, so its registers are estimated: ${assembled}`]
      : undefined;
  return { ...lowered, symbol: kernel.symbol, file: origin.file, ...(warnings && { warnings }) };
}

/** Code that was inlined from another file takes the line of its call. */
function sourceOf(
  module: PtxModule,
  code: PtxFunction,
  { name, parameterTypes }: Signature,
  { files }: Sources,
): Pick<Entry, "file" | "lineOf" | "parameters"> {
  let start = code.body().find(({ location }) => location)?.location;
  while (start?.caller) start = start.caller;
  const file = files.findIndex(({ path }) => path === resolve(module.files.get(start?.file ?? -1) ?? ""));
  const lineIn = (location: Location | undefined): number | undefined =>
    location && (location.file === start?.file ? location.line : lineIn(location.caller));
  const declared = file < 0 ? [] : declaredParameters(files[file]!.text, name, start!.line, code.parameters.length);
  const types =
    parameterTypes?.length === code.parameters.length && !parameterTypes.some((type) => /\bT\d*\b|::type/.test(type))
      ? parameterTypes
      : undefined;
  return {
    file: Math.max(0, file),
    lineOf: ({ location }) => (file < 0 ? undefined : lineIn(location)),
    parameters: code.parameters.map((_, at) => ({
      name: declared[at]?.name ?? `parameter${at + 1}`,
      typeName: types?.[at] ?? declared[at]?.typeName,
    })),
  };
}
