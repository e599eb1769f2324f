import type { Subject } from "../../analysis/analysis.js";
import { type ItemRun, itemsIn } from "./item-order.js";
import { latticeBytes, latticeOf } from "./lattice.js";
import { along, type Stream } from "./streams.js";

/** The part of a stream's lines that is left to it once the others have had theirs. */
export interface Overlap {
  /** Beside the streams of its own loop, as the points of a stencil are. */
  readonly inLoop: number;
  /** Of that, beside other passes over the same buffer. */
  readonly inKernel: number;
  /** The bytes that this leaves it in the run. */
  readonly bytes: number;
}

/** Keeps a stream that typical work-items skip from vanishing. */
const LEAST = 1e-6;

/** Sets what the strides of each stream cover in a run of work-items against the footprint that the analysis counts. */
export function overlapsOf(
  { analysis }: Subject,
  streams: readonly Stream[],
  runs: readonly ItemRun[],
  lineBytes: number,
): Overlap[] {
  const counted = analysis.footprintOf(itemsIn(runs), lineBytes);
  const passes = new Map<number, Map<number | undefined, number>>();
  const covered = streams.map((stream) =>
    latticeBytes(latticeOf(stream.access.bytes, [...along(stream, runs), ...stream.loops], lineBytes), lineBytes),
  );
  for (const [at, { region, access, updates }] of streams.entries()) {
    const own = passes.get(region) ?? new Map<number | undefined, number>();
    passes.set(region, own.set(access.loop, (own.get(access.loop) ?? 0) + (updates ? 0 : covered[at]!)));
  }
  return streams.map(({ region, access, updates }, at) => {
    const distinct = counted[region] ?? Infinity;
    const fraction = (bytes: number): number => Math.max(LEAST, bytes > distinct ? distinct / bytes : 1);
    let allPasses = 0;
    for (const bytes of passes.get(region)!.values()) allPasses += Math.min(distinct, bytes);
    const inLoop = updates ? LEAST : fraction(passes.get(region)!.get(access.loop)!);
    return { inLoop, inKernel: fraction(allPasses), bytes: inLoop * covered[at]! };
  });
}
