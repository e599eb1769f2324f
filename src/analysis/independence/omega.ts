/** Systems of linear inequalities over the integers. Pugh, "The Omega test", Supercomputing 1991. */

/** Says that `row[0] + row[1] * x1 + row[2] * x2 + ...` is at least 0. The rows of a system have one length. */
export type Row = readonly number[];

/** The work that a search may still do, counted in rows. */
export interface Budget {
  left: number;
  /** Set once a row is dropped or the search is cut short, after which a solution may be spurious. */
  relaxed: boolean;
}

/** A system is relaxed to this many rows, since each elimination can square their number. */
const MOST_ROWS = 150;

/** False only when it is shown that no integers satisfy the rows. */
export function mayBeSolvable(given: readonly Row[], budget: Budget): boolean {
  for (let rows: readonly Row[] | undefined = given; ;) {
    rows = tightened(rows, budget);
    if (!rows) return false;
    if (rows.length === 0) return true;
    if (budget.left < 0) return (budget.relaxed = true);
    const band = narrowestBand(rows);
    if (band?.width === 0) {
      rows = onPlane(rows, band.row, budget);
      continue;
    }
    const { column, exact } = easiestColumn(rows, 1)!;
    const straighter = exact ? undefined : straightened(rows, budget);
    if (straighter) {
      rows = straighter;
      continue;
    }
    const shadow = eliminated(rows, column, budget);
    if (exact) rows = shadow;
    else return mayBeSolvable(shadow, budget) && solvableInShadow(rows, column, band, budget);
  }
}

/** Rows in the first `kept` variables alone that every solution satisfies; undefined if there is no solution. */
export function projected(given: readonly Row[], kept: number, budget: Budget): readonly Row[] | undefined {
  for (let rows = tightened(given, budget); rows;) {
    const next = easiestColumn(rows, kept + 1);
    if (!next) return rows;
    rows = tightened(eliminated(rows, next.column, budget), budget);
  }
  return undefined;
}

/** A row whose value lies from 0 to `width`. */
interface Band {
  readonly row: Row;
  readonly width: number;
}

/** A solution lies in the dark shadow, or else on one of a few planes near a bound. */
function solvableInShadow(rows: readonly Row[], column: number, band: Band | undefined, budget: Budget): boolean {
  if (mayBeSolvable(eliminated(rows, column, budget, true), budget)) return true;
  const steepest = Math.max(...rows.map((row) => -row[column]!));
  const splinters = rows
    .filter((row) => row[column]! > 0)
    .map((row) => ({ row, width: row[column]! - 1 - Math.floor((row[column]! - 1) / steepest) }));
  const planes = splinters.reduce((count, { width }) => count + width + 1, 0);
  for (const { row, width } of band && band.width < planes ? [band] : splinters) {
    for (let value = 0; value <= width; value++) {
      const plane = row.with(0, row[0]! - value);
      if (mayBeSolvable([...rows, plane, plane.map((factor) => -factor)], budget)) return true;
    }
  }
  return false;
}

function gcd(a: number, b: number): number {
  while (b !== 0) [a, b] = [b, a % b];
  return Math.abs(a);
}

/** Each row in lowest terms, and of parallel rows the strictest. Undefined for a contradiction. */
function tightened(rows: readonly Row[], budget: Budget): Row[] | undefined {
  const byDirection = new Map<string, Row>();
  budget.left -= rows.length;
  for (const given of rows) {
    let divisor = 0;
    for (let at = 1; at < given.length && divisor !== 1; at++) if (given[at] !== 0) divisor = gcd(divisor, given[at]!);
    if (divisor === 0 && given[0]! < 0) return undefined;
    if (divisor === 0) continue;
    const row = divisor === 1 ? given : given.map((factor) => Math.floor(factor / divisor));
    const key = direction(row, 1);
    if (row[0]! < (byDirection.get(key)?.[0] ?? Infinity)) byDirection.set(key, row);
  }
  const kept = [...byDirection.values()];
  if (kept.length <= MOST_ROWS) return kept;
  budget.relaxed = true;
  const terms = (row: Row): number => row.filter(Boolean).length;
  return kept.sort((a, b) => terms(a) - terms(b)).slice(0, MOST_ROWS);
}

function direction(row: Row, sign: number): string {
  let key = "";
  for (let at = 1; at < row.length; at++) if (row[at] !== 0) key += `${at}:${sign * row[at]!} `;
  return key;
}

