/** A map from lines to bit flags, without the allocation that a `Map` makes for each. */
export class LineTable {
  /** Pairs of a line's number plus one, and its flags. */
  #cells = new Int32Array(1 << 13);
  #used = 0;

  /** Sets flags on a line, and gives those that it had before. */
  mark(line: number, flags: number): number {
    const at = this.#cellOf(line);
    const before = this.#cells[at]!;
    this.#cells[at]! |= flags;
    return before;
  }

  unmark(line: number, flags: number): void {
    const at = this.#cellOf(line);
    this.#cells[at]! &= ~flags;
  }

  clear(): void {
    if (this.#used > 0) this.#cells.fill(0);
    this.#used = 0;
  }

  #cellOf(line: number): number {
    const cells = this.#cells;
    const mask = cells.length - 1;
    let at = (Math.imul(line, 0x9e3779b1) >>> (Math.clz32(mask) + 1)) << 1;
    for (; cells[at] !== 0; at = (at + 2) & mask) if (cells[at] === line + 1) return at + 1;
    if (++this.#used * 4 > cells.length) return this.#grown().#cellOf(line);
    cells[at] = line + 1;
    return at + 1;
  }

  #grown(): this {
    const old = this.#cells;
    this.#cells = new Int32Array(old.length * 4);
    this.#used = 0;
    for (let at = 0; at < old.length; at += 2) if (old[at] !== 0) this.mark(old[at]! - 1, old[at + 1]!);
    return this;
  }
}
