/** A binary heap of things that each wait for a time. */
export class EventHeap<Item extends { wakeAt: number }> {
  readonly #items: Item[] = [];

  get nextAt(): number {
    return this.#items.length > 0 ? this.#items[0]!.wakeAt : Infinity;
  }

  add(item: Item): void {
    const items = this.#items;
    let at = items.length;
    for (; at > 0 && items[(at - 1) >> 1]!.wakeAt > item.wakeAt; at = (at - 1) >> 1) items[at] = items[(at - 1) >> 1]!;
    items[at] = item;
  }

  takeNext(): Item {
    const items = this.#items;
    const next = items[0]!;
    const last = items.pop()!;
    if (items.length === 0) return next;
    let at = 0;
    for (let child = 1; child < items.length; child = 2 * at + 1) {
      if (child + 1 < items.length && items[child + 1]!.wakeAt < items[child]!.wakeAt) child++;
      if (items[child]!.wakeAt >= last.wakeAt) break;
      items[at] = items[child]!;
      at = child;
    }
    items[at] = last;
    return next;
  }
}

/** Runs from `now` until about `horizon`, and gives the time to go on at, or Infinity to stop. */
export type Activity = (now: number, horizon: number) => number;

/** How far one activity may run ahead of the others, in nanoseconds: under the latency of anything that they share. */
const QUANTUM = 30;

/** The one order of time in which CPU threads, GPU units and dispatchers act. */
export class EventQueue {
  readonly #events = new EventHeap<{ wakeAt: number; readonly activity: Activity }>();

  start(wakeAt: number, activity: Activity): void {
    this.#events.add({ wakeAt, activity });
  }

  once(time: number, action: (now: number) => void): void {
    this.start(time, (now) => (action(now), Infinity));
  }

  run(): void {
    const events = this.#events;
    while (events.nextAt < Infinity) {
      const next = events.takeNext();
      next.wakeAt = next.activity(next.wakeAt, events.nextAt + QUANTUM);
      if (next.wakeAt < Infinity) events.add(next);
    }
  }
}
