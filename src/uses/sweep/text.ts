import { counted } from "../../support/wording.js";
import type { SweepSummary } from "./sweep.js";

export function sweepText({ out, workloads, rows, newRows }: SweepSummary): string {
  return `Swept ${counted(workloads, "workload")}. ${out} has ${counted(rows, "row")}, ${newRows} of them new.`;
}
