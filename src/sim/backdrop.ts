import type { LineTable } from "./line-table.js";
import { SECTORS } from "./sectors.js";

/** The caches that are too large for a sample to warm. */
export type SharedLevel = "l2" | "llc";

/** Per buffer slot, each a fraction of the lines that a sample touches for the first time. */
export interface BackdropOdds {
  /** Those that the level must really fetch; the rest of the launch, or the launch before, has left it the others. */
  readonly fetched: Readonly<Record<SharedLevel, Float64Array>>;
  /** Those that, once written, reach DRAM before the launch ends. */
  readonly writtenBack: Float64Array;
  /** Those whose DRAM row the sample must open itself; groups that run beside it on other units open the others. */
  readonly rowOpened: Float64Array;
}

const GOLDEN_RATIO = 0.618033988749895;
const SEEN_IN_L2 = 1 << 8;
const SEEN_IN_LLC = 1 << 9;
const HAS_LEFT = 1 << 10;
const WAS_FETCHED = 1 << 11;

/**
 * Stands for the part of a launch that a sample leaves out. A sample starts on empty caches and ends before they fill,
 * so alone it would fetch lines that others had brought in, and never write its own back.
 */
export class Backdrop {
  #rowDraw = 0.5;
  #tableDraw = 0.5;

  constructor(
    private readonly odds: BackdropOdds,
    private readonly slotShift: number,
    private readonly lines: LineTable,
    /** Per slot, the fraction of the lines lost by the slice's second level that the other slices' draws keep there. */
    private readonly keptByOthers?: Float64Array,
  ) {
    lines.clear();
  }

  /** Whether a line that missed would have been in the cache. One that the sample itself lost is a true miss. */
  supplies(level: SharedLevel, line: number, partlyPresent: boolean): boolean {
    const { l2, llc } = this.odds.fetched;
    const kept = level === "l2" ? this.keptByOthers?.[line >>> this.slotShift] : 0;
    if (kept && this.lines.mark(line, WAS_FETCHED) & WAS_FETCHED && this.#nextChance() < kept) return true;
    if (this.#draw(line) < (level === "l2" ? l2 : llc)[line >>> this.slotShift]!) return false;
    const seen = level === "l2" ? SEEN_IN_L2 : SEEN_IN_LLC;
    return (this.lines.mark(line, seen) & seen) === 0 || partlyPresent;
  }

  /** The sectors whose write-back is charged now, when they become dirty, since the sample may end before it. */
  writeBackDue(line: number, sectors: number): number {
    return this.#draw(line) < this.odds.writtenBack[line >>> this.slotShift]!
      ? sectors & ~this.lines.mark(line, sectors)
      : 0;
  }

  /** A dirty line leaves for DRAM. Gives the sectors that have not been charged. */
  unpaid(line: number, sectors: number): number {
    if (this.#draw(line) >= this.odds.writtenBack[line >>> this.slotShift]!) return sectors;
    this.lines.unmark(line, SECTORS);
    return 0;
  }

  /** The same when a cache evicts it. The odds have counted every line's first leaving, whichever slice pays for it. */
  unpaidAtEviction(line: number, sectors: number): number {
    const unpaid = this.unpaid(line, sectors);
    return this.lines.mark(line, HAS_LEFT) & HAS_LEFT ? unpaid : 0;
  }

  /** Whether a row that the sample finds closed would have been open. */
  hasOpened(slot: number): boolean {
    this.#rowDraw = (this.#rowDraw + GOLDEN_RATIO) % 1;
    return this.#rowDraw >= this.odds.rowOpened[slot]!;
  }

  #nextChance(): number {
    return (this.#tableDraw = (this.#tableDraw + GOLDEN_RATIO) % 1);
  }

  /** Evenly spread over [0, 1), and alike for a few neighbouring lines, which share a DRAM row. */
  #draw(line: number): number {
    return (Math.imul(line >>> 2, 0x9e3779b1) >>> 8) / 2 ** 24;
  }
}
