import type { Subject } from "../../analysis/analysis.js";
import { volume } from "../../kernel/workload.js";
import { product, sum } from "../../support/sums.js";
import { type Lattice, latticeBytes, latticeOf, type Repetition, setPressure } from "./lattice.js";
import type { Stream } from "./streams.js";

/** `count` work-items, `step` apart along one dimension of the launch. */
export interface ItemRun {
  readonly axis: number;
  readonly count: number;
  readonly step: number;
}

/** A cache, and the order in which a device's work-items come to it. */
export interface CacheUse {
  readonly bytes: number;
  readonly lineBytes: number;
  /** Given when the low bits of an address pick its set, so that strides which are powers of two conflict. */
  readonly ways?: number;
  /** The work-items that make one request together: a warp or a vector. */
  readonly request: readonly ItemRun[];
  /** The requests that go through the kernel side by side. */
  readonly abreast: readonly ItemRun[];
  /** Those that follow one another within a work-group, fastest first. */
  readonly inTurn: readonly ItemRun[];
}

export interface Traffic {
  /** Per stream, the bytes that miss in the whole launch. */
  readonly missBytes: readonly number[];
  /** What the kernel's loops must keep in the cache to reuse their lines, over its size, averaged over that reuse. */
  readonly loopPressure: number;
}

const SEARCH_STEPS = 7;

/** The chance that a line survives until its next use, if the lines in between would fill `pressure` caches. */
function survival(pressure: number, irregular: boolean): number {
  return irregular ? Math.min(1, 1 / pressure) : 1 / (1 + pressure ** 4);
}

export function itemsIn(runs: readonly ItemRun[]): number {
  return product(runs.map(({ count }) => count));
}

function alongItems({ idStrides }: Stream, runs: readonly ItemRun[]): Repetition[] {
  return runs.map(({ axis, count, step }) => ({ stride: idStrides[axis]! * step, count }));
}

/** Per stream, the bytes that its requests ask for in the whole launch, in whole lines. */
export function requestedBytes(
  subject: Subject,
  streams: readonly Stream[],
  request: readonly ItemRun[],
  lineBytes: number,
): number[] {
  const requests = volume(subject.workload.launch.global) / itemsIn(request);
  return streams.map((stream) => {
    const bytes = latticeBytes(latticeOf(stream.access.bytes, alongItems(stream, request), lineBytes), lineBytes);
    // Idle lanes ask for nothing, but a request is never less than a line.
    return requests * Math.max(stream.issued * lineBytes, stream.access.executionsPerItem * bytes);
  });
}

/**
 * Per region, the bytes fetched by a cache that holds what the latest run of work-items touched, a run being at least
 * `least` items long (Xiang, Ding, Luo and Bao, "HOTL: a higher order theory of locality", ASPLOS 2013).
 */
function fetchedByRuns({ workload, analysis }: Subject, { bytes, lineBytes }: CacheUse, least: number): number[] {
  const items = volume(workload.launch.global);
  const global = analysis.buffers.map(({ region }) => region);
  const footprint = (count: number): number[] => analysis.footprintOf(count, lineBytes);
  const size = (count: number): number => sum(footprint(count).filter((_, region) => global.includes(region)));
  const whole = footprint(items);
  if (size(items) <= bytes)
    return whole.map((all) => (workload.warm ? all * (1 - survival(size(items) / bytes, false)) : all));

  let [fits, overflows] = [Math.min(least, items), items];
  const kept = survival(size(fits) / bytes, false);
  for (let step = 0; step < SEARCH_STEPS && kept > 0.5; step++) {
    const middle = Math.sqrt(fits * overflows);
    if (size(middle) <= bytes) fits = middle;
    else overflows = middle;
  }
  const further = Math.min(items, 2 * fits);
  const [held, grown] = [footprint(fits), footprint(further)];
  return whole.map((all, region) => {
    const growth = further > fits ? (grown[region]! - held[region]!) / (further - fits) : 0;
    const perItem = kept * growth + ((1 - kept) * held[region]!) / fits;
    return Math.max(all, held[region]! + perItem * (items - fits));
  });
}

