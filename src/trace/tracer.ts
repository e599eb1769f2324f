import { divisionByZero, outsideBuffer } from "../analysis/faults.js";
import { hasBarriers } from "../analysis/instructions.js";
import type { ScalarType, ValueId } from "../kernel/program.js";
import { coordinates, groupCounts, volume, type Workload } from "../workload/workload.js";
import { endlessLoop } from "./faults.js";
import { fillBuffer, RegionMemory, type Scalar } from "./memory.js";
import { NarrowWarps } from "./narrow-warps.js";
import { type ActiveLanes, offsetOf, regionOf, type TraceObserver } from "./observer.js";
import { ITERATION_BUDGET, type Plan, planTrace, type TraceMode } from "./plan.js";
import { compileWarp, type Host, type WarpProgram } from "./warp-code.js";

export interface TracerOptions {
  readonly mode: TraceMode;
  /** The hardware's. It is also the size of a sub-group, unless the kernel has one of its own. */
  readonly warpWidth: number;
  /** Per loop, the most iterations to run; the rest are skipped where the trip count is known. Address mode only. */
  readonly loopWindows?: readonly number[];
  /** In full mode, the sizes of the buffers whose `contents` will be read. */
  readonly bufferBytes?: ReadonlyMap<string, number>;
}

/** Beyond any GPU's local memory; for a `__local` buffer of no stated size. */
const AMPLE_LOCAL_BYTES = 256 * 1024;
const WHOLE_LOOP = 2 ** 30 - 1;
const ZEROS = { kind: "constant", value: 0 } as const;

/** Runs a workload's groups, the lanes of each warp in lock step. In address mode a group leaves memory as it was. */
export class Tracer implements Host {
  readonly group = new Float64Array(3);
  readonly groupSize = new Int32Array(3);
  readonly localIds: readonly Int32Array[];
  readonly loopWindows: Float64Array;
  fuel = 0;
  steps = 0;
  /** For samples: the loop iterations after which a warp is stopped, and whether the latest run stopped one. */
  warpAllowance = Infinity;
  cutShort = false;
  readonly #plan: Plan;
  readonly #memories = new Map<number, RegionMemory>();
  readonly #programs = new Map<boolean, { readonly make: () => WarpProgram; readonly warps: WarpProgram[] }>();
  readonly #suppliedBytes: readonly number[];
  readonly #harmlessDivisions = new Set<ValueId>();
  /** Work-items that meet at barriers cannot be run apart from their group. */
  readonly hasBarriers: boolean;

