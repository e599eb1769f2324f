/** A number in [0, 1) fixed by its two keys, so that any element of a random sequence can be had without the rest. */
export function randomAt(seed: number, index: number): number {
  // The finaliser of MurmurHash3 (Appleby, public domain).
  let bits = Math.imul(index, 0x9e3779b1) ^ Math.imul(seed + Math.floor(index / 2 ** 32) + 1, 0x7feb352d);
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}

/** A seeded stand-in for `Math.random`. */
export function seededRandom(seed: number): () => number {
  let index = 0;
  return () => randomAt(seed, index++);
}
