import type { Subject } from "../analysis/analysis.js";
import { type BlockCost, gpuBlockCosts } from "../analysis/instruction-costs.js";
import { loadsFeeding, unrolls, unrollsFully } from "../analysis/instructions.js";
import { writtenSparsely } from "../analysis/traffic.js";
import { gpuLineBytes } from "../chip/chip.js";
import { TAGS_PER_CYCLE } from "../chip/mechanisms.js";
import { holds } from "../kernel/uniformity.js";
import { type ActiveLanes, regionOf, type TraceObserver } from "../trace/observer.js";
import { Tracer } from "../trace/tracer.js";
import { Coalescer } from "./coalescer.js";

import { expectedWork } from "./effort.js";
import { ATOMIC, ENDS_REQUEST, type GroupTrace, LEAVES_GAPS, Step, WRITES } from "./gpu-trace.js";
import { NANOSECONDS } from "./queue.js";
import { SECTOR_COUNT } from "./sectors.js";
import { joinTapes, TapeWriter } from "./tape.js";
import { TracedWork } from "./traced-work.js";

interface SiteState {
  /** The sites whose data its address needs. */
  readonly needs: readonly number[];
  readonly flags: number;
  /** The step of its latest request, and where that request's lines lie in `recent`. */
  step: number;
  readonly recent: Int32Array;
  /** The latest request's shape, and the bank turns that it took. */
  readonly shape: Float64Array;
  lanes: number;
  turns: number;
}

/** Traces work-groups into the steps that a GPU unit replays. */
export class GpuRecorder implements TraceObserver {
  readonly tracer: Tracer;
  readonly #costs: readonly BlockCost[];
  /** Per block: the sites whose data its branch needs, and whether it starts a rolled iteration or ends a loop, which no load is moved across. */
  readonly #branchNeeds: readonly (readonly number[])[];
  readonly #fenced: readonly boolean[];
  readonly #sites: readonly SiteState[];
  readonly #coalescer: Coalescer;
  readonly #cycle: number;
  readonly #traced: TracedWork;
  readonly #tapes: TapeWriter[] = [];
  #tape = new TapeWriter();
  #wordsPerWarp = 0;
  #header = 0;
  #step = 0;
  #loadsPending = 0;
  #mustWait = false;
  #previousBlock = 0;
  #weight = 1.0;
  #recordedWork = 0.0;
  #allWork = 0.0;

