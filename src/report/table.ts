import { stripVTControlCharacters } from "node:util";
import { bold, visibleLength } from "./style.js";

export type Cell = string | number;

export type TableData = [header: readonly string[], rows: readonly (readonly Cell[])[]];

/** Columns that hold only figures, with or without a unit, are aligned to the right. */
export function table(header: readonly string[], rows: readonly (readonly Cell[])[]): string {
  return aligned([header.map(bold), ...rows], (column) => rows.every((row) => isFigure(row[column] ?? "")));
}

/** Labels with their values beside them. */
export function labelled(rows: readonly (readonly Cell[])[]): string {
  return aligned(rows, () => false);
}

function isFigure(cell: Cell): boolean {
  return /^(-?|[-+~]?\d[\d.,e+-]* ?[\w%/]*)$/.test(stripVTControlCharacters(String(cell)));
}

function aligned(rows: readonly (readonly Cell[])[], toTheRight: (column: number) => boolean): string {
  const texts = rows.map((row) => row.map(String));
  const columns = Array.from({ length: texts.reduce((most, row) => Math.max(most, row.length), 0) }, (_, column) => ({
    width: texts.reduce((most, row) => Math.max(most, visibleLength(row[column] ?? "")), 0),
    isRight: toTheRight(column),
  }));
  const pad = (text: string, column: number): string => {
    const { width, isRight } = columns[column]!;
    const padding = " ".repeat(width - visibleLength(text));
    return isRight ? padding + text : text + padding;
  };
  return texts.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}
