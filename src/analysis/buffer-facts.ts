import { listed } from "../support/wording.js";
import type { BufferFacts } from "./analysis.js";
import { type Extent, extentOf, joinTouched, type Touched, touchedBytes } from "./counting/touched.js";
import type { Footprints } from "./footprints.js";
import { halves, slowestDimension } from "./launch-box.js";
import { Certainty } from "./symbolic/expression.js";
import type { KernelModel } from "./symbolic/kernel-model.js";

/** When the two halves of a launch share more of a buffer than this, each is given all of it. */
const LARGEST_HALO = 0.4;

function length({ start, end }: Extent): number {
  return end - start;
}

function isEmpty({ lattices, scatters }: Touched): boolean {
  return lattices.length + scatters.length === 0;
}

export function bufferUses({ workload }: KernelModel, footprints: Footprints, lineBytes: number): BufferFacts[] {
  const { kernel, launch } = workload;
  const parts = halves(launch, slowestDimension(launch));
  return kernel.regions.flatMap(({ name, space, bytes: declared }, region) => {
    if (space !== "global" && space !== "constant") return [];
    const [reads, writes] = [
      footprints.touched(region, footprints.launch, "read"),
      footprints.touched(region, footprints.launch, "write"),
    ];
    const touched = joinTouched([reads, writes]);
    if (isEmpty(touched)) return [];

    const contents = workload.buffers.get(name)?.contents;
    const size = declared ?? (contents?.kind === "data" ? contents.bytes.length : Infinity);
    const { start, end: reach } = extentOf(touched);
    const end = touched.scatters.length > 0 ? Math.max(start, Math.min(reach, size)) : reach;
    const [first, second] = parts.map((part) => length(extentOf(footprints.touched(region, part))));
    const halo = Math.max(0, first! + second! - (reach - start));
    const need = halo > LARGEST_HALO * (reach - start) ? "whole" : "slice";
    const read = !isEmpty(reads) || kernel.sites.some(({ op, regions }) => op === "atomic" && regions.includes(region));
    return {
      region,
      name,
      read,
      written: !isEmpty(writes),
      bytes: end,
      firstByte: start,
      footprintBytes: Math.min(touchedBytes(touched, lineBytes), Math.ceil(end / lineBytes) * lineBytes),
      estimated: touched.scatters.length > 0 || touched.lattices.some(({ rough }) => rough),
      need,
      haloBytes: need === "slice" ? halo : 0,
    };
  });
}

/** Names the buffers whose lines were not counted. Those that data indexes have an assumption of their own. */
export function estimatedFootprints(
  { sites, addresses }: KernelModel,
  footprints: Footprints,
  buffers: readonly BufferFacts[],
): string[] {
  const names = buffers
    .filter(({ region }) => {
      const { lattices, scatters } = footprints.touched(region, footprints.launch);
      if (scatters.length === 0 && !lattices.some(({ rough }) => rough)) return false;
      return !sites.some(
        ({ regions }, site) => regions.includes(region) && addresses[site]!.certainty === Certainty.data,
      );
    })
    .map(({ name }) => name);
  if (names.length === 0) return [];
  return [`The footprint and size of ${listed(names)} are estimated: the indices are too irregular to count exactly.`];
}
