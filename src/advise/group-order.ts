import { writeAtomically } from "../support/files.js";

/**
 * Writes work-groups in the order in which to dispatch them, for the host program. A `.bin` file holds only their
 * numbers, as 32-bit integers; any other is CSV, with what `columns` says of each run of groups beside them.
 */
export async function writeGroupOrder(
  path: string,
  runs: readonly (readonly number[])[],
  columns: Record<string, (run: number) => number | string>,
): Promise<void> {
  if (/\.bin$/i.test(path)) return writeAtomically(path, new Uint8Array(Uint32Array.from(runs.flat()).buffer));
  const { stringify } = await import("csv-stringify/sync");
  const rows = runs.flatMap((groups, run) => {
    const cells = Object.values(columns).map((cell) => cell(run));
    return groups.map((group) => [group, ...cells]);
  });
  return writeAtomically(path, stringify(rows, { header: true, columns: ["group", ...Object.keys(columns)] }));
}
