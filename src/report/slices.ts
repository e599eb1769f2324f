import type { WrittenRange } from "../analysis/analysis.js";
import type { Slice } from "../apply/slices.js";

/** Which bytes each slice of a split writes, and how they come together. */
export function mergeText(slices: readonly Slice[] | undefined): string | undefined {
  const writes = slices?.flatMap(({ device, writes }) => writes.map((range) => ({ device, ...range }))) ?? [];
  if (writes.length === 0) return undefined;
  const interleaved = writes.some(({ merge }) => merge === "changed-bytes");
  return [
    "Where the devices have their own copies of a buffer, merge them when all have ended:",
    ...writes.map((range) => `    ${range.device.toUpperCase()}, ${bytesText(range)}: ${methodText(range)}.`),
    ...(interleaved ? ["To take the changed bytes: if (copy[i] != original[i]) merged[i] = copy[i];"] : []),
  ].join("\n");
}

function bytesText({ name, offset, bytes, toEnd }: WrittenRange): string {
  return `bytes ${offset} to ${toEnd ? "the end" : offset + bytes - 1} of ${name}`;
}

function methodText({ merge, filled }: WrittenRange): string {
  if (merge === "changed-bytes") return "send the original contents first, and take only the bytes that changed";
  return filled ? "copy them back" : "send the original contents first, and copy them back";
}
