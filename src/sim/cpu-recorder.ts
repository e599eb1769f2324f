import type { Subject } from "../analysis/analysis.js";
import { type CpuCode, cpuCode } from "../analysis/cpu-code.js";
import { loadsFeeding } from "../analysis/instructions.js";
import { volume } from "../kernel/workload.js";
import { type ActiveLanes, regionOf, type TraceObserver } from "../trace/observer.js";
import { Tracer } from "../trace/tracer.js";
import { log2, placeInSlot } from "./addresses.js";
import { expectedWork } from "./effort.js";
import { NANOSECONDS } from "./queue.js";
import { joinTapes, type LineVisitor, type Tape, TapeWriter } from "./tape.js";
import { TracedWork } from "./traced-work.js";

/** The words of one entry: some computing, and then an access to a line. Times are nanoseconds. */
export const Entry = { line: 0, flags: 1, issueTime: 2, time: 3, instructions: 4, weight: 5, size: 6 } as const;
export const NO_LINE = -1;
/** The flags: these bits, the site in the second byte, and in the third the site whose data the address needs. */
export const WRITES = 1;
export const DEPENDS = 2;
/** An atomic on a word that every thread updates, so that its line moves from core to core. */
export const CONTENDED = 4;

export interface ThreadTrace extends Tape {
  /** Accesses left out because their site had just touched the same line, with their weights. */
  readonly sureHits: number;
}

export function visitCpuLines({ words, floats }: Tape, visit: LineVisitor): void {
  for (let at = 0; at < words.length; at += Entry.size) {
    if (words[at] !== NO_LINE) visit(words[at]!, 1, floats[at + Entry.weight]!);
  }
}

/** Traces work-items into the entries that a CPU thread replays. */
export class CpuRecorder implements TraceObserver {
  readonly tracer: Tracer;
  readonly code: CpuCode;
  readonly vectorsPerGroup: number;
  /** Blocks and lanes traced since the last `take`, as a measure of effort. */
  events = 0;
  /** The latest `record`'s fraction of the launch's work, unless it was cut short. */
  share: number | undefined;
  readonly #traced: TracedWork;
  readonly #tape = new TapeWriter();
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
  #recordedWork = 0.0;
  #allWork = 0.0;

  constructor(
    private readonly subject: Subject,
    private readonly slots: readonly number[],
  ) {
    const { workload, chip, analysis } = subject;
    const feeding = loadsFeeding(workload.kernel);
    this.code = cpuCode(subject);
    this.vectorsPerGroup = Math.ceil(volume(workload.launch.local) / this.code.itemsPerVector);
    this.tracer = new Tracer(workload, { mode: "address", warpWidth: this.code.itemsPerVector });
    this.#flags = workload.kernel.sites.map(({ op, value }, site) => {
      const needed = feeding[value]!.has(site) ? site : [...feeding[value]!].at(-1);
      const contended =
        op === "atomic" && analysis.accesses.some((access) => access.site === site && access.interStride === 0);
      return (
        (op === "read" ? 0 : WRITES) |
        (contended ? CONTENDED : 0) |
        ((site & 0xff) << 8) |
        (needed === undefined ? 0 : DEPENDS | ((needed & 0xff) << 16))
      );
    });
    this.#lastLine = new Int32Array(this.#flags.length).fill(NO_LINE);
    this.#lineShift = log2(chip.cpu.l1.line);
    this.#traced = new TracedWork(subject);
    this.#cycle = NANOSECONDS / chip.cpu.clock;
  }

  get entries(): number {
    return this.#tape.length / Entry.size;
  }

  /** Adds a group, or some of its vectors, to the recording. Gives their instructions. Work past `mostEntries` raises the weight of the rest. */
  record(group: number, mostEntries: number, firstVector = 0, endVector = Infinity): number {
    const tape = this.#tape;
    const start = tape.length;
    this.#mostWords = start + mostEntries * Entry.size;
    this.#recordedWork = this.#allWork = 0;
    this.tracer.runGroup(group, this, firstVector, endVector);
    this.#append(NO_LINE, 0);
    this.share = this.#traced.takeShare(this.tracer.cutShort);
    if (this.tracer.cutShort) {
      const vectors = Math.min(endVector, this.vectorsPerGroup) - firstVector;
      this.#allWork = Math.max(
        this.#allWork,
        vectors * expectedWork(this.subject, this.code.blocks, this.code.itemsPerVector, group),
      );
    }
    const overrun = this.#allWork / this.#recordedWork;
    for (let at = start; overrun > 1 && at < tape.length; at += Entry.size) tape.floats[at + Entry.weight]! *= overrun;
    return this.#allWork;
  }

  /** The recording so far. Its first `warmUpEntries` only warm the caches, and count for nothing. */
  take(warmUpEntries = 0): ThreadTrace {
    const trace = { ...joinTapes([this.#tape]), sureHits: this.#sureHits * (1 - warmUpEntries / this.entries) };
    for (let entry = 0; entry < warmUpEntries; entry++) trace.floats[entry * Entry.size + Entry.weight] = 0;
    this.#tape.length = this.#sureHits = this.events = 0;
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
    this.#traced.count(block, count * this.#weight);
    const { instructions, issueCycles, chainCycles } = this.code.blocks[block]!;
    this.events++;
    this.#allWork += instructions * this.#weight;
    if (this.#tape.length > this.#mostWords) return;
    this.#recordedWork += instructions * this.#weight;
    this.#instructions += instructions;
    this.#issueCycles += issueCycles;
    this.#cycles += Math.max(issueCycles, chainCycles);
  }

  access(site: number, pointers: Float64Array, { count }: ActiveLanes): void {
    const { space, bytes } = this.subject.workload.kernel.sites[site]!;
    this.events += count;
    if (space === "local" || space === "private" || this.#tape.length > this.#mostWords) return;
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
    const at = this.#tape.extend(Entry.size);
    const { words, floats } = this.#tape;
    words[at + Entry.line] = line;
    words[at + Entry.flags] = flags;
    floats[at + Entry.issueTime] = this.#issueCycles * this.#cycle;
    floats[at + Entry.time] = this.#cycles * this.#cycle;
    floats[at + Entry.instructions] = this.#instructions;
    floats[at + Entry.weight] = this.#weight;
    this.#issueCycles = this.#cycles = this.#instructions = 0;
  }
}
