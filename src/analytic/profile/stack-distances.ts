/**
 * How many distinct lines were touched between two touches of one (Bennett and Kruskal, IBM J. Res. Dev. 19(4), 1975).
 * A touch in a loop that was shortened stands for `weight` lines, but only when seen from outside that loop.
 */
export class StackDistances {
  readonly #tree: Float64Array;
  readonly #last = new Map<number, { at: number; weight: number }>();
  /** The weights since each position, rising: the least since a touch is the first at or after it. */
  readonly #least: { until: number; weight: number }[] = [];
  #now = 0;
  #total = 0;

  constructor(touches: number) {
    this.#tree = new Float64Array(touches + 1);
  }

  /** Infinite for the first. */
  touch(line: number, weight: number): number {
    const now = ++this.#now;
    while (this.#least.length > 0 && this.#least.at(-1)!.weight >= weight) this.#least.pop();
    this.#least.push({ until: now, weight });
    const last = this.#last.get(line);
    if (!last) {
      this.#last.set(line, { at: now, weight });
      this.#add(now, weight);
      return Infinity;
    }
    let before = 0;
    for (let at = last.at; at > 0; at -= at & -at) before += this.#tree[at]!;
    const distance = (this.#total - before) / this.#least.find(({ until }) => until >= last.at)!.weight;
    this.#add(last.at, -last.weight);
    this.#add((last.at = now), last.weight);
    return distance;
  }

  #add(position: number, weight: number): void {
    this.#total += weight;
    for (let at = position; at < this.#tree.length; at += at & -at) this.#tree[at]! += weight;
  }
}
