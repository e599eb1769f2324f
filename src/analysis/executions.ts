/** How often each block runs, and with how many lanes. */
import type { Kernel } from "../kernel/program.js";
import { volume } from "../workload/workload.js";
import type { Sample } from "./analysis.js";
import { countPoints } from "./counting/count-points.js";
import { executionsIn, knownCondition, wholeLaunch } from "./launch-box.js";
import { lanesPerWarp, moveToItem, probeItem, probeIteration } from "./probe.js";
import { Certainty, evaluate, ZERO } from "./symbolic/expression.js";
import type { KernelModel } from "./symbolic/kernel-model.js";
import { LOCAL_SLOTS } from "./symbolic/slots.js";

/** Without a sample, a branch on data goes each way this often. */
const EVEN_ODDS = 0.5;
const WARP_PROBES = 16;

export function runsOnData({ conditions, flow, loops }: KernelModel, block: number): boolean {
  return conditions[block]!.certainty === Certainty.data || flow.nests[block]!.some((loop) => !loops[loop]!.counted);
}

/** Works a figure out once for all the blocks that run together. */
export function perBlock<T>({ conditions, workload }: KernelModel, compute: (block: number) => T): T[] {
  const known = new Map<string, T>();
  return conditions.map(({ id }, block) => {
    const key = `${id} ${workload.kernel.blocks[block]!.loop}`;
    if (!known.has(key)) known.set(key, compute(block));
    return known.get(key)!;
  });
}

/** Per block and work-item, if every branch on data led to the block. */
export function possibleExecutions(model: KernelModel): number[] {
  const { launch } = model.workload;
  const items = Math.max(1, volume(launch.global));
  return perBlock(model, (block) => countPoints(executionsIn(model, block, wholeLaunch(launch))) / items);
}

export function expectedExecutions(
  model: KernelModel,
  possible: readonly number[],
  sample: Sample | undefined,
): number[] {
  return possible.map((executions, block) => {
    if (executions === 0 || !runsOnData(model, block)) return executions;
    return sample?.blockExecutions[block] ?? executions * EVEN_ODDS ** knownCondition(model, block).unknowns;
  });
}

export function loopTrips(model: KernelModel, possible: readonly number[], sample: Sample | undefined): number[] {
  const { loops } = model.workload.kernel;
  return loops.map(({ header }, loop) => {
    if (sample && runsOnData(model, header)) return sample.loopTrips[loop]!;
    const entries = countEntries(model, loop);
    return entries > 0 ? Math.max(1, possible[header]! / entries) : 0;
  });
}

function countEntries(model: KernelModel, loop: number): number {
  const { kernel, launch } = model.workload;
  const { header } = kernel.loops[loop]!;
  const firstIterations = { ...model, loops: model.loops.with(loop, { ...model.loops[loop]!, last: ZERO }) };
  return countPoints(executionsIn(firstIterations, header, wholeLaunch(launch))) / Math.max(1, volume(launch.global));
}

export function activeLanes(model: KernelModel, warpWidth: number, sample: Sample | undefined): number[] {
  const { launch } = model.workload;
  const lanes = lanesPerWarp(launch, warpWidth);
  const warps = Math.ceil(volume(launch.local) / lanes);
  return perBlock(model, (block) => {
    if (sample && runsOnData(model, block)) return sample.activeLanes[block]!;
    const condition = model.conditions[block]!;
    if ((condition.slots & LOCAL_SLOTS) === 0) return 1;
    let [active, issued] = [0, 0];
    for (let probe = 0; probe < WARP_PROBES; probe++) {
      const point = probeItem(launch, probe, WARP_PROBES);
      // The first and last warps are where `id == 0` and its like hold.
      const warp = probe === 0 ? 0 : Math.ceil((probe * (warps - 1)) / (WARP_PROBES - 1));
      const present = Math.min(lanes, volume(launch.local) - warp * lanes);
      const [first, last] = [0, present - 1].map((lane) => moveToItem([...point], launch.local, warp * lanes + lane));
      const [ofFirst, ofLast] = [first!, last!].map((lane) => probeIteration(model, block, lane, probe, WARP_PROBES));
      const longest = ofFirst! >= ofLast! ? first! : last!;
      let running = 0;
      for (let lane = 0; lane < present; lane++)
        running += evaluate(condition, moveToItem(longest, launch.local, warp * lanes + lane));
      active += running * Math.max(ofFirst!, ofLast!);
      issued += running > 0 ? present * Math.max(ofFirst!, ofLast!) : 0;
    }
    return issued > 0 ? active / issued : 1 / lanes;
  });
}

const FREE = new Set(["constant", "argument", "region", "phi"]);

/** The measure of work, with the block's branch counted. */
export function instructionsIn({ blocks, values }: Kernel, block: number): number {
  return 1 + blocks[block]!.values.filter((id) => !FREE.has(values[id]!.op)).length;
}
