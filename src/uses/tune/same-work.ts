import type { Subject } from "../../analysis/analysis.js";

/** The part of a buffer that a launch touches. */
export interface Extent {
  readonly name: string;
  readonly start: number;
  readonly end: number;
  /** The distinct bytes between the two. Absent where they are only estimated, as the ends then are. */
  readonly bytes?: number;
}

/** The lines of hundreds of interleaved accesses are counted to within this. */
const COUNTING_ERROR = 0.002;

export function extentsOf({ analysis }: Pick<Subject, "analysis">, way: "read" | "written"): Extent[] {
  return analysis.buffers
    .filter((buffer) => buffer[way])
    .map(({ name, firstByte, bytes, footprintBytes, estimated }) => ({
      name,
      start: firstByte,
      end: bytes,
      ...(!estimated && { bytes: footprintBytes }),
    }));
}

/** How one launch's extents differ from another's, if they are known to. */
export function difference(
  own: readonly Extent[],
  usual: readonly Extent[],
  scratch: readonly string[] = [],
): string | undefined {
  for (const name of new Set(
    [...usual, ...own].map((extent) => extent.name).filter((each) => !scratch.includes(each)),
  )) {
    const [a, b] = [own, usual].map((extents) => extents.find((extent) => extent.name === name));
    if (!a || !b) return a ? `${name}, which they leave alone` : `nothing of ${name}`;
    if (a.bytes === undefined || b.bytes === undefined) continue;
    if (a.start !== b.start || a.end !== b.end)
      return `bytes ${a.start} to ${a.end} of ${name}, not ${b.start} to ${b.end}`;
    if (Math.abs(a.bytes / b.bytes - 1) > COUNTING_ERROR) return `${a.bytes} bytes of ${name}, not ${b.bytes}`;
  }
  return undefined;
}
