/** The simulator counts in nanoseconds. */
export const NANOSECONDS = 1e9;

/**
 * A resource that serves one request after another. It keeps the work waiting, not the time at which it is next free,
 * so a request stamped slightly in the past does not wait through time that was idle.
 */
export class Queue {
  #backlog = 0;
  #seenAt = 0;

  /** Backlog up to `slack` delays nobody. */
  constructor(private readonly slack = 0) {}

  /** Joins the queue at `now` with work that takes `service`, and gives the wait before it starts. */
  join(now: number, service: number): number {
    if (now > this.#seenAt) {
      const left = this.#backlog - (now - this.#seenAt);
      this.#backlog = left > 0 ? left : 0;
      this.#seenAt = now;
    }
    const wait = this.#backlog - this.slack;
    this.#backlog += service;
    return wait > 0 ? wait : 0;
  }
}

/** Miss status holding registers: a fixed number of requests in flight, freed in the order in which they were taken. */
export class Mshrs {
  readonly #endsAt: Float64Array;
  #oldest = 0;

  constructor(places: number) {
    this.#endsAt = new Float64Array(Math.max(1, places));
  }

  get freeAt(): number {
    return this.#endsAt[this.#oldest]!;
  }

  holdUntil(time: number): void {
    this.#endsAt[this.#oldest] = time;
    if (++this.#oldest === this.#endsAt.length) this.#oldest = 0;
  }
}
