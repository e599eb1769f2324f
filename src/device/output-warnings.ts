import type { Subject } from "../analysis/analysis.js";
import { isRagged } from "../apply/rewrite/added-arguments.js";
import type { Measurement } from "./testbed.js";

export function outputWarnings({ workload }: Subject, { mismatch }: Measurement): string[] {
  if (!mismatch) {
    return isRagged(workload.launch)
      ? ["The last group is not whole, so outputs were checked against an unthrottled slice of the whole launch."]
      : [];
  }
  const { buffer, element, expected, actual } = mismatch;
  return [
    `${workload.name}: ${buffer}[${element}] is ${actual}, but the plain launch gives ${expected}. ` +
      "The result may depend on the order in which work-items run.",
  ];
}
