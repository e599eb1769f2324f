import { type OrderRow, writeOrder } from "../../report/group-order.js";
import type { Schedule } from "./packing/steps.js";

export function writeScheduleOrder(path: string, { steps }: Schedule): Promise<void> {
  const rows = steps.flatMap((groups, step) => groups.map((group): OrderRow => [group, step, groups.length]));
  return writeOrder(path, ["group", "step", "concurrency"], rows);
}