/** A stream over some iterations and work-items: what it covers, and what the launch fetches if that is fetched once. */
interface Scope {
  /** Streams with the same key are in the cache together. */
  readonly key: string;
  readonly lattice: Lattice;
  readonly bytes: number;
  readonly fetched: number;
}

/** From one iteration of the work-items abreast, out through each loop, to the whole work-group. */
function scopesOf(stream: Stream, use: CacheUse, items: number, regionBytes: number): Scope[] {
  const together = [...use.request, ...use.abreast];
  const repetitions = alongItems(stream, together);
  let visits = (items / itemsIn(together)) * stream.access.executionsPerItem;
  const scope = (key: string): Scope => {
    const lattice = latticeOf(stream.access.bytes, repetitions, use.lineBytes);
    const bytes = Math.min(regionBytes, latticeBytes(lattice, use.lineBytes));
    return { key, lattice, bytes, fetched: visits * bytes };
  };
  const widen = (repetition: Repetition, key: string): Scope => {
    repetitions.push(repetition);
    visits /= repetition.count;
    return scope(key);
  };
  const loopKey = (depth: number): string => `loop ${stream.loops[depth]?.loop}`;
  return [
    scope(loopKey(0)),
    ...stream.loops.map(({ stride, trips }, depth) => widen({ stride, count: trips }, loopKey(depth + 1))),
    ...alongItems(stream, use.inTurn).map((repetition, turn) => widen(repetition, `turn ${turn}`)),
  ];
}

/**
 * What misses a cache. Between work-groups, that follows from the footprint of a run of them. Within those that are
 * resident, each loop keeps its reuse only if one of its iterations fits: the layer conditions of Stengel, Treibig,
 * Hager and Wellein (ICS 2015), softened. Blind to work-groups that drift out of step.
 */
export function cacheTraffic(subject: Subject, streams: readonly Stream[], use: CacheUse): Traffic {
  const items = volume(subject.workload.launch.global);
  const least = itemsIn([...use.request, ...use.abreast, ...use.inTurn]);
  const launchBytes = subject.analysis.footprintOf(items, use.lineBytes);
  const requested = requestedBytes(subject, streams, use.request, use.lineBytes);
  const scopes = streams.map((stream) => scopesOf(stream, use, items, launchBytes[stream.region] ?? Infinity));
  // A stream that follows another's lines adds nothing to what must be held or fetched.
  const leads = streams.map(({ access }) => Number(!access.sharesLines));
  const held = new Map<string, number>();
  const newest = new Map<number, number>();
  streams.forEach(({ region }, at) => {
    for (const { key, bytes } of scopes[at]!) held.set(key, (held.get(key) ?? 0) + leads[at]! * bytes);
    newest.set(region, (newest.get(region) ?? 0) + (leads[at]! + 1e-9) * scopes[at]!.at(-1)!.fetched);
  });

  const byRuns = fetchedByRuns(subject, use, least);
  let [reuse, weightedPressure] = [0, 0];
  const missBytes = streams.map((stream, at) => {
    const own = scopes[at]!;
    const portion = ((leads[at]! + 1e-9) * own.at(-1)!.fetched) / newest.get(stream.region)!;
    let missed = portion * (byRuns[stream.region] ?? own.at(-1)!.fetched);
    let kept = 1;
    for (let level = 0; level < own.length; level++) {
      const { key, lattice } = own[Math.max(0, level - 1)]!;
      const saved = Math.max(0, (level === 0 ? requested[at]! : own[level - 1]!.fetched) - own[level]!.fetched);
      const crowding = use.ways ? setPressure(lattice, use.bytes, use.ways, use.lineBytes) : 0;
      const pressure = Math.max(held.get(key)! / use.bytes, stream.irregular ? 0 : crowding);
      kept = Math.min(kept, survival(pressure, stream.irregular));
      missed += leads[at]! * saved * (1 - kept);
      reuse += saved;
      weightedPressure += saved * pressure;
    }
    return missed;
  });
  return { missBytes, loopPressure: reuse > 0 ? weightedPressure / reuse : 0 };
}
