import { CsvError, parse } from "csv-parse/sync";
import { InputError } from "./errors.js";
import { readText } from "./files.js";
import { leastBy } from "./least-by.js";
import { MiB, parseNumber } from "./units.js";
import { counted, listed, quoted, sameName } from "./wording.js";

export const MAX_CSV_BYTES = 128 * MiB;
const MOST_TITLE_LINES = 20;
const DELIMITERS = [",", ";", "\t", "|"];
const DECIMAL_COMMA = /^[+-]?\d*,\d+(e[+-]?\d+)?$/i;

export interface CsvRow {
  /** Such as "data.csv:12". */
  readonly place: string;
  /** Empty when the cell is, or the file has no such column. */
  text(column: string): string;
  /** An InputError unless the cell holds a finite number. */
  number(column: string): number;
}

export interface CsvTable {
  /** Spelt as in `required` or `optional` where they match but for letter case. */
  readonly columns: readonly string[];
  readonly rows: readonly CsvRow[];
}

/**
 * Reads a table as spreadsheets save it. The header is the first line that has the `required` columns, which also
 * tells the separator; titles above it and empty rows are skipped.
 */
export function readCsv(
  path: string,
  what: string,
  required: readonly string[],
  optional: readonly string[] = [],
): CsvTable {
  return parseCsv(readText(path, what, MAX_CSV_BYTES), path, what, required, optional);
}

export function parseCsv(
  text: string,
  path: string,
  what: string,
  required: readonly string[],
  optional: readonly string[],
): CsvTable {
  const header = findHeader(text, required);
  const missing = required.filter((name) => !sameName(name, header.names));
  if (text.trim() === "") throw new InputError(`${path} is empty, but should be a ${what}.`);
  if (missing.length > 0) throw new InputError(`${path} is not a ${what}: it has no column ${listed(missing)}.`);
  const columns = header.names.map((name) => sameName(name, [...required, ...optional]) ?? name);
  const twice = columns.find((name, index) => name !== "" && columns.indexOf(name) < index);
  if (twice) throw new InputError(`${path}:${header.line}: the column ${quoted(twice)} appears twice. Keep one.`);

  const indexOf = new Map(columns.map((name, index) => [name, index]));
  const width = columns.findLastIndex((name) => name !== "") + 1;
  const body = records(path, text, header);
  // Where the comma is not the separator, spreadsheets use it as the decimal mark, and a point may group thousands.
  const hasDecimalCommas =
    header.delimiter !== "," && body.some(({ cells }) => cells.some((cell) => DECIMAL_COMMA.test(cell)));
  const rows = body.map(({ cells, line }): CsvRow => {
    const place = `${path}:${line}`;
    if (cells.length < width || cells.slice(columns.length).some((cell) => cell !== "")) {
      throw new InputError(`${place}: this row has ${counted(cells.length, "cell")}, but the header has ${width}.`);
    }
    const cell = (column: string): string => cells[indexOf.get(column) ?? -1] ?? "";
    const number = (column: string): number => {
      if (hasDecimalCommas && cell(column).includes(".")) {
        throw new InputError(
          `${place}: ${column} is ${quoted(cell(column))}, but other cells have a decimal comma. Save the file with one decimal mark and no thousands separators.`,
        );
      }
      const value = parseNumber(hasDecimalCommas ? cell(column).replace(",", ".") : cell(column));
      if (value !== undefined) return value;
      throw new InputError(`${place}: ${column} must be a number, not ${quoted(cell(column))}.`);
    };
    return { place, text: cell, number };
  });
  return { columns: columns.filter((name) => name !== ""), rows };
}

interface Header {
  readonly line: number;
  readonly delimiter: string;
  readonly names: string[];
}

function findHeader(text: string, required: readonly string[]): Header {
  const candidates = text.split("\n", MOST_TITLE_LINES).flatMap((row, index) =>
    DELIMITERS.map((delimiter) => ({
      line: index + 1,
      delimiter,
      names: row.split(delimiter).map((name) => name.replaceAll('"', "").trim()),
    })),
  );
  const found = ({ names }: Header): number => required.filter((name) => sameName(name, names)).length;
  return leastBy(candidates, (candidate) => -found(candidate));
}

function records(path: string, text: string, { line, delimiter }: Header): { cells: string[]; line: number }[] {
  const rows: { cells: string[]; line: number }[] = [];
  const body = text.split("\n").slice(line).join("\n");
  try {
    parse(body, {
      delimiter,
      relax_column_count: true,
      relax_quotes: true,
      on_record: (record: string[], { lines }) => {
        const cells = record.map((cell) => cell.trim());
        if (cells.some((cell) => cell !== "")) rows.push({ cells, line: line + lines });
        return null;
      },
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new InputError(`${path}:${line + Number(error["lines"])}: a quoted cell is not closed properly.`);
  }
  return rows;
}
