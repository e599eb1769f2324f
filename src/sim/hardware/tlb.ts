import type { Cpu } from "../../chip/chip.js";
import { ABSENT, Cache } from "./cache.js";
import type { MemoryLevel, Requester } from "./memory-level.js";
import { NANOSECONDS, Queue } from "./queue.js";

/** A core's last TLB. A line in the L1 is taken to have its page here, so only the L1's misses ask. */
export class Tlb implements MemoryLevel {
  readonly #pages: Cache;
  readonly #walkers = new Queue();
  readonly #linesPerPage: number;
  readonly #missTime: number;

  constructor(
    { tlb, page, l1 }: Cpu,
    private readonly next: MemoryLevel,
  ) {
    this.#pages = new Cache({ size: tlb!.entries, line: 1, ways: 8 }, true);
    this.#linesPerPage = page / l1.line;
    this.#missTime = tlb!.missTime * NANOSECONDS;
  }

  read(line: number, sectors: number, now: number, from: Requester): number {
    const page = Math.floor(line / this.#linesPerPage);
    const walk = this.#pages.find(page) === ABSENT ? this.#walkers.join(now, this.#missTime) + this.#missTime : 0;
    this.#pages.slotOf(page);
    return walk + this.next.read(line, sectors, now + walk, from);
  }

  write(line: number, sectors: number, now: number, from: Requester): number {
    return this.next.write(line, sectors, now, from);
  }
}
