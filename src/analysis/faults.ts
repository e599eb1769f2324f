import type { ValueId } from "../kernel/program.js";
import { InputError } from "../support/errors.js";
import type { Workload } from "../workload/workload.js";

export function place({ kernel, source }: Workload, line: number): string {
  return `${kernel.definedIn ?? source.path}:${line}`;
}

/** The names of the arguments and buffers that the given values are computed from. */
export function origins({ kernel }: Workload, ids: readonly ValueId[]): { arguments: string[]; buffers: string[] } {
  const [argumentNames, buffers] = [new Set<string>(), new Set<string>()];
  const reached = new Set(ids);
  for (const id of reached) {
    const value = kernel.values[id]!;
    if (value.op === "argument") argumentNames.add(kernel.arguments[value.argument]!.name);
    if (value.op === "load" || value.op === "atomic") {
      for (const region of kernel.sites[value.site]!.regions) buffers.add(kernel.regions[region]!.name);
    }
    for (const operand of value.operands) reached.add(operand);
  }
  return { arguments: [...argumentNames], buffers: [...buffers] };
}

/** Undefined when the divisor comes from memory: our guess at the data may be to blame, and GPUs carry on anyway. */
export function divisionByZero(workload: Workload, division: ValueId): InputError | undefined {
  const { operands, line } = workload.kernel.values[division]!;
  const from = origins(workload, [operands[1]!]);
  if (from.buffers.length > 0) return undefined;
  const remedy = from.arguments.length > 0 ? `--arg ${from.arguments.join(", ")}` : "the launch's sizes";
  return new InputError(`${place(workload, line)}: division by zero. Check ${remedy}.`);
}

export function outsideBuffer(
  workload: Workload,
  site: number,
  region: number,
  offset: number,
  bytes: number,
): InputError {
  const { sites, regions, values } = workload.kernel;
  const { name, element } = regions[region]!;
  return new InputError(
    `${place(workload, values[sites[site]!.value]!.line)}: index ${Math.floor(offset / element.bytes)} is outside ${name}, ` +
      `which holds ${Math.floor(bytes / element.bytes)} elements. Check its data, the arguments and the launch's size.`,
  );
}
