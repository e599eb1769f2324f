import { InputError } from "../../support/errors.js";
import { readText } from "../../support/files.js";
import { MiB, parseQuantity } from "../../support/units.js";
import { quoted } from "../../support/wording.js";

const MAX_FILE_BYTES = 64 * MiB;
/** Spaces separate sizes too, except the one between a number and its unit. */
const SEPARATOR = /\s*[,;]\s*|\s+(?![a-z])/i;
/** What programs and spreadsheets write in place of a number. */
const NO_VALUE = /^\s*(?:[-+]?(?:nan|inf(?:inity)?)|n\/?a|null|none|#\S+[!?]|#n\/a|""|"[\d,.]+"|[-?])\s*$/i;
const ENDS_IN_NUMBER = /^[^#]*[\s~<>≈]\d[\d.]*\s*$/;

/** "1,8,3" or "4KiB 12KiB". `place` says in messages where the text comes from. */
export function parseSizes(text: string, place: string): number[] {
  const list = text.trim().replace(/[,;]$/, "");
  if (list === "") return [];
  if (/\d,0\d\d\b/.test(list)) {
    throw new InputError(`${place}: a comma separates sizes. Write each without commas, such as 1024 for 1,024.`);
  }
  return list.split(SEPARATOR).map((written) => {
    const size = parseQuantity(written, "size");
    if (size !== undefined && size >= 0) return size;
    throw new InputError(
      `${place}: ${quoted(written)} is not a size. Give numbers of 0 or more, such as 1,8,3 or 4KiB.`,
    );
  });
}

/** A list of sizes, or one to a line under any lines of heading. */
export function readSizes(path: string): number[] {
  const lines = readText(path, "list of sizes", MAX_FILE_BYTES)
    .replace(/"([^"\n,]+)"/g, "$1")
    .split("\n");
  const first = lines.findIndex((line) => /^\s*[-+]?\.?\p{Nd}/u.test(line));
  if (first < 0) throw new InputError(`${path} holds no sizes. Write one to a line.`);
  // To skip a damaged first size as a heading would renumber every group.
  const isDamaged = (at: number): boolean =>
    NO_VALUE.test(lines[at] ?? "") || (Boolean(lines[at - 1]?.trim()) && ENDS_IN_NUMBER.test(lines[at]!));
  const start = isDamaged(first - 1) ? first - 1 : first;
  const rows = lines
    .map((line, index) => (index < start ? [] : parseSizes(line, `${path}:${index + 1}`)))
    .filter((row) => row.length > 0);
  if (rows.length > 1 && rows.some((row) => row.length > 1)) {
    throw new InputError(
      `${path} has several columns or decimal commas. Write one size to a line, with a decimal point.`,
    );
  }
  return rows.flat();
}
