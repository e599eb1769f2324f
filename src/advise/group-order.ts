// Work-groups in the order in which to dispatch them, for the host program. A `.bin` file holds only their numbers, as
// 32-bit integers; any other is CSV.
import { checkGroupCount, type Schedule } from "../analytic/schedule/schedule.js";
import { writeAtomically } from "../support/files.js";
import type { KernelPartition } from "./partition/from-kernel.js";

export function writeScheduleOrder(path: string, { steps }: Schedule): Promise<void> {
  const rows = steps.flatMap((groups, step) => groups.map((group): Row => [group, step, groups.length]));
  return writeRows(path, ["group", "step", "concurrency"], rows);
}

export async function writePartitionOrder(path: string, { groups, ranges, order }: KernelPartition): Promise<void> {
  checkGroupCount(groups);
  const rows = ranges.flatMap(({ device, first, end }) =>
    Array.from({ length: end - first }, (_, at): Row => [order?.[first + at] ?? first + at, device]),
  );
  return writeRows(path, ["group", "device"], rows);
}

type Row = [group: number, ...more: (number | string)[]];

async function writeRows(path: string, columns: string[], rows: Row[]): Promise<void> {
  if (/\.bin$/i.test(path))
    return writeAtomically(path, new Uint8Array(Uint32Array.from(rows, ([group]) => group).buffer));
  const { stringify } = await import("csv-stringify/sync");
  return writeAtomically(path, stringify(rows, { header: true, columns }));
}
