import { product } from "../../support/sums.js";
import { type Piece, simplePieces } from "./pieces.js";
import { forEachRow, planRows } from "./rows.js";

const MAX_ROWS = 2048;

/** Exact where the piece falls into boxes or few rows, and otherwise from a stratified sample of its rows. */
export function countPoints(whole: Piece): number {
  let points = 0;
  for (const plan of planRows(simplePieces(whole, "points"), MAX_ROWS))
    forEachRow(plan, (_, counts) => (points += product(counts)));
  return points;
}
