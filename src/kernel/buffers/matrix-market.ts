import { InputError, LimitError } from "../../support/errors.js";
import { readText } from "../../support/files.js";
import { MiB } from "../../support/units.js";
import { quoted } from "../../support/wording.js";

const MAX_FILE_BYTES = 256 * MiB;
const MAX_SIDE = 2 ** 26;
const MAX_ENTRIES = 2 ** 24;
/** What an entry is multiplied by to give its mirror image; a general matrix has none. */
const MIRROR_SIGNS = new Map([
  ["general", 0],
  ["symmetric", 1],
  ["skew-symmetric", -1],
]);

/** Compressed sparse rows, counted from 0, with each row's columns ascending. */
export interface Csr {
  readonly offsets: Int32Array;
  readonly columns: Int32Array;
  readonly values: Float64Array;
}

interface Entries {
  readonly rows: Int32Array;
  readonly columns: Int32Array;
  readonly values: Float64Array;
}

export function readMatrixMarket(path: string): Csr {
  return parseMatrixMarket(readText(path, "Matrix Market file", MAX_FILE_BYTES), path);
}

/** Reads the coordinate format. Symmetric matrices are expanded, and a pattern's values are 1. */
export function parseMatrixMarket(text: string, path: string): Csr {
  const { isPattern, mirrorSign } = readBanner(text, path);
  const lines = numberLines(text);
  const sizes = lines.next().value;
  if (!sizes) throw new InputError(`${path} is truncated: it ends before the matrix's size.`);
  const [height = 0, width = 0, promised = 0] = sizes.numbers;
  if (sizes.numbers.length !== 3 || !sizes.numbers.every((size) => Number.isInteger(size) && size >= 0)) {
    throw new InputError(`${path}:${sizes.line}: expected the numbers of rows, columns and entries.`);
  }
  if (Math.max(height, width) > MAX_SIDE || promised > MAX_ENTRIES) {
    throw new LimitError(`${path} is too large: a matrix may have ${MAX_SIDE} rows and ${MAX_ENTRIES} stored entries.`);
  }
  if (mirrorSign !== 0 && height !== width)
    throw new InputError(`${path} says that it is symmetric, but is not square.`);

  const room = promised * (mirrorSign === 0 ? 1 : 2);
  const entries = { rows: new Int32Array(room), columns: new Int32Array(room), values: new Float64Array(room) };
  let [seen, stored] = [0, 0];
  const store = (row: number, column: number, value: number): void => {
    entries.rows[stored] = row - 1;
    entries.columns[stored] = column - 1;
    entries.values[stored++] = value;
  };
  for (const { numbers, line } of lines) {
    const [row = 0, column = 0, value = 1] = numbers;
    if (++seen > promised)
      throw new InputError(`${path}:${line}: there are more than the ${promised} entries promised.`);
    if (
      numbers.length !== (isPattern ? 2 : 3) ||
      !Number.isInteger(row) ||
      !Number.isInteger(column) ||
      !Number.isFinite(value)
    ) {
      throw new InputError(
        `${path}:${line}: this entry is truncated or damaged. It should be ${isPattern ? "a row and a column" : "a row, a column and a value"}.`,
      );
    }
    if (row < 1 || row > height || column < 1 || column > width) {
      throw new InputError(
        `${path}:${line}: (${row}, ${column}) is outside the ${height} x ${width} matrix, which counts from 1.`,
      );
    }
    store(row, column, value);
    if (mirrorSign !== 0 && row !== column) store(column, row, mirrorSign * value);
  }
  if (seen < promised) throw new InputError(`${path} is truncated: it has ${seen} of its ${promised} entries.`);
  return compressed(entries, stored, height, width);
}

function readBanner(text: string, path: string): { isPattern: boolean; mirrorSign: number } {
  const words = /^\s*%%?MatrixMarket[ \t]+matrix[ \t]+(\S+)[ \t]+(\S+)[ \t]+(\S+)/i.exec(text);
  if (!words)
    throw new InputError(`${path} is not a Matrix Market file: it does not begin with "%%MatrixMarket matrix".`);
  const [format, field, symmetry] = words.slice(1).map((word) => word.toLowerCase()) as [string, string, string];
  const mirrorSign = MIRROR_SIGNS.get(symmetry);
  if (
    format !== "coordinate" ||
    !["real", "double", "integer", "pattern"].includes(field) ||
    mirrorSign === undefined
  ) {
    throw new InputError(
      `${path} is ${quoted(`${format} ${field} ${symmetry}`)}, but only real, integer and pattern matrices in coordinate format can be read as CSR.`,
    );
  }
  return { isPattern: field === "pattern", mirrorSign };
}

/** The lines that are neither blank nor comments. */
function* numberLines(text: string): Generator<{ numbers: number[]; line: number }, undefined> {
  for (let start = 0, line = 1; start < text.length; line++) {
    const end = text.indexOf("\n", start) + 1 || text.length;
    const content = text.slice(start, end).trim();
    if (content !== "" && !content.startsWith("%")) yield { numbers: content.split(/\s+/, 4).map(Number), line };
    start = end;
  }
}

function compressed({ rows, columns, values }: Entries, count: number, height: number, width: number): Csr {
  const byColumn = countingSort(
    new Int32Array(count).map((_, index) => index),
    columns,
    width,
  ).order;
  const { order, starts } = countingSort(byColumn, rows, height);
  return {
    offsets: starts,
    columns: order.map((index) => columns[index]!),
    values: new Float64Array(order).map((index) => values[index]!),
  };
}

/** Stable. `starts[key]` is where the items with that key begin. */
function countingSort(
  items: Int32Array,
  keys: Int32Array,
  keyCount: number,
): { order: Int32Array; starts: Int32Array } {
  const starts = new Int32Array(keyCount + 1);
  for (const item of items) starts[keys[item]!]!++;
  for (let key = 1; key <= keyCount; key++) starts[key]! += starts[key - 1]!;
  const order = new Int32Array(items.length);
  for (let index = items.length - 1; index >= 0; index--) order[--starts[keys[items[index]!]!]!] = items[index]!;
  return { order, starts };
}
