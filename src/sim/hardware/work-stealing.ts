/** How CPU runtimes share a launch out: each thread has a run of groups, and one that runs out takes half of the longest. */
export class WorkStealing {
  readonly #runs: { next: number; end: number }[];
  readonly #runOf = new Map<number, { next: number; end: number }>();

  constructor(count: number, threads: number) {
    const edge = (thread: number): number => Math.ceil((thread * count) / threads);
    this.#runs = Array.from({ length: threads }, (_, thread) => ({ next: edge(thread), end: edge(thread + 1) }));
  }

  /** The next index for a thread. It is called once for each index. */
  take(thread: number): number {
    const own = this.#runOf.get(thread) ?? this.#runs[this.#runOf.size % this.#runs.length]!;
    this.#runOf.set(thread, own);
    if (own.next === own.end) {
      const longest = this.#runs.reduce((a, b) => (b.end - b.next > a.end - a.next ? b : a));
      own.end = longest.end;
      own.next = longest.end = longest.next + Math.floor((longest.end - longest.next) / 2);
    }
    return own.next++;
  }
}
