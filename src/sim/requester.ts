import type { Backdrop } from "./backdrop.js";
import { Queue } from "./queue.js";
import { Tally } from "./tally.js";

/** One device as the memory system sees it. */
export class Requester {
  readonly tally = new Tally();
  /** Its own requests, as DRAM would serve them if it had only every other turn. */
  readonly dramTurns = new Queue();
  /** How many events of the launch the one under way counts for; 0 while warming up. */
  weight = 1.0;

  constructor(
    /** When a slice of the device is simulated, how many such slices load the shared levels at once. */
    readonly copies = 1,
    readonly backdrop?: Backdrop,
  ) {}
}
