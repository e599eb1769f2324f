import { type Dimension, splitQuantity, withoutRoundingError } from "../support/units.js";

/** "32 cycles" as seconds, or "64 B/cycle" as bytes a second. Undefined for any other text. */
export function fromCycles(text: string, dimension: Dimension, clock: number): number | undefined {
  const [number, unit] = splitQuantity(text);
  if (number === undefined) return undefined;
  if (dimension === "time" && /^cycles?$/i.test(unit)) return withoutRoundingError(number / clock);
  if (dimension === "bandwidth" && /^(B|bytes) ?\/ ?cycle$/i.test(unit)) return withoutRoundingError(number * clock);
  return undefined;
}

/** The reverse, where a whole number of cycles or bytes gives exactly this value. */
export function inCycles(value: number, dimension: Dimension, clock: number): string | undefined {
  const text = dimension === "time" ? `${Math.round(value * clock)} cycles` : `${Math.round(value / clock)} B/cycle`;
  return fromCycles(text, dimension, clock) === value ? text : undefined;
}
