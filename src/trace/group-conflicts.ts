import type { GroupTracer, Traced } from "../analysis/independence/independence.js";
import type { Kernel } from "../kernel/program.js";
import { scalarBytes } from "../kernel/scalars.js";
import { InputError, LimitError } from "../support/errors.js";
import { groupCount, volume } from "../workload/workload.js";
import { type ActiveLanes, regionOf, type TraceObserver } from "./observer.js";
import { Tracer } from "./tracer.js";

/** Work-items, loop iterations and accesses, in all. */
const MOST_STEPS = 2 ** 28;
/** As many as the 32-bit elements of the largest buffer that can be supplied. */
const MOST_CELLS = 2 ** 27;
const PAGE_CELLS = 1024;
const TOO_LARGE = { stopped: "the launch is too large to check every address" };

/** Runs every group of a launch, until one touches an element that another writes. */
export const traceGroups: GroupTracer = (workload, sites, warpWidth) => {
  if (volume(workload.launch.global) > MOST_STEPS) return TOO_LARGE;
  const owners = new Owners(workload.kernel, sites);
  try {
    const tracer = new Tracer(workload, { mode: "address", warpWidth });
    for (const groups = groupCount(workload.launch); owners.group < groups && !owners.found; owners.group++) {
      tracer.runGroup(owners.group, owners);
      // A launch that is heading far past the limit is given up early.
      const expected = (owners.steps * groups) / (owners.group + 1);
      if (owners.steps > MOST_STEPS / 64 && expected > 4 * MOST_STEPS) return owners.found ?? TOO_LARGE;
    }
  } catch (error) {
    if (error instanceof LimitError) return owners.found ?? { stopped: "a loop is too long to check every address" };
    if (error instanceof InputError)
      return owners.found ?? { stopped: `checking its addresses failed at ${error.message.replace(/\.$/, "")}` };
    throw error;
  }
  return owners.found;
};

/** For each element, the group that wrote it, or else the first that read it. Groups come one after another. */
class Owners implements TraceObserver {
  group = 0;
  found: Traced | undefined;
  steps = 0;
  /** A cell holds 0, or a group's number plus one, negated for a read. */
  readonly #pages = new Map<number, Int32Array>();
  readonly #cellBytes: number;
  readonly #counted: readonly boolean[];

  constructor(
    private readonly kernel: Kernel,
    sites: readonly number[],
  ) {
    const sizes = sites.flatMap((site) => {
      const { bytes, regions } = kernel.sites[site]!;
      return [
        bytes,
        ...regions.flatMap((at) => kernel.regions[at]!.element.fields.map(({ type }) => scalarBytes(type))),
      ];
    });
    this.#cellBytes = [8, 4, 2, 1].find((unit) => sizes.every((size) => size % unit === 0))!;
    this.#counted = kernel.blocks.map((_, block) => block === 0 || kernel.loops.some(({ header }) => header === block));
  }

  block(block: number, { count }: ActiveLanes): void {
    if (this.#counted[block] && (this.steps += count) > MOST_STEPS) this.found ??= TOO_LARGE;
  }

  access(site: number, pointers: Float64Array, { count }: ActiveLanes): void {
    const { op, bytes } = this.kernel.sites[site]!;
    const [self, writes, unit] = [this.group + 1, op !== "read", this.#cellBytes];
    let [page, cells] = [NaN, NO_CELLS];
    this.steps += count;
    for (let lane = 0; lane < count && !this.found; lane++) {
      const pointer = pointers[lane]!;
      for (let cell = Math.floor(pointer / unit); cell * unit < pointer + bytes; cell++) {
        if (Math.floor(cell / PAGE_CELLS) !== page) cells = this.#page((page = Math.floor(cell / PAGE_CELLS)));
        const at = cell - page * PAGE_CELLS;
        const owner = cells[at]!;
        if (owner === 0 || owner === -self) cells[at] = writes ? self : -self;
        else if (owner !== self && (writes || owner > 0)) {
          this.found = { site, region: regionOf(pointer), earlier: owner > 0 ? "write" : "read" };
        }
      }
    }
  }

  #page(page: number): Int32Array {
    let cells = this.#pages.get(page);
    if (!cells) this.#pages.set(page, (cells = new Int32Array(PAGE_CELLS)));
    if (this.#pages.size * PAGE_CELLS > MOST_CELLS) this.found ??= TOO_LARGE;
    return cells;
  }

  warp(): void {}
  barrier(): void {}
  weigh(): void {}
}

const NO_CELLS: Int32Array = new Int32Array();