  constructor(
    private readonly subject: Subject,
    private readonly slots: readonly number[],
  ) {
    const { workload, chip } = subject;
    const { kernel } = workload;
    const { gpu } = chip;
    const feeding = loadsFeeding(kernel);
    this.tracer = new Tracer(workload, { mode: "address", warpWidth: gpu.warpWidth });
    this.#costs = gpuBlockCosts(kernel, gpu);
    this.#traced = new TracedWork(subject);
    this.#cycle = NANOSECONDS / gpu.clock;
    this.#coalescer = new Coalescer(gpu.l2.line, gpuLineBytes(chip), gpu.localMemory.banks);
    this.#branchNeeds = kernel.blocks.map(({ exit }) => (exit.kind === "branch" ? [...feeding[exit.condition]!] : []));
    const kept = kernel.loops.filter((loop) => !unrollsFully(kernel, loop));
    this.#fenced = kernel.blocks.map(({ predecessors }, block) =>
      kept.some((loop) =>
        loop.header === block
          ? !unrolls(kernel, loop)
          : !holds(loop, block) && predecessors.some((from) => holds(loop, from)),
      ),
    );
    this.#sites = kernel.sites.map(({ op, value, regions }) => ({
      needs: [...feeding[value]!],
      flags:
        op === "read"
          ? 0
          : op === "atomic"
            ? ATOMIC
            : WRITES | (regions.some((region) => writtenSparsely(subject, region)) ? LEAVES_GAPS : 0),
      step: -1,
      recent: new Int32Array(2 * gpu.warpWidth),
      shape: new Float64Array(gpu.warpWidth),
      lanes: 0,
      turns: 1,
    }));
  }

  /** Past `mostWords`, the group's work is only counted. */
  record(group: number, mostWords: number): GroupTrace {
    for (const tape of this.#tapes) tape.length = 0;
    this.#wordsPerWarp = mostWords / this.subject.analysis.occupancy.warpsPerGroup;
    this.#recordedWork = this.#allWork = 0;
    this.tracer.runGroup(group, this);
    if (this.tracer.cutShort) {
      const { warpsPerGroup } = this.subject.analysis.occupancy;
      this.#allWork = Math.max(
        this.#allWork,
        warpsPerGroup * expectedWork(this.subject, this.#costs, this.subject.chip.gpu.warpWidth, group),
      );
    }
    const used = this.#tapes.filter(({ length }) => length > 0);
    const bounds = [0];
    for (const { length } of used) bounds.push(bounds.at(-1)! + length);
    const traced = this.#traced.takeShare(this.tracer.cutShort);
    const share = this.subject.analysis.dependsOnData ? traced : undefined;
    return { ...joinTapes(used), bounds, overrun: this.#allWork / this.#recordedWork, share };
  }

  warp(index: number): void {
    this.#tape = this.#tapes[index] ??= new TapeWriter();
    this.#weight = 1;
    this.#previousBlock = 0;
    this.#beginStep();
  }

  weigh(weight: number): void {
    this.#weight = weight;
    this.#beginStep();
  }

  barrier(): void {
    if (this.#header >= 0) this.#tape.words[this.#header + Step.endsAtBarrier] = 1;
  }

  block(block: number, { count }: ActiveLanes): void {
    this.#traced.count(block, count * this.#weight);
    const { instructions, issueCycles, chainCycles } = this.#costs[block]!;
    this.#allWork += instructions * this.#weight;
    const header = this.#header;
    if (header < 0) return;
    this.#recordedWork += instructions * this.#weight;
    if (this.#loadsPending > 0 && (this.#fenced[block] || this.#anyPending(this.#branchNeeds[this.#previousBlock]!))) {
      this.#mustWait = true;
    }
    this.#previousBlock = block;
    const { floats } = this.#tape;
    floats[header + Step.instructions]! += instructions;
    floats[header + Step.issueTime]! += issueCycles * this.#cycle;
    floats[header + Step.chainTime]! += chainCycles * this.#cycle;
  }

  access(index: number, pointers: Float64Array, { count }: ActiveLanes): void {
    if (this.#header < 0) return;
    const { gpu } = this.subject.chip;
    const { space, bytes, op } = this.subject.workload.kernel.sites[index]!;
    const site = this.#sites[index]!;
    if (space === "local" || space === "private") {
      // Each lane's private words are interleaved with the others', so they never conflict.
      const turns =
        space === "local"
          ? this.#bankTurns(site, pointers, count, bytes)
          : Math.ceil((count * bytes) / (4 * gpu.localMemory.banks));
      const queued = op === "atomic" ? repeatedAddresses(pointers, count) : 0;
      this.#tape.floats[this.#header + Step.pipeTime]! += (turns + queued) * this.#cycle;
      return;
    }
    const waits =
      op !== "read" || this.#mustWait || this.#loadsPending >= gpu.loadsInFlight || this.#anyPending(site.needs);
    if (waits && this.#loadsPending > 0) this.#beginStep();
    if (this.#header < 0) return;
    const coalescer = this.#coalescer;
    coalescer.gather(pointers, count, bytes, this.slots[regionOf(pointers[0]!)] ?? 0);
    const sectors = this.#appendLines(site);

    const { floats } = this.#tape;
    const header = this.#header;
    floats[header + Step.pipeTime]! += gpu.localMemory.carvedFromL1
      ? Math.max(this.#bankTurns(site, pointers, count, bytes), coalescer.count / TAGS_PER_CYCLE) * this.#cycle
      : Math.max(coalescer.count * this.#cycle, gpu.l1 ? (count * bytes * NANOSECONDS) / gpu.l1.bandwidth : 0);
    if (op === "atomic") floats[header + Step.atomicTime]! += repeatedAddresses(pointers, count) * this.#cycle;
    if (op !== "write") this.#loadsPending++;
    if (op !== "read") return;
    floats[header + Step.loadRequests]!++;
    floats[header + Step.loadSectors]! += sectors;
  }

  /** Leaves out what the site has already asked for in this step, which would merge with that request. */
  #appendLines(site: SiteState): number {
    const { lines, sectors, count } = this.#coalescer;
    const { recent, flags } = site;
    const tape = this.#tape;
    const repeated = site.step === this.#step && flags === 0;
    const start = tape.extend(2 * count);
    const { words } = tape;
    let [at, wanted] = [start, 0];
    for (let index = 0; index < count; index++) {
      const line = lines[index]!;
      const mask = sectors[index]!;
      wanted += SECTOR_COUNT[mask]!;
      if (2 * index < recent.length) {
        if (repeated && recent[2 * index] === line && recent[2 * index + 1] === mask) continue;
        recent[2 * index] = line;
        recent[2 * index + 1] = mask;
      }
      words[at++] = line;
      words[at++] = mask | flags;
    }
    if (at > start) words[at - 1]! |= ENDS_REQUEST;
    tape.length = at;
    words[this.#header + Step.lines]! += (at - start) / 2;
    site.step = this.#step;
    return wanted;
  }

  /** Most sites ask for the same shape at a new base each time, which conflicts as it did before. */
  #bankTurns(site: SiteState, pointers: Float64Array, count: number, bytes: number): number {
    const { shape } = site;
    const base = pointers[0]!;
    let lane = count === site.lanes ? 1 : 0;
    while (lane > 0 && lane < count && pointers[lane]! - base === shape[lane]) lane++;
    if (lane === count) return site.turns;
    for (lane = 0; lane < count; lane++) shape[lane] = pointers[lane]! - base;
    site.lanes = count;
    return (site.turns = this.#coalescer.bankTurns(pointers, count, bytes));
  }

  #anyPending(sites: readonly number[]): boolean {
    for (const site of sites) if (this.#sites[site]!.step === this.#step) return true;
    return false;
  }

  #beginStep(): void {
    const tape = this.#tape;
    this.#step++;
    this.#loadsPending = 0;
    this.#mustWait = false;
    this.#header = tape.length > this.#wordsPerWarp ? -1 : tape.extend(Step.size);
    if (this.#header < 0) return;
    for (let word = 0; word < Step.size; word++) tape.words[this.#header + word] = 0;
    tape.floats[this.#header + Step.weight] = this.#weight;
  }
}

function repeatedAddresses(pointers: Float64Array, count: number): number {
  return count - new Set(pointers.subarray(0, count)).size;
}
