import { median } from "simple-statistics";

export interface LatencyPoint {
  readonly bytes: number;
  readonly seconds: number;
}

/** A plateau spans at least a doubling of the footprint, with latencies that differ by less than this. */
const FLATNESS = 1.3;
/** Misses in the translation buffers make memory itself look like several levels, each a little slower. */
const LEAST_STEP = 1.6;

/**
 * The size and latency of each cache that shows in a curve of load latency against footprint, whose last point lies
 * in memory. A cache ends where about half of the loads miss it.
 */
export function cacheLevels(curve: readonly LatencyPoint[]): LatencyPoint[] {
  const memorySeconds = curve.at(-1)!.seconds;
  const plateaus: number[] = [];
  for (let start = 0; start < curve.length;) {
    const rise = curve.findIndex(({ seconds }, at) => at > start && seconds > FLATNESS * curve[start]!.seconds);
    const run = curve.slice(start, rise < 0 ? undefined : rise);
    const seconds = median(run.map((point) => point.seconds));
    const isPlateau = run.at(-1)!.bytes >= 2 * run[0]!.bytes;
    if (isPlateau && seconds > LEAST_STEP * (plateaus.at(-1) ?? 0) && seconds * LEAST_STEP < memorySeconds) {
      plateaus.push(seconds);
    }
    start += isPlateau ? run.length : 1;
  }
  return plateaus.map((seconds, level) => ({
    bytes: footprintWithin(curve, (seconds + (plateaus[level + 1] ?? memorySeconds)) / 2),
    seconds,
  }));
}

/** The largest footprint whose loads take at most this long. */
export function footprintWithin(curve: readonly LatencyPoint[], seconds: number): number {
  return curve.findLast((point) => point.seconds <= seconds)?.bytes ?? 0;
}

/** Powers of two from `least` to `most`, and the sizes halfway between them. */
export function footprints(least: number, most: number): number[] {
  const sizes = [];
  for (let bytes = least; bytes <= most; bytes *= 2) sizes.push(bytes, 1.5 * bytes);
  return sizes.slice(0, -1);
}
