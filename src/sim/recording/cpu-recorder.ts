import { loadsFeeding } from "../../analysis/instructions.js";
import type { Runnable } from "../../analysis/runnable.js";
import { type ActiveLanes, regionOf, type TraceObserver } from "../../trace/observer.js";
import { Tracer } from "../../trace/tracer.js";
import { volume } from "../../workload/workload.js";
import { log2, placeInSlot } from "../hardware/addresses.js";
import { NANOSECONDS } from "../hardware/queue.js";
import { joinBuffers, type LineVisitor, type TraceBuffer, TraceWriter } from "./trace-buffer.js";
import { WorkCount } from "./traced-work.js";

/** The words of one entry: some computing, and then an access to a line. Times are nanoseconds. */
export const Entry = { line: 0, flags: 1, issueTime: 2, time: 3, instructions: 4, weight: 5, size: 6 } as const;
export const NO_LINE = -1;
/** The flags: these bits, the site in the second byte, and in the third the site whose data the address needs. */
export const WRITES = 1;
export const DEPENDS = 2;
/** An atomic on a word that every thread updates, so that its line moves from core to core. */
export const CONTENDED = 4;

export interface ThreadTrace extends TraceBuffer {
  /** Accesses left out because their site had just touched the same line, with their weights. */
  readonly sureHits: number;
}

export function visitCpuLines({ words, floats }: TraceBuffer, visit: LineVisitor): void {
  for (let at = 0; at < words.length; at += Entry.size) {
    if (words[at] !== NO_LINE) visit(words[at]!, 1, floats[at + Entry.weight]!);
  }
}

/** Traces work-items into the entries that a CPU thread replays. */
export class CpuRecorder implements TraceObserver {
  readonly tracer: Tracer;
  readonly vectorsPerGroup: number;
  /** Blocks and lanes traced since the last `take`, as a measure of effort. */
  events = 0;
  readonly #work: WorkCount;
  readonly #buffer = new TraceWriter();
  readonly #flags: readonly number[];
  readonly #lastLine: Int32Array;
  readonly #lineShift: number;
  readonly #cycle: number;
  #mostWords = Infinity;
  #weight = 1.0;
  #issueCycles = 0.0;
  #cycles = 0.0;
  #instructions = 0.0;
  #sureHits = 0.0;

  constructor(
    private readonly launch: Runnable,
    private readonly slots: readonly number[],
  ) {
    const { workload, chip, cpuCode } = launch;
    const feeding = loadsFeeding(workload.kernel);
    this.vectorsPerGroup = Math.ceil(volume(workload.launch.local) / cpuCode.itemsPerVector);
    this.tracer = new Tracer(workload, { mode: "address", warpWidth: cpuCode.itemsPerVector });
    this.#flags = workload.kernel.sites.map(({ op, value }, site) => {
      const needed = feeding[value]!.has(site) ? site : [...feeding[value]!].at(-1);
      return (
        (op === "read" ? 0 : WRITES) |
        (launch.contended[site] ? CONTENDED : 0) |
        ((site & 0xff) << 8) |
        (needed === undefined ? 0 : DEPENDS | ((needed & 0xff) << 16))
      );
    });
    this.#lastLine = new Int32Array(this.#flags.length).fill(NO_LINE);
    this.#lineShift = log2(chip.cpu.l1.line);
    this.#work = new WorkCount(launch, cpuCode.blocks, cpuCode.itemsPerVector);
    this.#cycle = NANOSECONDS / chip.cpu.clock;
  }

  get entries(): number {
    return this.#buffer.length / Entry.size;
  }

  /** Adds a group, or some of its vectors, to the recording. Gives their fraction of the launch's work. Work past `mostEntries` raises the weight of the rest. */
  record(group: number, mostEntries: number, firstVector = 0, endVector = Infinity): number {
    const buffer = this.#buffer;
    const start = buffer.length;
    this.#mostWords = start + mostEntries * Entry.size;
    this.tracer.runGroup(group, this, firstVector, endVector);
    this.#append(NO_LINE, 0);
    const vectors = Math.min(endVector, this.vectorsPerGroup) - firstVector;
    const { overrun, share } = this.#work.take(group, vectors, this.tracer.cutShort);
    for (let at = start; overrun > 1 && at < buffer.length; at += Entry.size)
      buffer.floats[at + Entry.weight]! *= overrun;
    return share;
  }

  /** The recording so far. Its entries from `first` on count `weight` times. */
  take(first = 0, weight = 1): ThreadTrace {
    const trace = {
      ...joinBuffers([this.#buffer]),
      sureHits: this.#sureHits * (weight - ((weight - 1) * first) / this.entries),
    };
    for (let entry = first; weight !== 1 && entry < this.entries; entry++)
      trace.floats[entry * Entry.size + Entry.weight]! *= weight;
    this.#buffer.length = this.#sureHits = this.events = 0;
    this.#lastLine.fill(NO_LINE);
    return trace;
  }

  warp(): void {
    this.weigh(1);
  }

  weigh(weight: number): void {
    if (weight === this.#weight) return;
    if (this.#cycles > 0) this.#append(NO_LINE, 0);
    this.#weight = weight;
  }

  barrier(): void {
    // A thread runs the group's work-items in turn from barrier to barrier, so none waits.
  }

  block(block: number, { count }: ActiveLanes): void {
    const isRecorded = this.#buffer.length <= this.#mostWords;
    this.#work.count(block, count, this.#weight, isRecorded);
    this.events++;
    if (!isRecorded) return;
    const { instructions, issueCycles, chainCycles } = this.launch.cpuCode.blocks[block]!;
    this.#instructions += instructions;
    this.#issueCycles += issueCycles;
    this.#cycles += Math.max(issueCycles, chainCycles);
  }

  access(site: number, pointers: Float64Array, { count }: ActiveLanes): void {
    const { space, bytes } = this.launch.workload.kernel.sites[site]!;
    this.events += count;
    if (space === "local" || space === "private" || this.#buffer.length > this.#mostWords) return;
    const slot = this.slots[regionOf(pointers[0]!)] ?? 0;
    const shift = this.#lineShift;
    let flags = this.#flags[site]!;
    let previous = this.#lastLine[site]!;
    for (let lane = 0; lane < count; lane++) {
      const place = placeInSlot(pointers[lane]!, slot);
      for (let at = place >>> shift, last = (place + bytes - 1) >>> shift; at <= last; at++) {
        const line = (slot << (31 - shift)) | at;
        if (line === previous && (flags & CONTENDED) === 0) this.#sureHits += this.#weight;
        else {
          this.#append((previous = line), flags);
          // The lanes of one access wait for the access before, not for each other.
          if (((flags >>> 16) & 0xff) === (site & 0xff)) flags &= ~DEPENDS;
        }
      }
    }
    this.#lastLine[site] = previous;
  }

  #append(line: number, flags: number): void {
    const at = this.#buffer.extend(Entry.size);
    const { words, floats } = this.#buffer;
    words[at + Entry.line] = line;
    words[at + Entry.flags] = flags;
    floats[at + Entry.issueTime] = this.#issueCycles * this.#cycle;
    floats[at + Entry.time] = this.#cycles * this.#cycle;
    floats[at + Entry.instructions] = this.#instructions;
    floats[at + Entry.weight] = this.#weight;
    this.#issueCycles = this.#cycles = this.#instructions = 0;
  }
}
