import { product } from "../../support/sums.js";
import { type Piece, simplePieces } from "./pieces.js";
import { forEachRow, planRows } from "./rows.js";

const MAX_ROWS = 1024;

/** Exact where the piece falls into boxes or few rows, and otherwise from a stratified sample of its rows. */
export function countPoints(whole: Piece): number {
  const pieces = simplePieces(whole, "points");
  const budget = Math.max(16, MAX_ROWS / pieces.length);
  let points = 0;
  for (const piece of pieces) forEachRow(piece, planRows(piece), budget, (_, counts) => (points += product(counts)));
  return points;
}
