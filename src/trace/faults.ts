import { origins, place } from "../analysis/faults.js";
import { holds } from "../kernel/uniformity.js";
import { LimitError } from "../support/errors.js";
import type { Workload } from "../workload/workload.js";

export function endlessLoop(
  workload: Workload,
  index: number,
  iterations: number,
  within: "work-group" | "work-item",
): LimitError {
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
    `${place(workload, loop.line)}: this loop had not ended after ${iterations.toLocaleString("en-US")} iterations in one ${within}. ${remedy}`,
  );
}
