/** The bytes that accesses touch: exactly where that is cheap, and otherwise as a scatter over a known range. */
import { product, sum } from "../../support/sums.js";
import {
  Certainty,
  evaluate,
  type Expression,
  factorOf,
  hasSlot,
  isAffine,
  nonAffineSlots,
  slotsIn,
} from "../symbolic/expression.js";
import { countLines, endOf, type Lattice, type Step } from "./lattice.js";
import { type Piece, simplePieces } from "./pieces.js";
import { forEachRow, planRows } from "./rows.js";

/** Touches somewhere within `cover`. */
export interface Scatter {
  readonly cover: Lattice;
  /** The fraction of the cover's lines that are touched. */
  fill(lineBytes: number): number;
}

export interface Touched {
  readonly lattices: readonly Lattice[];
  readonly scatters: readonly Scatter[];
}

/** Bytes at a fixed distance from an address. */
export interface Reach {
  readonly offset: number;
  readonly bytes: number;
}

export function joinTouched(parts: readonly Touched[]): Touched {
  return { lattices: parts.flatMap(({ lattices }) => lattices), scatters: parts.flatMap(({ scatters }) => scatters) };
}

/** What accesses near the piece's address touch, listing no more than about `maxRows` rows. */
export function touchedBy(whole: Piece, reaches: readonly Reach[], maxRows: number): Touched {
  const lattices: Lattice[] = [];
  const scatters: Scatter[] = [];
  for (const plan of planRows(simplePieces(whole, "addresses"), maxRows / reaches.length)) {
    const { piece } = plan;
    const { address } = piece;
    const rough = plan.rows > plan.budget;
    if (!isAffine(address) && (rough || address.certainty !== Certainty.known)) {
      scatters.push(...reaches.map((reach) => scatterOf(piece, reach)));
      continue;
    }
    const slots = slotsIn(address.slots);
    const strides = slots.map((slot) => factorOf(address, slot));
    forEachRow(plan, (start, counts) => {
      const steps = slots.map((slot, index) => ({ stride: strides[index]!, count: counts[slot]! }));
      const first = evaluate(address, start);
      for (const { offset, bytes } of reaches) lattices.push(latticeFrom(first + offset, bytes, steps, rough));
    });
  }
  return { lattices, scatters };
}

function latticeFrom(first: number, bytes: number, steps: readonly Step[], rough = false): Lattice {
  const moving = steps.filter(({ stride, count }) => stride !== 0 && count > 1);
  return {
    start: moving.reduce((start, { stride, count }) => start + Math.min(0, stride) * (count - 1), first),
    bytes,
    steps: moving.map(({ stride, count }) => ({ stride: Math.abs(stride), count })),
    rough,
  };
}

/** The range of an index that nothing bounds. */
const WIDEST_INDEX = 2 ** 32;

/** Every atom of the address is let range over its bounds, on its own. */
function coverOf({ constant, terms }: Expression, { offset, bytes }: Reach): Lattice {
  const ranges = terms.map(({ atom, factor }) => {
    const low = atom.low < -WIDEST_INDEX ? 0 : atom.low;
    return { low, stride: factor, count: Math.max(1, Math.floor(Math.min(atom.high - low + 1, WIDEST_INDEX))) };
  });
  return latticeFrom(
    ranges.reduce((first, { low, stride }) => first + low * stride, constant + offset),
    bytes,
    ranges,
  );
}

/** A hash or data lands at random; other arithmetic, such as a butterfly's, is taken not to repeat itself. */
function scatterOf({ address, counts }: Piece, reach: Reach): Scatter {
  const cover = coverOf(address, reach);
  const drawn = nonAffineSlots(address);
  const draws = product(slotsIn(drawn).map((slot) => counts[slot]!));
  const steps = slotsIn(address.slots)
    .filter((slot) => !hasSlot(drawn, slot))
    .map((slot) => ({ stride: factorOf(address, slot), count: counts[slot]! }));
  const oneDraw = { ...latticeFrom(0, reach.bytes, steps), start: 0 };
  return {
    cover,
    fill(lineBytes) {
      const share = Math.min(1, countLines([oneDraw], lineBytes) / Math.max(1, countLines([cover], lineBytes)));
      if (address.certainty === Certainty.known) return Math.min(1, draws * share);
      return -Math.expm1(draws * Math.log1p(-share));
    },
  };
}

/** The size of the distinct lines; for scatters, its expected value. */
export function touchedBytes({ lattices, scatters }: Touched, lineBytes: number): number {
  const certain = countLines(lattices, lineBytes);
  const covers = scatters.map(({ cover }) => cover);
  const sizes = covers.map((cover) => countLines([cover], lineBytes));
  const covered = sum(sizes);
  if (covered === 0) return certain * lineBytes;
  const meanFill = sum(scatters.map((scatter, index) => scatter.fill(lineBytes) * sizes[index]!)) / covered;
  const depth = covered / countLines(covers, lineBytes);
  const open = Math.max(0, countLines([...lattices, ...covers], lineBytes) - certain);
  return (certain + Math.round(open * (1 - (1 - Math.min(1, meanFill)) ** depth))) * lineBytes;
}

export interface Extent {
  readonly start: number;
  readonly end: number;
}

/** From the first byte touched to the one past the last; empty when there is none. */
export function extentOf({ lattices, scatters }: Touched): Extent {
  let [start, end] = [Infinity, 0];
  for (const lattice of [...lattices, ...scatters.map(({ cover }) => cover)]) {
    start = Math.min(start, lattice.start);
    end = Math.max(end, endOf(lattice));
  }
  return { start: Math.max(0, Math.min(start, end)), end };
}
