import { type OrderRow, writeOrder } from "../../report/group-order.js";
import { checkGroupCount } from "../schedule/packing/steps.js";
import type { KernelPartition } from "./from-kernel.js";

export async function writePartitionOrder(path: string, { groups, ranges, order }: KernelPartition): Promise<void> {
  checkGroupCount(groups);
  const rows = ranges.flatMap(({ device, first, end }) =>
    Array.from({ length: end - first }, (_, at): OrderRow => [order?.[first + at] ?? first + at, device]),
  );
  return writeOrder(path, ["group", "device"], rows);
}