function narrowestBand(rows: readonly Row[]): Band | undefined {
  const constants = new Map(rows.map((row) => [direction(row, 1), row[0]!]));
  let band: Band | undefined;
  for (const row of rows) {
    const width = row[0]! + (constants.get(direction(row, -1)) ?? Infinity);
    if (width < (band?.width ?? Infinity)) band = { row, width };
  }
  return band;
}

/** `x * a + y * b`, or nothing if a double cannot hold it. Dropping a row only admits more solutions. */
function combined(x: number, a: Row, y: number, b: Row, budget: Budget): Row[] {
  const row = new Array<number>(a.length);
  for (let at = 0; at < a.length; at++) {
    const left = x * a[at]!;
    const right = y * b[at]!;
    if (Math.abs(left) + Math.abs(right) > Number.MAX_SAFE_INTEGER) {
      budget.relaxed = true;
      return [];
    }
    row[at] = left + right;
  }
  return [row];
}

/** Where `plane` is 0: one variable is solved for, or else the variables are changed by a step of Euclid's algorithm. */
function onPlane(rows: readonly Row[], plane: Row, budget: Budget): Row[] {
  let column = 0;
  for (let at = 1; at < plane.length; at++) {
    if (plane[at] !== 0 && (column === 0 || Math.abs(plane[at]!) <= Math.abs(plane[column]!))) column = at;
  }
  const pivot = plane[column]!;
  const change = plane.map((factor) => Math.round(factor / pivot));
  if (Math.abs(pivot) !== 1) change[column] = 0;
  return rows.flatMap((row) => (row[column] === 0 ? [row] : combined(1, row, -row[column]!, change, budget)));
}

/**
 * The same system in other variables, with smaller factors, by Lagrange's reduction of pairs of columns. It finds the
 * row and the column in an index such as `(n + 1) * i + j`. Undefined if no factor shrinks.
 */
function straightened(given: readonly Row[], budget: Budget): Row[] | undefined {
  const rows = given.map((row) => [...row]);
  const dot = (a: number, b: number): number => rows.reduce((sum, row) => sum + row[a]! * row[b]!, 0);
  const columns = [...rows[0]!.keys()].filter((at) => at > 0 && dot(at, at) > 0);
  let shrunk = false;
  budget.left -= rows.length;
  for (const by of columns) {
    const size = dot(by, by);
    for (const at of columns) {
      const ratio = dot(at, by) / size;
      // Below 2^100, the squares leave every product exact.
      if (at === by || !(Math.abs(ratio) > 0.6) || dot(at, at) > 2 ** 100) continue;
      for (const row of rows) row[at]! -= Math.round(ratio) * row[by]!;
      shrunk = true;
    }
  }
  return shrunk ? rows : undefined;
}

/** The variable, from column `first` on, that leaves the fewest rows. Exact if removing it admits no new solution. */
function easiestColumn(rows: readonly Row[], first: number): { column: number; exact: boolean } | undefined {
  let best: { column: number; exact: boolean; cost: number } | undefined;
  for (let column = first; column < (rows[0]?.length ?? 0); column++) {
    let [below, above, most, least] = [0, 0, 0, 0];
    for (const row of rows) {
      const factor = row[column]!;
      if (factor > 0) below++;
      else if (factor < 0) above++;
      most = Math.max(most, factor);
      least = Math.min(least, factor);
    }
    const slope = Math.min(most, -least);
    const cost = below * above - below - above + (slope > 1 ? MOST_ROWS ** 2 * slope : 0);
    if (below + above > 0 && cost < (best?.cost ?? Infinity)) best = { column, exact: slope <= 1, cost };
  }
  return best;
}

/** Fourier-Motzkin elimination. The dark shadow keeps only the points that surely have an integer above them. */
function eliminated(rows: readonly Row[], column: number, budget: Budget, dark = false): Row[] {
  const kept = rows.filter((row) => row[column] === 0);
  const uppers = rows.filter((row) => row[column]! < 0);
  for (const lower of rows.filter((row) => row[column]! > 0)) {
    for (const upper of uppers) {
      const [a, b] = [lower[column]!, -upper[column]!];
      for (const row of combined(b, lower, a, upper, budget)) {
        kept.push(dark ? row.with(0, row[0]! - (a - 1) * (b - 1)) : row);
      }
    }
  }
  return kept;
}
