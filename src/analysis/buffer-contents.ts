import type { ScalarType } from "../kernel/program.js";
import { isFloat } from "../kernel/scalars.js";
import { volume, type Workload } from "../workload/workload.js";
import type { Bounds } from "./symbolic/expression.js";

const INTEGER_ARRAYS: Partial<Record<ScalarType, typeof Uint8Array | typeof Uint16Array | typeof Int32Array>> = {
  i8: Uint8Array,
  i16: Uint16Array,
  i32: Int32Array,
  // Both halves of each value are looked at, and the upper one is 0 in any index.
  i64: Int32Array,
};

const scanned = new WeakMap<Uint8Array, Bounds>();

/** The range of what a site reads, going by the buffer's contents at the start of the launch. */
export function likelyContents({ kernel, launch, buffers }: Workload, site: number): Bounds {
  const amongItems = { low: 0, high: Math.max(0, volume(launch.global) - 1) };
  const region = kernel.regions[kernel.sites[site]!.regions[0] ?? -1];
  if (!region) return amongItems;
  const contents = buffers.get(region.name)?.contents;
  const bytes = contents?.kind === "data" ? contents.bytes : region.initial;
  const type = region.element.fields[0]?.type ?? "i32";
  if (bytes) return boundsOf(bytes, type) ?? amongItems;
  switch (contents?.kind) {
    case "constant":
      return { low: Math.floor(Number(contents.value)), high: Math.ceil(Number(contents.value)) };
    case "random":
      if (isFloat(type)) return { low: Math.floor(contents.low), high: Math.ceil(contents.high) };
      return { low: Math.floor(contents.low), high: Math.max(Math.floor(contents.low), Math.ceil(contents.high) - 1) };
    case "iota":
      return { low: 0, high: amongItems.high * (contents.step ?? 1) };
    default:
      return amongItems;
  }
}

function boundsOf(bytes: Uint8Array, type: ScalarType): Bounds | undefined {
  const Integers = INTEGER_ARRAYS[type];
  if (!Integers || bytes.length < Integers.BYTES_PER_ELEMENT) return undefined;
  if (!scanned.has(bytes)) {
    const aligned = Uint8Array.from(bytes).buffer;
    let [low, high] = [Infinity, -Infinity];
    for (const value of new Integers(aligned, 0, Math.floor(bytes.length / Integers.BYTES_PER_ELEMENT))) {
      low = Math.min(low, value);
      high = Math.max(high, value);
    }
    scanned.set(bytes, { low, high });
  }
  return scanned.get(bytes);
}
