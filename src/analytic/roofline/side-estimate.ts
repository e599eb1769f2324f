import type { Dram } from "../../chip/chip.js";
import { STALLED_POWER } from "../../chip/mechanisms.js";
import { sum } from "../../support/sums.js";
import type { Side } from "../forecast.js";
import type { Traffic } from "./cache-traffic.js";
import type { Stream } from "./streams.js";

/** What can hold a device back. `misses` is the number that it can have in flight; `cache` is a cache's bandwidth. */
export const LIMITS = ["issue", "latency", "misses", "cache", "dram"] as const;
export type Limit = (typeof LIMITS)[number];

export interface CacheEstimate {
  /** Of the bytes that reach this cache. */
  readonly missRatio: number;
  readonly loopPressure: number;
}

export interface SideEstimate extends Side {
  /** The time that each limit would allow if it were the only one. */
  readonly limits: Readonly<Record<Limit, number>>;
  /** From the device outwards. */
  readonly caches: readonly CacheEstimate[];
  readonly dramBytes: number;
  /** Of `watts`, what the cores or units draw. */
  readonly coreWatts: number;
}

/** The roofline's corner, rounded: queues build up before a resource is full. */
export function softMaximum(values: readonly number[], sharpness: number): number {
  const most = Math.max(...values);
  return most > 0 ? most * sum(values.map((value) => (value / most) ** sharpness)) ** (1 / sharpness) : 0;
}

/** Each level's misses, held to what reaches it. */
export function filtered(
  requested: readonly number[],
  levels: readonly Traffic[],
): { missBytes: number[][]; caches: CacheEstimate[] } {
  let reaching = requested;
  const missBytes: number[][] = [];
  const caches = levels.map((level) => {
    const missed = level.missBytes.map((bytes, stream) => Math.min(bytes, reaching[stream]!));
    const missRatio = sum(missed) / (sum(reaching) || 1);
    missBytes.push((reaching = missed) as number[]);
    return { missRatio, loopPressure: level.loopPressure };
  });
  return { missBytes, caches };
}

export interface DramWork {
  readonly readBytes: number;
  readonly writeBytes: number;
  readonly rowsOpened: number;
}

/** The time that DRAM is busy: its bus, or its limit on opening rows. */
export function dramSeconds(dram: Dram, { readBytes, writeBytes, rowsOpened }: DramWork): number {
  const onBus = (readBytes + writeBytes) / (dram.bandwidth * (1 - dram.busOverhead));
  return Math.max(onBus, (rowsOpened * dram.activateInterval) / dram.channels);
}

export function dramJoules(dram: Dram, { readBytes, writeBytes, rowsOpened }: DramWork): number {
  return (readBytes * dram.readEnergy + writeBytes * dram.writeEnergy) / dram.burst + rowsOpened * dram.activateEnergy;
}

/** The bytes written back, given what each stream misses: a region's lines leave as often as they come. */
export function writtenBack(streams: readonly Stream[], missBytes: readonly number[]): number {
  const written = new Set(streams.filter(({ access }) => access.op === "write").map(({ region }) => region));
  return sum(missBytes.filter((_, at) => written.has(streams[at]!.region)));
}

export function activeWatts(fullWatts: number, busy: number): number {
  return fullWatts * (STALLED_POWER + (1 - STALLED_POWER) * Math.min(1, busy));
}
