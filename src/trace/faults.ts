import type { ValueId } from "../kernel/program.js";
import { holds } from "../kernel/uniformity.js";
import type { Workload } from "../kernel/workload.js";
import { InputError, LimitError } from "../support/errors.js";

/** The names of the arguments and buffers that the given values are computed from. */
function origins({ kernel }: Workload, ids: readonly ValueId[]): { arguments: string[]; buffers: string[] } {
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
  return new InputError(`${workload.source.path}:${line}: division by zero. Check ${remedy}.`);
}

export function endlessLoop(workload: Workload, index: number, budget: number): LimitError {
  const { loops, blocks } = workload.kernel;
  const loop = loops[index]!;
  const tests = blocks.flatMap(({ exit }, block) =>
    holds(loop, block) && exit.kind === "branch" ? [exit.condition] : [],
  );
  const from = origins(workload, tests);
  const assumed = from.buffers.filter((name) => workload.buffers.get(name)?.assumed);
  const suspects = [...from.buffers, ...from.arguments];
  const remedy =
    assumed.length > 0
      ? `It depends on assumed data: supply ${assumed.map((name) => `--buffer ${name}=FILE`).join(" and ")}.`
      : `Check ${suspects.length > 0 ? suspects.join(", ") : "its condition"}.`;
  return new LimitError(
    `${workload.source.path}:${loop.line}: this loop had not ended after ${budget.toLocaleString("en-US")} iterations in one work-group. ${remedy}`,
  );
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
    `${workload.source.path}:${values[sites[site]!.value]!.line}: index ${Math.floor(offset / element.bytes)} is outside ${name}, ` +
      `which holds ${Math.floor(bytes / element.bytes)} elements. Check its data, the arguments and the launch's size.`,
  );
}
