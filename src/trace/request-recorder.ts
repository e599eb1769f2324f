import { usersOf } from "../analysis/gpu-instructions.js";
import type { GpuBlockCost } from "../analysis/instruction-costs.js";
import { loadsFeeding } from "../analysis/instructions.js";
import { bankConflicts } from "../analysis/requests.js";
import type { Subject } from "../analysis/analysis.js";
import { unrollFactors } from "../analysis/unrolling.js";
import { widestRequestBytes } from "../kernel/lower/memory.js";
import type { Site } from "../kernel/program.js";
import { type ActiveLanes, regionOf, type TraceObserver } from "./observer.js";

/** One warp's request to global memory. */
export interface Request {
  readonly site: Site;
  readonly region: number;
  readonly weight: number;
  /** Sorts the requests of all warps into the order in which they would be made side by side. */
  readonly turn: number;
  /** Each line, and then the mask of its sectors. */
  readonly lines: readonly number[];
  readonly lanes: number;
  /** For an atomic, the most lanes that name one word. */
  readonly repeats: number;
  readonly isFloat: boolean;
}

/** What one warp does between two barriers. A round trip is some loads that it issues together and then waits for. */
export interface Phase {
  chainCycles: number;
  weight: number;
  readonly roundTrips: Request[][];
}

/** Cycles of the pipes that serve memory on the unit itself. */
export interface NearTurns {
  local: number;
  localRequests: number;
  localAtomics: number;
  localFloatAtomics: number;
  constant: number;
  /** In loops, where their addresses are not known to the compiler. */
  constantRequests: number;
  private: number;
  privateStores: number;
}

export class ProfileTooLong extends Error {}

/** A site's requests to local memory are alike, so only its first few are looked at. */
const LOOKS_PER_SITE = 2;
const TURNS_PER_PHASE = 2 ** 24;
/** Of a work-item's registers, those that loads in flight cannot have. */
const KEPT_REGISTERS = 14;

/** Records one group's work, warp by warp. */
export class RequestRecorder implements TraceObserver {
  readonly requests: Request[] = [];
  /** Per warp. */
  readonly phases: Phase[][] = [];
  /** Per block: its executions by warps, and by work-items. */
  readonly issues: Float64Array;
  readonly executions: Float64Array;
  readonly near: NearTurns = {
    local: 0,
    localRequests: 0,
    localAtomics: 0,
    localFloatAtomics: 0,
    constant: 0,
    constantRequests: 0,
    private: 0,
    privateStores: 0,
  };
  readonly #needs: readonly ReadonlySet<number>[];
  /** Per block, the sites whose data it uses. */
  readonly #consumed: Set<number>[];
  readonly #copies: readonly number[];
  readonly #looks: Int32Array;
  readonly #turns: Float64Array;
  readonly #isFloatAtomic: boolean[] = [];
  readonly #waitedFor: boolean[] = [];
  readonly #room: number;
  #own: Phase[] = [];
  #phase!: Phase;
  #weight = 1;
  #turn = 0;
  #events = 0;
  #block = -1;
  #iterations = 0;
  #pending: Request[] = [];
  readonly #pendingSites = new Set<number>();
  #pendingWords = 0;
  #isConsumed = false;
  #hasStored = false;

