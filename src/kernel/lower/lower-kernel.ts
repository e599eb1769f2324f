import { LimitError } from "../../support/errors.js";
import type { IrModule } from "../ir/module.js";
import { SourceTypes } from "../ir/source-types.js";
import { Unsupported, type IrFunction } from "../ir/syntax.js";
import type { Kernel } from "../program.js";
import { Builder } from "./builder.js";
import type { Context } from "./context.js";
import { finish } from "./finish.js";
import { lowerFunction } from "./function.js";
import { Memory } from "./memory.js";
import { lowerParameters } from "./parameters.js";

export interface EntryPoint {
  /** With its namespaces and template arguments. */
  readonly name: string;
  readonly symbol: string;
}

/** A kernel that compiles but that cotune cannot model. */
export interface Refusal {
  readonly name: string;
  readonly line: number;
  readonly reason: string;
  readonly isLimit?: true;
}

/** The kernels of a module; in C, its functions. */
export function entryPoints(module: IrModule, language: Kernel["language"]): EntryPoint[] {
  const { metadata } = module;
  const qualifiedName = (reference: string | undefined): string => {
    const { name, scope } = metadata.node(reference);
    const outer = metadata.node(scope).class === "DINamespace" ? qualifiedName(scope) : "";
    return [outer, name].filter(Boolean).join("::");
  };
  return module
    .functionIndex()
    .filter(({ isKernel }) => isKernel || language === "c")
    .map(({ symbol, debug }) => ({ symbol, name: qualifiedName(debug) || symbol }));
}

export function lowerKernel(
  module: IrModule,
  { name, symbol }: EntryPoint,
  language: Kernel["language"],
): Kernel | Refusal {
  const { metadata } = module;
  const build = new Builder();
  const debug = module.functionIndex().find((entry) => entry.symbol === symbol)?.debug;
  build.line = Number(metadata.node(debug).line ?? 1);
  const context: Context = {
    module,
    types: new SourceTypes(metadata),
    build,
    memory: new Memory(build, language),
    file: metadata.fileOf(debug),
    arguments: [],
    globals: new Map(),
    images: new Map(),
    callStack: [],
  };
  try {
    // An OpenCL kernel is a wrapper that copies its structs and calls this function.
    const source = module.function(`__clang_ocl_kern_imp_${symbol}`) ?? module.function(symbol)!;
    const { parameters, values } = lowerParameters(context, source);
    lowerFunction(context, source, values);
    return {
      name,
      language,
      parameters,
      arguments: context.arguments,
      ...finish(build),
      ...launchBounds(module, source),
    };
  } catch (error) {
    if (error instanceof Unsupported)
      return { name, line: build.line, reason: `cotune cannot model ${name}: it uses ${error.message}.` };
    if (error instanceof LimitError) return { name, line: build.line, reason: error.message, isLimit: true };
    throw error;
  }
}

function launchBounds({ metadata }: IrModule, source: IrFunction): Pick<Kernel, "requiredLocalSize" | "maxGroupSize"> {
  const [x, y = 1, z = 1] = metadata.list(source.attachments.reqd_work_group_size).map(Number);
  const most = /"nvvm\.maxntid"="(\d+)/.exec(source.attributes)?.[1];
  return { ...(x !== undefined && { requiredLocalSize: [x, y, z] }), ...(most && { maxGroupSize: Number(most) }) };
}
