import type { Gpu } from "../chip/chip.js";

/** What one request for memory costs. The analysis and a traced sample count it alike. */

/** The distinct lines that elements at these addresses lie on, once the lowest address is aligned to a line. */
export function alignedLines(addresses: ArrayLike<number>, elementBytes: number, lineBytes: number): number {
  const sorted = Float64Array.from(addresses).sort();
  let [lines, covered] = [0, 0];
  for (const address of sorted) {
    const end = Math.ceil((address - sorted[0]! + elementBytes) / lineBytes);
    lines += end - Math.max(covered, Math.floor((address - sorted[0]!) / lineBytes));
    covered = end;
  }
  return Math.max(1, lines);
}

export function interEfficiency(lanes: number, elementBytes: number, lines: number, lineBytes: number): number {
  return Math.min(1, (lanes * elementBytes) / (lines * lineBytes));
}

/** The iterations over which intra-thread efficiency is taken. */
export function iterationsPerLine(elementBytes: number, lineBytes: number): number {
  return Math.max(1, Math.floor(lineBytes / elementBytes));
}

/** An element wider than a line wastes nothing by needing several. */
export function intraEfficiency(addresses: readonly number[], elementBytes: number, lineBytes: number): number {
  return Math.min(1, Math.ceil(elementBytes / lineBytes) / alignedLines(addresses, elementBytes, lineBytes));
}

/** Lanes are served as many at a time as the banks have room for; each such set takes a turn for each word of its busiest bank. */
export function bankConflicts(
  addresses: readonly number[],
  elementBytes: number,
  { banks, bankWidth }: Gpu["localMemory"],
): number {
  const together = Math.max(1, Math.floor(banks / Math.ceil(elementBytes / bankWidth)));
  let turns = 0;
  for (let first = 0; first < addresses.length; first += together) {
    const words = new Set<number>();
    for (const address of addresses.slice(first, first + together)) {
      for (let byte = 0; byte < elementBytes; byte += bankWidth) words.add(Math.floor((address + byte) / bankWidth));
    }
    const wanted = new Array<number>(banks).fill(0);
    for (const word of words) wanted[((word % banks) + banks) % banks]!++;
    turns += Math.max(...wanted);
  }
  return turns / Math.ceil(addresses.length / together);
}
