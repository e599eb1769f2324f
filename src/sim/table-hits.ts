import { sum } from "../support/sums.js";

/** One buffer's traffic over some time, in bytes of whole lines. */
export interface BufferTraffic {
  /** For a buffer that is walked in order, its new lines; for a table, all its draws. */
  readonly bytes: number;
  /** The size of a table that is drawn from at random; Infinity for any other buffer. */
  readonly tableBytes: number;
}

const SEARCH_STEPS = 40;
/** No cache keeps a line for longer than this many times the traffic's own duration. */
const LONGEST_STAY = 1e6;

/**
 * Per buffer, the chance that a draw from it hits an LRU cache. Every line stays for the same time, that in which the
 * traffic fills the cache (Che, Tung and Wang, IEEE JSAC 20(7), 2002).
 */
export function tableHits(buffers: readonly BufferTraffic[], cacheBytes: number): number[] {
  const hits = (stay: number): number[] =>
    buffers.map(({ bytes, tableBytes }) => -Math.expm1((-bytes * stay) / tableBytes));
  const held = (stay: number): number =>
    sum(
      hits(stay).map((hit, at) =>
        buffers[at]!.tableBytes < Infinity ? hit * buffers[at]!.tableBytes : buffers[at]!.bytes * stay,
      ),
    );
  let [fits, overflows] = [1 / LONGEST_STAY, LONGEST_STAY];
  for (let step = 0; step < SEARCH_STEPS; step++) {
    const middle = Math.sqrt(fits * overflows);
    if (held(middle) <= cacheBytes) fits = middle;
    else overflows = middle;
  }
  return hits(fits);
}
