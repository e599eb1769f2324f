/** A recording in 32-bit words, each read as an integer or as a float. */
export interface TraceBuffer {
  readonly words: Int32Array;
  readonly floats: Float32Array;
}

export class TraceWriter implements TraceBuffer {
  words = new Int32Array(1024);
  floats = new Float32Array(this.words.buffer);
  length = 0;

  /** Adds room for `count` words, and gives the place of the first. */
  extend(count: number): number {
    if (this.length + count > this.words.length) {
      const grown = new Int32Array(2 * (this.length + count));
      grown.set(this.words);
      this.words = grown;
      this.floats = new Float32Array(grown.buffer);
    }
    this.length += count;
    return this.length - count;
  }
}

export function joinBuffers(parts: readonly (TraceBuffer & { readonly length: number })[]): TraceBuffer {
  const words = new Int32Array(parts.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const part of parts) {
    words.set(part.words.subarray(0, part.length), at);
    at += part.length;
  }
  return { words, floats: new Float32Array(words.buffer) };
}

/** Called for each line of a trace, with what its access counts for. */
export type LineVisitor = (line: number, sectors: number, weight: number) => void;