  constructor(
    private readonly subject: Subject,
    private readonly costs: readonly GpuBlockCost[],
    private readonly mostEvents: number,
  ) {
    const { kernel } = subject.workload;
    const { values, blocks, sites } = kernel;
    const [feeding, users] = [loadsFeeding(kernel), usersOf(kernel)];
    [this.issues, this.executions] = [new Float64Array(blocks.length), new Float64Array(blocks.length)];
    [this.#looks, this.#turns] = [new Int32Array(sites.length), new Float64Array(sites.length)];
    this.#needs = sites.map(({ value }) => feeding[value]!);
    this.#copies = unrollFactors(kernel);
    this.#room = Math.max(4, (subject.analysis.registers - KEPT_REGISTERS) * 0.75);
    this.#consumed = blocks.map(() => new Set());
    values.forEach((value, id) => {
      if (value.op !== "load" && value.op !== "atomic") return;
      this.#isFloatAtomic[value.site] = value.op === "atomic" && value.type.startsWith("f");
      this.#waitedFor[value.site] ||= value.op === "load" || users[id]!.length > 0;
      const direct = users[id]!.flatMap((user) => (values[user]!.op === "phi" ? users[user]! : user));
      if (!sites[value.site]!.asynchronous)
        for (const user of direct) this.#consumed[values[user]!.block]!.add(value.site);
    });
  }

  warp(index: number): void {
    this.finish();
    this.#own = this.phases[index] ??= [];
    this.#own.push((this.#phase = { chainCycles: 0, weight: 1, roundTrips: [] }));
    [this.#weight, this.#turn] = [1, this.#own.length * TURNS_PER_PHASE];
  }

  /** Ends the round trip that is under way. */
  finish(): void {
    if (this.#pending.length > 0) this.#phase.roundTrips.push(this.#pending);
    [this.#pending, this.#pendingWords, this.#isConsumed, this.#hasStored] = [[], 0, false, false];
    this.#pendingSites.clear();
  }

  weigh(weight: number): void {
    if (this.#isConsumed) this.finish();
    [this.#weight, this.#iterations] = [weight, -1];
  }

  barrier(): void {
    this.#phase.weight = this.#weight;
  }

  block(block: number, { count }: ActiveLanes): void {
    const { blocks } = this.subject.workload.kernel;
    const { loop, predecessors } = blocks[block]!;
    if ((this.#events += 1 + this.costs[block]!.instructions / 64) > this.mostEvents) throw new ProfileTooLong();
    this.issues[block]! += this.#weight;
    this.executions[block]! += this.#weight * count;
    this.#phase.chainCycles += this.#weight * this.costs[block]!.chainCycles;
    // A compiler moves loads up past predicated code and the copies of an unrolled loop, but not past a branch.
    this.#iterations = block === this.#block ? this.#iterations + 1 : 0;
    const isCopy = block === this.#block && this.#iterations % this.#copies[loop!]! !== 0;
    if (this.#isConsumed && !isCopy && !predecessors.some((from) => blocks[from]!.predicates)) this.finish();
    if (!this.#isConsumed) for (const site of this.#pendingSites) this.#isConsumed ||= this.#consumed[block]!.has(site);
    this.#block = block;
  }

  access(index: number, pointers: Float64Array, { count }: ActiveLanes): void {
    const { workload, chip } = this.subject;
    const site = workload.kernel.sites[index]!;
    if (site.space !== "global" && (site.space !== "constant" || chip.gpu.constantCache))
      return this.#onUnit(index, site, pointers, count);
    this.#events += 4;
    const region = regionOf(pointers[0]!);
    const repeats = site.op === "atomic" ? mostAlike(pointers, count, (pointer) => pointer) : 1;
    const request = {
      site,
      region,
      weight: this.#weight,
      turn: this.#turn++,
      lines: this.#linesOf(pointers, count, site.bytes),
      lanes: count,
      repeats,
      isFloat: this.#isFloatAtomic[index] ?? false,
    };
    this.requests.push(request);
    if (!this.#waitedFor[index]) {
      this.#hasStored = true;
      return;
    }
    const words = site.asynchronous ? 0 : Math.ceil(site.bytes / 4);
    let waits =
      this.#isConsumed &&
      (this.#pendingWords + words > this.#room ||
        (this.#hasStored &&
          !workload.kernel.regions[region]?.restrict &&
          workload.kernel.compiler.name === "embedded"));
    for (const needed of this.#needs[index]!)
      waits ||= this.#pendingSites.has(needed) && !this.#isEarlierCopy(needed, index);
    if (waits) this.finish();
    this.#pending.push(request);
    this.#pendingSites.add(index);
    this.#pendingWords += words;
    this.#isConsumed ||= this.#consumed[this.#block]!.has(index);
  }

  /** In an unrolled loop, every copy's first loads go out together, and then the loads that depend on them. */
  #isEarlierCopy(needed: number, site: number): boolean {
    const { sites, values, blocks } = this.subject.workload.kernel;
    const { block } = values[sites[needed]!.value]!;
    return (
      needed < site && block === this.#block && this.#iterations % (this.#copies[blocks[block]!.loop ?? -1] ?? 1) !== 0
    );
  }

  #onUnit(index: number, { space, op, bytes: whole, joins = 1 }: Site, pointers: Float64Array, count: number): void {
    // A vector that is wider than any request takes several, each with its own conflicts.
    const bytes = Math.min(whole, widestRequestBytes);
    const parts = whole / bytes;
    const { near } = this;
    const { localMemory } = this.subject.chip.gpu;
    this.#events += 0.25;
    if (this.#looks[index]! < LOOKS_PER_SITE || op === "atomic") {
      const addresses = Array.from(pointers.subarray(0, count));
      const distinct = [...new Set(addresses)];
      const width = localMemory.banks * localMemory.bankWidth;
      let turns = distinct.length * Math.ceil(bytes / 4);
      if (op === "atomic")
        turns = mostAlike(
          pointers,
          count,
          (pointer) => Math.floor(pointer / localMemory.bankWidth) % localMemory.banks,
        );
      else if (space === "local")
        turns =
          Math.max(
            Math.ceil((bytes * joins) / 8),
            Math.ceil((distinct.length * Math.max(bytes, localMemory.bankWidth)) / width) *
              bankConflicts(distinct, bytes, localMemory),
          ) / joins;
      else if (space === "constant" && distinct.length === 1) turns = 0;
      this.#turns[index]! += (turns - this.#turns[index]!) / ++this.#looks[index]!;
    }
    const turns = parts * this.#turns[index]! * this.#weight;
    if (space !== "local") near[space === "private" ? "private" : "constant"] += turns;
    else if (op === "atomic") near[this.#isFloatAtomic[index] ? "localFloatAtomics" : "localAtomics"] += turns;
    else near.local += turns;
    if (space === "constant" && this.subject.workload.kernel.blocks[this.#block]!.loop !== undefined)
      near.constantRequests += this.#weight;
    if (space === "local") near.localRequests += (parts * this.#weight) / joins;
    if (space === "private" && op === "write") near.privateStores += turns;
  }

  #linesOf(pointers: Float64Array, count: number, bytes: number): number[] {
    const { line: lineBytes, sector: sectorBytes } = this.subject.chip.gpu.l2;
    const perLine = lineBytes / sectorBytes;
    const lines: number[] = [];
    for (let lane = 0, previous = -1; lane < count; lane++) {
      for (
        let sector = Math.floor(pointers[lane]! / sectorBytes);
        sector * sectorBytes < pointers[lane]! + bytes;
        sector++
      ) {
        if (sector === previous) continue;
        previous = sector;
        const line = Math.floor(sector / perLine);
        let at = lines.length - 2;
        while (at >= 0 && lines[at] !== line) at -= 2;
        if (at < 0) at = lines.push(line, 0) - 2;
        lines[at + 1]! |= 1 << (sector - line * perLine);
      }
    }
    return lines;
  }
}

function mostAlike(pointers: Float64Array, count: number, keyOf: (pointer: number) => number): number {
  const counts = new Map<number, number>();
  for (const key of pointers.subarray(0, count).map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return Math.max(...counts.values());
}
