import type { Subject } from "../../analysis/analysis.js";
import { loadsFeeding, unrolls } from "../../analysis/instructions.js";
import type { Stream } from "./streams.js";

/** Loads that a warp issues together and then waits for. */
export interface RoundTrip {
  /** Indices of streams; one that an unrolled loop repeats is there as often. */
  readonly loads: readonly number[];
  /** How often one warp makes it. */
  readonly count: number;
}

/** A warp waits when it has all the loads in flight that it can have, before a store, and for an address. `executions` is per block. */
export function roundTrips(
  { workload: { kernel }, chip }: Subject,
  streams: readonly Stream[],
  executions: readonly number[],
): RoundTrip[] {
  const feeding = loadsFeeding(kernel);
  const { loadsInFlight } = chip.gpu;
  const trips: RoundTrip[] = [];
  for (const loop of new Set(streams.map(({ access }) => access.loop))) {
    const copies = loop !== undefined && unrolls(kernel, kernel.loops[loop]!) ? loadsInFlight : 1;
    const body = [...streams.keys()].filter((at) => streams[at]!.access.loop === loop);
    let loads: number[] = [];
    const wait = (): void => {
      if (loads.length > 0)
        trips.push({ loads, count: Math.max(...loads.map((at) => executions[streams[at]!.block]!)) / copies });
      loads = [];
    };
    for (const at of new Array<number[]>(copies).fill(body).flat()) {
      const { op, site, atomic } = streams[at]!.access;
      const needs = feeding[kernel.sites[site]!.value]!;
      const blocked = loads.some((pending) => needs.has(streams[pending]!.access.site));
      if (op === "write" || blocked || loads.length >= loadsInFlight) wait();
      if (op === "read" || atomic) loads.push(at);
    }
    wait();
  }
  return trips;
}
