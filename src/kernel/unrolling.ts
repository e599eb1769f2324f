import { runClang, unrollingFlags } from "./clang/clang.js";
import type { Refusal } from "./clang/diagnostics.js";
import { IrModule } from "./ir/module.js";
import type { Kernel } from "./program.js";

/** About where nvcc stops unrolling a loop that indexes a private array. */
const MOST_INSTRUCTIONS = 4000;

type Lower = (module: IrModule) => Kernel | Refusal;

/**
 * A vendor's compiler unrolls loops of constant length so that the private arrays which they index can go into
 * registers. Other loops stay as they were written, since their costs can be told without copying them.
 */
export function withArraysPromoted(name: string, ir: string, module: IrModule): (lower: Lower) => Kernel | Refusal {
  let unrolled: IrModule | undefined;
  return (lower) => {
    const kernel = lower(module);
    if ("errors" in kernel || kernel.loops.length === 0 || privateBytes(kernel) === 0) return kernel;
    unrolled ??= unrolledModule(name, ir) ?? module;
    const promoted = lower(unrolled);
    return "errors" in promoted || privateBytes(promoted) >= privateBytes(kernel) ? kernel : promoted;
  };
}

function unrolledModule(name: string, ir: string): IrModule | undefined {
  const triple = /^target triple = "(.*)"/m.exec(ir)![1]!;
  const flags = ["-triple", triple, "-emit-llvm", ...unrollingFlags(MOST_INSTRUCTIONS), "-x", "ir", "/rolled.ll"];
  const { output } = runClang(name, flags, new Map([["/rolled.ll", Buffer.from(ir, "latin1")]]));
  return output === undefined ? undefined : new IrModule(output);
}

function privateBytes({ regions }: Kernel): number {
  return regions.reduce((total, { space, bytes = 0 }) => total + (space === "private" ? bytes : 0), 0);
}
