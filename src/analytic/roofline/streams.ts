import type { AccessFacts, Subject } from "../../analysis/analysis.js";
import { globalAccesses } from "../../analysis/features/feature.js";
import { holdsBarrier } from "../../analysis/instructions.js";
import { gpuLineBytes } from "../../chip/chip.js";
import { volume } from "../../workload/workload.js";
import type { ItemRun } from "./item-order.js";
import { type Repetition, UNRELATED } from "./lattice.js";

export interface LoopStep extends Repetition {
  readonly loop: number;
  readonly hasBarrier: boolean;
}

/** An access to global memory, with what the cache formulas need of it. Strides are in bytes and never negative. */
export interface Stream {
  readonly access: AccessFacts;
  readonly region: number;
  readonly block: number;
  /** Per launch dimension. */
  readonly strides: Readonly<Record<ItemRun["of"], readonly number[]>>;
  /** The loops around it, innermost first. */
  readonly loops: readonly LoopStep[];
  readonly irregular: boolean;
  /** A store to lines that the kernel has just read, which brings in none of its own. */
  readonly updates: boolean;
}

/** Lanes that need more lines each than this are taken to share none. */
const UNSHARED = 0.75;

export function streamsOf(subject: Subject): Stream[] {
  const { workload, chip, analysis } = subject;
  const { kernel, launch } = workload;
  const hasBarrier = kernel.loops.map((loop) => holdsBarrier(kernel, loop));
  const accesses = globalAccesses(subject);
  const placeOf = ({ buffer, loop }: AccessFacts): string => `${buffer} ${loop}`;
  const read = new Set(accesses.filter(({ op }) => op === "read").map(placeOf));
  return accesses.map((access) => {
    const { regions, value } = kernel.sites[access.site]!;
    const { block } = kernel.values[value]!;
    const acrossItems = apparentStride(subject, access, block);
    const items = access.idStrides.map((stride, axis) => Math.abs(stride ?? (axis === 0 ? acrossItems : UNRELATED)));
    const groups = access.groupStrides.map((stride, axis) =>
      Math.abs(stride ?? (access.idStrides[axis] === null ? items[axis]! * launch.local[axis]! : UNRELATED)),
    );
    const loops: LoopStep[] = [];
    for (let loop = access.loop; loop !== undefined; loop = kernel.loops[loop]!.parent) {
      const stride = Math.abs(access.loopStrides.at(-1 - loops.length) ?? UNRELATED);
      loops.push({ loop, stride, count: Math.max(1, analysis.loopTrips[loop]!), hasBarrier: hasBarrier[loop]! });
    }
    return {
      access,
      region: regions[0] ?? -1,
      block,
      strides: { items, groups },
      loops,
      irregular: access.pattern === "irregular" && items[0]! > gpuLineBytes(chip) / 4,
      updates: access.op === "write" && access.sharesLines && read.has(placeOf(access)),
    };
  });
}

/** Stands in for a step between work-items that data decides. */
function apparentStride({ workload, chip, analysis }: Subject, access: AccessFacts, block: number): number {
  const { launch } = workload;
  const lanes = Math.min(chip.gpu.warpWidth, volume(launch.local)) * analysis.activeLanes[block]!;
  const linesEach = access.linesPerRequest / lanes;
  const shared = gpuLineBytes(chip) * linesEach;
  if (access.pattern !== "continuous" || access.loop === undefined) return linesEach < UNSHARED ? shared : UNRELATED;
  // Rows of uneven length nearly always lie end to end.
  const row = access.bytes * analysis.loopTrips[access.loop]!;
  return linesEach < UNSHARED / 2 ? Math.min(shared, row) : row;
}

export function writtenRegions(streams: readonly Stream[]): Set<number> {
  return new Set(streams.filter(({ access }) => access.op === "write").map(({ region }) => region));
}

export function along({ strides }: Stream, runs: readonly ItemRun[]): Repetition[] {
  return runs.map(({ of, axis, count, step, climb = 0 }) => ({
    stride: strides[of][axis]! * step + climb * (strides[of][axis + 1] ?? 0),
    count,
  }));
}

/** How often a warp, or a narrower vector, runs a block: as often as any of its lanes needs to. */
export function issuedExecutions({ analysis, chip }: Subject, block: number, lanes = chip.gpu.warpWidth): number {
  const active = analysis.activeLanes[block] || 1;
  return analysis.blockExecutions[block]! / active ** (Math.log(lanes) / Math.log(Math.max(2, chip.gpu.warpWidth)));
}
