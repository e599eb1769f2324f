import type { Chip, LastLevelCache } from "../chip/chip.js";
import { ABSENT, Cache } from "./cache.js";
import { Dram } from "./dram.js";
import { NANOSECONDS, Queue } from "./queue.js";
import type { Requester } from "./requester.js";

/** How much of the shared hardware to build, when slices of the devices stand for all of them. */
export interface Scale {
  readonly copies: number;
  /** Of two slices that run together, those of the one with fewer: it needs its full part of DRAM's banks. */
  readonly fewestCopies?: number;
  readonly llcBytes?: number;
  readonly gpuL2Bytes?: number;
}

/** The copies of a slice do not all burst at the same instant, so this much queued work delays none of them. */
export function burstSlack({ copies }: Scale, latencySeconds: number): number {
  return ((1 - 1 / Math.sqrt(copies)) / 2) * latencySeconds * NANOSECONDS;
}

/** What the CPU and an integrated GPU share: the last-level cache and DRAM. Lines are of the cache's size. */
export class Uncore {
  readonly dram: Dram;
  /** Second-level caches that can supply a line which the last level lacks. Empty when no data passes between them. */
  readonly peers: Cache[] = [];
  readonly #spec: LastLevelCache | undefined;
  readonly #llc: Cache | undefined;
  readonly #port: Queue;
  readonly #line: number;
  readonly #latency: number;
  readonly #portTime: number;

  constructor({ llc, cpu, dram }: Chip, scale: Scale) {
    const last = llc ?? cpu.l2;
    this.#spec = llc;
    this.#llc = llc && new Cache({ ...llc, size: scale.llcBytes ?? llc.size }, true);
    this.#line = last.line;
    this.#latency = last.latency * NANOSECONDS;
    this.#portTime = (last.line / last.bandwidth) * NANOSECONDS;
    this.#port = new Queue(burstSlack(scale, last.latency + dram.latency));
    this.dram = new Dram(dram, scale.copies, burstSlack(scale, last.latency + dram.latency), scale.fewestCopies);
  }

  /** Gives the time from the request leaving `asker` to its data. `keep` says whether a miss stays in the cache. */
  read(line: number, now: number, from: Requester, keep: boolean, asker: Cache): number {
    const llc = this.#llc;
    const { tally, weight, backdrop } = from;
    if (!llc) return this.#latency + (backdrop?.supplies("llc", line, false) ? 0 : this.#fetch(line, now, from, asker));
    const wait = this.#enter(now, from);
    tally.llcReads += weight;
    const slot = llc.find(line);
    if (slot !== ABSENT) return Math.max(wait + this.#latency, llc.readyAt[slot]! - now);
    let delay = wait;
    if (!backdrop?.supplies("llc", line, false)) {
      tally.llcMisses += weight;
      delay = Math.max(wait, this.#fetch(line, now, from, asker));
    }
    if (keep) llc.readyAt[this.#allocate(llc, line, now, from)] = now + delay + this.#latency;
    return delay + this.#latency;
  }

  /** Takes a line that a second level evicts or writes through, and gives the wait before it is accepted. */
  accept(line: number, dirty: boolean, now: number, from: Requester): number {
    const llc = this.#llc;
    if (!llc) return dirty ? this.#writeBack(line, now, from) : 0;
    let slot = llc.find(line);
    if (slot === ABSENT) slot = this.#allocate(llc, line, now, from);
    if (!dirty) return 0;
    llc.dirty[slot] = 1;
    return this.#enter(now, from);
  }

  #enter(now: number, { tally, weight, copies }: Requester): number {
    tally.llcBusy += this.#portTime * weight;
    return this.#port.join(now, this.#portTime * copies);
  }

  #fetch(line: number, now: number, from: Requester, asker: Cache): number {
    const fromPeer = this.peers.length > 0 && this.peers.some((peer) => peer !== asker && peer.find(line) !== ABSENT);
    if (fromPeer && !this.#spec?.speculativeRead) return this.#latency;
    const delay = this.dram.read(line * this.#line, this.#line, now, from);
    return fromPeer ? this.#latency : delay;
  }

  #allocate(llc: Cache, line: number, now: number, from: Requester): number {
    const slot = llc.allocate(line);
    if (llc.evictedDirty !== 0) this.#writeBack(llc.evicted, now, from);
    return slot;
  }

  #writeBack(line: number, now: number, from: Requester): number {
    return from.backdrop?.unpaidAtEviction(line, 1) === 0
      ? 0
      : this.dram.write(line * this.#line, this.#line, now, from);
  }
}
