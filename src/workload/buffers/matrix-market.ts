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
  ["hermitian", 1],
]);
const FIELDS = ["real", "double", "integer", "unsigned-integer", "pattern"];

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

/** An array has every entry, zeros too, so its values are its rows one after another. */
export interface Matrix extends Csr {
  readonly isArray: boolean;
}

export function readMatrixMarket(path: string): Matrix {
  return parseMatrixMarket(readText(path, "Matrix Market file", MAX_FILE_BYTES), path);
}

/** Reads the coordinate and the array format. Symmetric matrices are expanded, and a pattern's values are 1. */
export function parseMatrixMarket(text: string, path: string): Matrix {
  const { isArray, isPattern, isInteger, mirrorSign } = readBanner(text, path);
  const lines = numberLines(text);
  const sizes = lines.next().value;
  if (!sizes) throw new InputError(`${path} is truncated: it ends before the matrix's size.`);
  const [height = 0, width = 0, promised = mirrorSign === 0 ? height * width : (height * (height + mirrorSign)) / 2] =
    sizes.numbers;
  if (
    sizes.numbers.length !== (isArray ? 2 : 3) ||
    !sizes.numbers.every((size) => Number.isInteger(size) && size >= 0)
  ) {
    const expected = isArray ? "rows and columns" : "rows, columns and entries";
    throw new InputError(`${path}:${sizes.line}: expected the numbers of ${expected}.`);
  }
  if (Math.max(height, width) > MAX_SIDE || promised > MAX_ENTRIES) {
    throw new LimitError(`${path} is too large: a matrix may have ${MAX_SIDE} rows and ${MAX_ENTRIES} stored entries.`);
  }
  if (mirrorSign !== 0 && height !== width)
    throw new InputError(`${path} says that it is symmetric, but is not square.`);

  const room = isArray ? height * width : promised * (mirrorSign === 0 ? 1 : 2);
  const entries = { rows: new Int32Array(room), columns: new Int32Array(room), values: new Float64Array(room) };
  let [seen, stored] = [0, 0];
  const store = (row: number, column: number, value: number): void => {
    entries.rows[stored] = row - 1;
    entries.columns[stored] = column - 1;
    entries.values[stored++] = value;
  };
  if (isArray && mirrorSign < 0) for (let index = 1; index <= height; index++) store(index, index, 0);
  for (const { numbers, line } of isArray ? withPositions(lines, height, mirrorSign) : lines) {
    const [row = 0, column = 0, value = 1] = numbers;
    if (++seen > promised)
      throw new InputError(`${path}:${line}: there are more than the ${promised} entries promised.`);
    if (
      numbers.length !== (isPattern ? 2 : 3) ||
      !Number.isInteger(row) ||
      !Number.isInteger(column) ||
      !Number.isFinite(value)
    ) {
      const expected = isArray ? "one value" : isPattern ? "a row and a column" : "a row, a column and a value";
      throw new InputError(`${path}:${line}: this entry is truncated or damaged. It should be ${expected}.`);
    }
    if (isInteger && !Number.isSafeInteger(value))
      throw new InputError(`${path}:${line}: only whole numbers below 2^53 are read exactly. Save the array as .npy.`);
    if (row < 1 || row > height || column < 1 || column > width) {
      throw new InputError(
        `${path}:${line}: (${row}, ${column}) is outside the ${height} x ${width} matrix, which counts from 1.`,
      );
    }
    store(row, column, value);
    if (mirrorSign !== 0 && row !== column) store(column, row, mirrorSign * value);
  }
  if (seen < promised) throw new InputError(`${path} is truncated: it has ${seen} of its ${promised} entries.`);
  return { ...compressed(entries, stored, height, width), isArray };
}

/** An array goes down each column. A symmetric one begins each on the diagonal, and a skew-symmetric one below it. */
function* withPositions(lines: Iterable<NumberLine>, height: number, mirrorSign: number): Generator<NumberLine> {
  const firstRow = (column: number): number => (mirrorSign === 0 ? 1 : column + Number(mirrorSign < 0));
  let [row, column] = [firstRow(1), 1];
  for (const { numbers, line } of lines) {
    yield { numbers: [row, column, ...numbers], line };
    if (++row > height) row = firstRow(++column);
  }
}

function readBanner(
  text: string,
  path: string,
): Record<"isArray" | "isPattern" | "isInteger", boolean> & { mirrorSign: number } {
  const words = /^\s*%%?MatrixMarket[ \t]+matrix[ \t]+(\S+)[ \t]+(\S+)[ \t]+(\S+)/i.exec(text);
  if (!words)
    throw new InputError(`${path} is not a Matrix Market file: it does not begin with "%%MatrixMarket matrix".`);
  const [format, field, symmetry] = words.slice(1).map((word) => word.toLowerCase()) as [string, string, string];
  const mirrorSign = MIRROR_SIGNS.get(symmetry);
  const [isArray, isPattern] = [format === "array", field === "pattern"];
  if ((isArray ? isPattern : format !== "coordinate") || !FIELDS.includes(field) || mirrorSign === undefined) {
    throw new InputError(
      `${path} is ${quoted(`${format} ${field} ${symmetry}`)}, but only real, integer and pattern matrices can be read. Save the arrays as .npy files.`,
    );
  }
  return { isArray, isPattern, isInteger: field.endsWith("integer"), mirrorSign };
}

interface NumberLine {
  readonly numbers: number[];
  readonly line: number;
}

/** Fortran writes the exponent of a double with D, and one of three digits with no letter. */
function entryNumber(word: string): number {
  const number = Number(word);
  return Number.isNaN(number) ? Number(word.replace(/(?<=[\d.])(?:d|(?=[+-]\d{3}$))/i, "e")) : number;
}

/** The lines that are neither blank nor comments. */
function* numberLines(text: string): Generator<NumberLine, undefined> {
  for (let start = 0, line = 1; start < text.length; line++) {
    const end = text.indexOf("\n", start) + 1 || text.length;
    const content = text.slice(start, end).trim();
    if (content !== "" && !content.startsWith("%")) yield { numbers: content.split(/\s+/, 4).map(entryNumber), line };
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
