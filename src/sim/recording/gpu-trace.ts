import { SECTORS } from "../hardware/sectors.js";
import type { LineVisitor, TraceBuffer } from "./trace-buffer.js";
import type { WorkTraced } from "./traced-work.js";

/**
 * One work-group, as the steps of each warp. In a step the warp makes its requests, waits for the loads among them,
 * and computes up to the next request that has to wait. A step is a header, then two words for each line.
 */
export interface GroupTrace extends TraceBuffer, WorkTraced {
  /** Warp `w` has the words from `bounds[w]` up to `bounds[w + 1]`. */
  readonly bounds: readonly number[];
}

/** The words of a step's header. Times are nanoseconds. */
export const Step = {
  lines: 0,
  endsAtBarrier: 1,
  weight: 2,
  issueTime: 3,
  chainTime: 4,
  /** In the load-store pipe: tag look-ups, and turns at the banks of the L1 and local memory. */
  pipeTime: 5,
  atomicTime: 6,
  instructions: 7,
  loadRequests: 8,
  loadSectors: 9,
  size: 10,
} as const;

/** The second word of a line: its sectors in the low byte, `LEAVES_GAPS`, and these flags. */
export const WRITES = 1 << 8;
export const ATOMIC = 1 << 10;
export const ENDS_REQUEST = 1 << 11;

export function visitGpuLines({ words, floats }: GroupTrace, visit: LineVisitor): void {
  for (let at = 0; at < words.length;) {
    const weight = floats[at + Step.weight]!;
    const end = at + Step.size + 2 * words[at + Step.lines]!;
    for (at += Step.size; at < end; at += 2) visit(words[at]!, words[at + 1]! & SECTORS, weight);
  }
}
