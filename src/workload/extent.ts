// The sizes of a launch, as people write them.
import type { Kernel } from "../kernel/program.js";
import { InputError } from "../support/errors.js";
import { parseCount } from "../support/units.js";
import { counted, quoted } from "../support/wording.js";
import type { Extent } from "./workload-spec.js";

/** Any x but that of a hexadecimal number's 0x separates too. */
const SEPARATOR = /\s*(?:[,×]|(?<!(?:^|[\s,x×])0)x)\s*|\s+/i;
const IN_THOUSANDS = /^\d{1,3}(?:[, \u00a0\u202f]\d{3})+$/;

/** `dimensions` is how many the kernel, or the rest of the launch, has a use for. */
export function parseExtent(extent: Extent, flag: string, dimensions: number, least = 1): number[] {
  const text = String(extent).trim();
  const parts = (least === 0 && dimensions > 1 ? withoutHexadecimalDoubt(text, flag) : text).split(SEPARATOR);
  const hasLeadingZero = parts.some((part) => /^0\d/.test(part));
  if (IN_THOUSANDS.test(text) && (hasLeadingZero || parts.length > dimensions)) {
    const other = hasLeadingZero || parts.length > 3 ? "" : `, or ${parts.join("x")} for ${parts.length} dimensions`;
    const doubt = other && `, and the kernel uses ${counted(dimensions, "dimension")}`;
    throw new InputError(
      `${flag} takes a size for each dimension, but ${text} looks like one number${doubt}. Write ${Number(parts.join(""))}${other}.`,
    );
  }
  const sizes = parts.map((part) => parseCount(part) ?? NaN);
  const isWhole = (size: number): boolean => Number.isInteger(size) && size >= least;
  if (sizes.length <= 3 && sizes.every(isWhole) && !parts.slice(1).some((part) => /^0\d/.test(part))) return sizes;
  throw new InputError(
    `${flag} takes one to three whole numbers from ${least} up, such as 64,64, not ${quoted(extent)}.`,
  );
}

/** An offset may be 0, so 0x16 may be two of them. */
function withoutHexadecimalDoubt(text: string, flag: string): string {
  if (/^0(x0)+$|^0x\d+x\d+$/i.test(text)) return text.replace(/x/gi, ",");
  if (!/^0x\d+$/i.test(text)) return text;
  throw new InputError(`${flag} ${text} could be one number or two. Write ${Number(text)} or 0,${text.slice(2)}.`);
}

/** One more than the last dimension that the kernel asks about or requires. */
export function dimensionsUsed({ values, requiredLocalSize }: Kernel): number {
  const required = requiredLocalSize?.findLastIndex((size) => size > 1) ?? 0;
  const last = values.reduce((most, value) => (value.op === "launch" ? Math.max(most, value.dimension) : most), 0);
  return Math.max(required, last) + 1;
}
