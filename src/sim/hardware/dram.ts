import type { Dram as DramSpec } from "../../chip/chip.js";
import { SLOT_BYTES } from "./addresses.js";
import type { Counters } from "./counters.js";
import type { MemoryLevel, Requester } from "./memory-level.js";
import { NANOSECONDS, Queue } from "./queue.js";
import { SECTOR_COUNT } from "./sectors.js";

/** The run of addresses that a pair of rows holds, one in each of two channels. */
export function rowSpan({ row }: DramSpec): number {
  return 2 * row;
}

/** Channels with a data bus and a limit on opening rows, and banks with row buffers. */
export class Dram {
  /** How many use it. */
  devices = 0;
  readonly #queueTime: number;
  readonly #buses: Queue[];
  readonly #activations: Queue[];
  readonly #banksPerChannel: number;
  readonly #openRows: Int32Array;
  readonly #latency: number;
  readonly #rowMissLatency: number;
  /** Nanoseconds of the whole memory, all channels working. */
  readonly #perByte: number;
  readonly #perActivation: number;
  readonly #perWrittenByte: number;

  /** Builds the channels of the smallest slice that runs, and the banks of the largest. */
  constructor(
    readonly spec: DramSpec,
    copies: readonly number[],
    slack: number,
  ) {
    const channels = Math.max(1, Math.floor(spec.channels / Math.max(...copies)));
    this.#buses = Array.from({ length: channels }, () => new Queue(slack));
    this.#activations = Array.from({ length: channels }, () => new Queue(slack));
    this.#banksPerChannel = Math.max(1, Math.round((spec.channels * spec.banks) / Math.min(...copies) / channels));
    this.#openRows = new Int32Array(channels * this.#banksPerChannel * spec.rowsInQueue).fill(-1);
    this.#latency = spec.latency * NANOSECONDS;
    this.#rowMissLatency = spec.rowMissLatency * NANOSECONDS;
    this.#perByte = NANOSECONDS / (spec.bandwidth * (1 - spec.busOverhead));
    this.#queueTime = this.#rowMissLatency + spec.queuedBursts * spec.burst * spec.channels * this.#perByte;
    this.#perActivation = (spec.activateInterval * NANOSECONDS) / spec.channels;
    this.#perWrittenByte =
      this.#perByte + (spec.turnaround * NANOSECONDS) / (spec.writesPerTurn * spec.burst * spec.channels);
  }

  /** Gives the time until the data arrives. */
  read(address: number, bytes: number, now: number, from: Requester): number {
    from.counters.dramReadBytes += bytes * from.weight;
    return this.#latency + this.#serve(address, bytes * this.#perByte, now, from);
  }

  /** Gives the time until the write is taken. */
  write(address: number, bytes: number, now: number, from: Requester): number {
    from.counters.dramWriteBytes += bytes * from.weight;
    return this.#serve(address, bytes * this.#perWrittenByte, now, from);
  }

  #serve(
    address: number,
    busTime: number,
    now: number,
    { counters, weight, copies, warming, dramTurns }: Requester,
  ): number {
    const channels = this.#buses.length;
    const rowPair = (address / rowSpan(this.spec)) | 0;
    const half = (address / this.spec.interleave) & 1;
    const mixed = Math.imul(rowPair ^ (rowPair >>> 7), 0x9e3779b1) >>> 4;
    const channel = ((mixed >>> 12) + half) % channels;
    const bank = channel * this.#banksPerChannel + (((mixed >>> 3) + half) % this.#banksPerChannel);
    counters.dramBusy += busTime * weight;
    const onBus = this.#buses[channel]!.join(now, busTime * copies * channels);
    if (this.#isOpen(bank, 2 * rowPair + half) || warming?.hasOpened((address / SLOT_BYTES) | 0)) {
      return this.#arbitrated(onBus, busTime * copies, now, dramTurns);
    }
    counters.rowsOpened += weight;
    counters.activateBusy += this.#perActivation * weight;
    const toOpen = this.#activations[channel]!.join(now, this.#perActivation * copies * channels);
    const wait = Math.max(onBus, toOpen + this.#rowMissLatency);
    return this.#arbitrated(wait, Math.max(busTime, this.#perActivation) * copies, now, dramTurns);
  }

  /** The devices take turns to enter the controller's queue, so one's backlog delays the other only by that queue. */
  #arbitrated(wait: number, service: number, now: number, ownTurns: Queue): number {
    return this.devices > 1 ? Math.min(wait, ownTurns.join(now, 2 * service) + this.#queueTime) : wait;
  }

  /** Makes the row its bank's most recent. */
  #isOpen(bank: number, row: number): boolean {
    const rows = this.#openRows;
    let moving = row;
    for (let at = bank * this.spec.rowsInQueue, end = at + this.spec.rowsInQueue; at < end; at++) {
      const displaced = rows[at]!;
      rows[at] = moving;
      if (displaced === row) return true;
      moving = displaced;
    }
    return false;
  }
}

/** DRAM as the level behind a cache that has such lines and sectors. */
export class DramPort implements MemoryLevel {
  constructor(
    private readonly dram: Dram,
    readonly line: number,
    readonly sector: number,
  ) {}

  read(line: number, sectors: number, now: number, from: Requester): number {
    return this.dram.read(line * this.line, SECTOR_COUNT[sectors]! * this.sector, now, from);
  }

  write(line: number, sectors: number, now: number, from: Requester): number {
    return this.charge(line, from.warming?.unpaid(line, sectors) ?? sectors, now, from);
  }

  charge(line: number, sectors: number, now: number, from: Requester): number {
    return sectors === 0 ? 0 : this.dram.write(line * this.line, SECTOR_COUNT[sectors]! * this.sector, now, from);
  }
}

/** What the accesses cost, without the background power. */
export function accessJoules(spec: DramSpec, { dramReadBytes, dramWriteBytes, rowsOpened }: Counters): number {
  return (
    (dramReadBytes * spec.readEnergy + dramWriteBytes * spec.writeEnergy) / spec.burst +
    rowsOpened * spec.activateEnergy
  );
}
