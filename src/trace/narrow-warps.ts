import type { ActiveLanes, TraceObserver } from "./observer.js";

/** Shows one event to the warp that has the active lanes from `start` up to `end`. */
type Replay = (active: ActiveLanes, start: number, end: number) => void;

const MOST_HELD_EVENTS = 4096;
const NO_LANES = new Int32Array(0);

/**
 * Lanes that exchange values must run together, even where the hardware's warps are narrower than their sub-group. This
 * holds back the events of such a run, and shows them to the observer one of the hardware's warps at a time.
 */
export class NarrowWarps implements TraceObserver {
  #events: { readonly lanes: Int32Array; readonly replay: Replay }[] = [];
  #firstWarp = 0;
  #weight = 1;
  #weightAtStart = 1;

  /** `parts` warps of `width` lanes run together. The observer sees those from `shown.first` up to `shown.end`. */
  constructor(
    private readonly observer: TraceObserver,
    private readonly width: number,
    private readonly parts: number,
    private readonly shown: { readonly first: number; readonly end: number },
  ) {}

  warp(index: number): void {
    this.flush();
    this.#firstWarp = index * this.parts;
    this.#weight = this.#weightAtStart = 1;
  }

  block(block: number, { lanes, count }: ActiveLanes): void {
    if (this.#events.length >= MOST_HELD_EVENTS) this.flush();
    const replay: Replay = (active) => active.count > 0 && this.observer.block(block, active);
    this.#events.push({ lanes: lanes.slice(0, count), replay });
  }

  access(site: number, pointers: Float64Array, { lanes, count }: ActiveLanes): void {
    const kept = pointers.slice(0, count);
    const replay: Replay = (active, start, end) =>
      active.count > 0 && this.observer.access(site, kept.subarray(start, end), active);
    this.#events.push({ lanes: lanes.slice(0, count), replay });
  }

  barrier(): void {
    this.#events.push({ lanes: NO_LANES, replay: () => this.observer.barrier() });
  }

  weigh(weight: number): void {
    this.#weight = weight;
    this.#events.push({ lanes: NO_LANES, replay: () => this.observer.weigh(weight) });
  }

  flush(): void {
    if (this.#events.length === 0) return;
    const { observer, width, shown } = this;
    const active = { lanes: new Int32Array(width), count: 0 };
    const end = Math.min(shown.end, this.#firstWarp + this.parts);
    for (let warp = Math.max(shown.first, this.#firstWarp); warp < end; warp++) {
      const firstLane = (warp - this.#firstWarp) * width;
      observer.warp(warp);
      if (this.#weightAtStart !== 1) observer.weigh(this.#weightAtStart);
      for (const { lanes, replay } of this.#events) {
        let at = 0;
        while (at < lanes.length && lanes[at]! < firstLane) at++;
        for (active.count = 0; at < lanes.length && lanes[at]! < firstLane + width; at++)
          active.lanes[active.count++] = lanes[at]! - firstLane;
        replay(active, at - active.count, at);
      }
    }
    this.#events = [];
    this.#weightAtStart = this.#weight;
  }
}