  constructor(
    private readonly workload: Workload,
    private readonly options: TracerOptions,
  ) {
    const { kernel, launch, buffers } = workload;
    this.#plan = planTrace(workload, options.mode, options.warpWidth);
    this.localIds = launch.local.map(() => new Int32Array(volume(launch.local)));
    this.loopWindows = new Float64Array(kernel.loops.length);
    this.setLoopWindows(options.loopWindows ?? []);
    this.hasBarriers = hasBarriers(kernel);
    this.#suppliedBytes = kernel.regions.map(({ name }) => {
      const contents = buffers.get(name)?.contents;
      return contents?.kind === "data" ? contents.bytes.length : Infinity;
    });
  }

  /** Per loop, whether a window shortens it. */
  get skippable(): boolean[] {
    return this.#plan.skippable.map((loop) => loop !== undefined);
  }

  setLoopWindows(windows: readonly number[]): void {
    this.loopWindows.set(this.workload.kernel.loops.map((_, loop) => Math.min(windows[loop] ?? Infinity, WHOLE_LOOP)));
  }

  /** Runs one work-group, or in a kernel without barriers only its warps from `firstWarp` up to `endWarp`. */
  runGroup(index: number, watcher?: TraceObserver, firstWarp = 0, endWarp = Infinity): void {
    const { warpWidth, mode } = this.options;
    const { width } = this.#plan;
    const items = this.#enterGroup(index);
    const parts = width / warpWidth;
    const end = Math.min(endWarp, Math.ceil(items / warpWidth));
    const narrow =
      watcher && parts > 1 ? new NarrowWarps(watcher, warpWidth, parts, { first: firstWarp, end }) : undefined;
    const observer = narrow ?? watcher;
    const program = this.#program(observer !== undefined);
    const running: { warp: number; steps: Iterator<void> }[] = [];
    try {
      for (let warp = Math.floor(firstWarp / parts); warp * parts < end; warp++) {
        const run = (program.warps[this.hasBarriers ? warp : 0] ??= program.make());
        if (!this.hasBarriers) observer?.warp(warp);
        const steps = run(warp * width, Math.min(width, items - warp * width), observer);
        if (steps) running.push({ warp, steps });
      }
      for (let waiting = running; waiting.length > 0;) {
        waiting = waiting.filter(({ warp, steps }) => {
          observer?.warp(warp);
          return !steps.next().done;
        });
      }
      narrow?.flush();
    } finally {
      for (const [region, memory] of this.#memories) {
        const { space } = this.workload.kernel.regions[region]!;
        if (mode === "address") {
          if (space === "local" || space === "private") memory.clear();
          else memory.undo();
        }
      }
    }
  }

  /** A buffer as the groups run so far have left it. */
  contents(buffer: string): Uint8Array {
    return this.memory(this.workload.kernel.regions.findIndex(({ name }) => name === buffer)).dense;
  }

  memory(index: number): RegionMemory {
    let memory = this.#memories.get(index);
    if (!memory) this.#memories.set(index, (memory = this.#createMemory(index)));
    return memory;
  }

  load(type: ScalarType, pointer: number, item: number): Scalar {
    if (!this.workload.kernel.regions[regionOf(pointer)]) return type === "i64" ? 0n : 0;
    return this.memory(regionOf(pointer)).load(type, this.#offset(pointer, item));
  }

  store(type: ScalarType, pointer: number, item: number, value: Scalar): void {
    const space = this.workload.kernel.regions[regionOf(pointer)]?.space;
    if (space === undefined) return;
    const method = this.options.mode === "address" && space === "global" ? "storeTentatively" : "store";
    this.memory(regionOf(pointer))[method](type, this.#offset(pointer, item), value);
  }

  checkBounds(site: number, pointers: Float64Array, { count }: ActiveLanes): void {
    const { bytes } = this.workload.kernel.sites[site]!;
    for (let lane = 0; lane < count; lane++) {
      const region = regionOf(pointers[lane]!);
      const offset = offsetOf(pointers[lane]!);
      const size = this.#suppliedBytes[region] ?? Infinity;
      if (size < Infinity && (offset < 0 || offset + bytes > size))
        throw outsideBuffer(this.workload, site, region, offset, size);
    }
  }

  dividedByZero(value: ValueId): void {
    if (this.#harmlessDivisions.has(value)) return;
    const fault = divisionByZero(this.workload, value);
    if (fault) throw fault;
    this.#harmlessDivisions.add(value);
  }

  ranOutOfFuel(loop: number): never {
    throw endlessLoop(this.workload, loop, ITERATION_BUDGET[this.options.mode], "work-group");
  }

  ranOutOfSteps(loop: number, iterations: number): never {
    throw endlessLoop(this.workload, loop, iterations, "work-item");
  }

  #offset(pointer: number, item: number): number {
    const { space, bytes } = this.workload.kernel.regions[regionOf(pointer)]!;
    return offsetOf(pointer) + (space === "private" ? item * bytes! : 0);
  }

  #program(observed: boolean): { readonly make: () => WarpProgram; readonly warps: WarpProgram[] } {
    let program = this.#programs.get(observed);
    if (!program) {
      program = { make: compileWarp(this.workload, { ...this.options, observed, plan: this.#plan }, this), warps: [] };
      this.#programs.set(observed, program);
    }
    return program;
  }

  /** Sets the ids that the group's work-items read, and gives their number. */
  #enterGroup(index: number): number {
    const { launch } = this.workload;
    const group = coordinates(index, groupCounts(launch));
    const sizeOf = (at: 0 | 1 | 2): number =>
      Math.min(launch.local[at], launch.global[at] - group[at] * launch.local[at]);
    const size = [sizeOf(0), sizeOf(1), sizeOf(2)] as const;
    if (size.some((extent, dimension) => extent !== this.groupSize[dimension])) {
      for (let item = 0; item < volume(size); item++) {
        coordinates(item, size).forEach((id, dimension) => (this.localIds[dimension]![item] = id));
      }
    }
    this.group.set(group);
    this.groupSize.set(size);
    this.cutShort = false;
    this.fuel = ITERATION_BUDGET[this.options.mode];
    return volume(size);
  }

  #createMemory(index: number): RegionMemory {
    const { kernel, launch, buffers, localBytes, seed } = this.workload;
    const region = kernel.regions[index]!;
    const create = (dense: Uint8Array): RegionMemory => new RegionMemory(dense, region, ZEROS, seed, this);
    if (region.space === "private") return create(new Uint8Array(region.bytes! * volume(launch.local)));
    if (region.space === "local")
      return create(new Uint8Array(region.bytes ?? localBytes.get(region.name) ?? AMPLE_LOCAL_BYTES));
    if (region.initial) return create(region.initial.slice());
    const contents = buffers.get(region.name)?.contents ?? ZEROS;
    if (contents.kind === "data")
      return create(this.options.mode === "full" ? new Uint8Array(contents.bytes) : contents.bytes);
    const bytes = this.options.bufferBytes?.get(region.name) ?? 0;
    return new RegionMemory(fillBuffer(region, contents, bytes, seed), region, contents, seed, this);
  }
}
