import type { ActiveLanes } from "./observer.js";

/** Past every block: where a lane that has returned waits. */
export const FINISHED = 0x3fffffff;

/**
 * Which lanes of a warp run and where the others wait. Running the earliest block first makes lanes meet again at the
 * first block they share, since blocks are in forward order with each loop's together.
 */
export class WarpLanes implements ActiveLanes {
  readonly lanes: Int32Array;
  count = 0;
  /** The earliest block at which a parked lane waits. */
  waitingAt = FINISHED;
  readonly parkedAt: Int32Array;

  constructor(width: number) {
    this.lanes = new Int32Array(width);
    this.parkedAt = new Int32Array(width);
  }

  start(count: number): void {
    for (let lane = 0; lane < this.lanes.length; lane++) {
      this.lanes[lane] = lane;
      this.parkedAt[lane] = FINISHED;
    }
    this.count = count;
    this.waitingAt = FINISHED;
  }

  /** Sends all active lanes to a block, and gives the block to run next. */
  moveAll(block: number): number {
    if (block === FINISHED && this.waitingAt === FINISHED) return FINISHED;
    for (let index = 0; index < this.count; index++) this.parkedAt[this.lanes[index]!] = block;
    return this.resume();
  }

  /** With every lane parked, activates those at the earliest block, and gives that block. */
  resume(): number {
    const { parkedAt, lanes } = this;
    let earliest = FINISHED;
    for (let lane = 0; lane < parkedAt.length; lane++) earliest = Math.min(earliest, parkedAt[lane]!);
    this.count = 0;
    this.waitingAt = FINISHED;
    for (let lane = 0; lane < parkedAt.length; lane++) {
      if (parkedAt[lane] === earliest) lanes[this.count++] = lane;
      else this.waitingAt = Math.min(this.waitingAt, parkedAt[lane]!);
    }
    return earliest;
  }
}
