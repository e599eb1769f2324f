// Work-groups in the order in which to dispatch them, for the host program. A `.bin` file holds only their numbers, as
// 32-bit integers; any other is CSV.
import { writeAtomically } from "../support/files.js";

export type OrderRow = [group: number, ...more: (number | string)[]];

export async function writeOrder(path: string, columns: string[], rows: OrderRow[]): Promise<void> {
  if (/\.bin$/i.test(path))
    return writeAtomically(path, new Uint8Array(Uint32Array.from(rows, ([group]) => group).buffer));
  const { stringify } = await import("csv-stringify/sync");
  return writeAtomically(path, stringify(rows, { header: true, columns }));
}
