/** Where in the launch the work lies. */
import { firstWhere } from "../support/bisect.js";
import { leastBy } from "../support/least-by.js";
import { sum } from "../support/sums.js";
import { groupCount, groupCounts, type GroupRange, volume } from "../workload/workload.js";
import type { Sample } from "./analysis.js";
import { countPoints } from "./counting/count-points.js";
import { instructionsIn, perBlock, runsOnData } from "./executions.js";
import { executionsIn, knownCondition, slowestDimension, wholeLaunch } from "./launch-box.js";
import { probeItem, probeIteration } from "./probe.js";
import { evaluate, hasSlot } from "./symbolic/expression.js";
import type { KernelModel } from "./symbolic/kernel-model.js";
import { groupSlot } from "./symbolic/slots.js";

const PARTS = 64;
const PROBES = 8;
/** Probes that are off by this factor, on this share of the work, have hit or missed a few heavy groups. */
const MISJUDGED = 8;
const NOTABLE_SHARE = 0.1;

/** A stretch of the launch, as fractions of its groups, and the instructions that are run in it. */
interface Stretch {
  readonly from: number;
  readonly to: number;
  readonly work: number;
}

function evenStretches(work: readonly number[]): Stretch[] {
  return work.map((amount, part) => ({ from: part / work.length, to: (part + 1) / work.length, work: amount }));
}

/** Per block, one work-item's executions in each of some equal parts of the launch; one figure if they are all alike. */
function probedExecutions(model: KernelModel): number[][] {
  const { launch } = model.workload;
  const slot = groupSlot(slowestDimension(launch));
  const groups = groupCounts(launch)[slowestDimension(launch)]!;
  const parts = [...Array(Math.min(PARTS, groups)).keys()];
  return perBlock(model, (block) => {
    const { condition } = knownCondition(model, block);
    const inPart = (part: number): number => {
      let executions = 0;
      for (let probe = 0; probe < PROBES; probe++) {
        const point = probeItem(launch, probe, PROBES);
        point[slot] = Math.floor((part * groups + point[slot]!) / parts.length);
        executions += probeIteration(model, block, point, probe, PROBES) * evaluate(condition, point);
      }
      return executions / PROBES;
    };
    return hasSlot(condition.slots, slot) ? parts.map(inPart) : [inPart(0)];
  });
}

/** Halves the stretch with the most work again and again, counting exactly. */
function countedWork(model: KernelModel): Stretch[] {
  const { kernel, launch } = model.workload;
  const slot = groupSlot(slowestDimension(launch));
  const { starts, counts } = wholeLaunch(launch);
  const slabs = counts[slot]!;
  const stretch = (from: number, to: number): Stretch => {
    const box = { starts: starts.with(slot, from), counts: counts.with(slot, to - from) };
    const executions = perBlock(model, (block) => countPoints(executionsIn(model, block, box)));
    return { from, to, work: sum(executions.map((count, block) => count * instructionsIn(kernel, block))) };
  };
  const stretches = [stretch(0, slabs)];
  while (stretches.length < Math.min(PARTS, slabs)) {
    const heaviest = leastBy(
      stretches.filter(({ from, to }) => to - from > 1),
      ({ work }) => -work,
    );
    const middle = Math.floor((heaviest.from + heaviest.to) / 2);
    stretches.splice(stretches.indexOf(heaviest), 1, stretch(heaviest.from, middle), stretch(middle, heaviest.to));
  }
  return stretches.map(({ from, to, work }) => ({ from: from / slabs, to: to / slabs, work }));
}

function staticWork(model: KernelModel, possible: readonly number[]): Stretch[] {
  const { kernel, launch } = model.workload;
  const slot = groupSlot(slowestDimension(launch));
  if (!model.conditions.some(({ slots }) => hasSlot(slots, slot)) || volume(launch.global) === 0) return [];
  const probed = probedExecutions(model);
  const instructions = kernel.blocks.map((_, block) => instructionsIn(kernel, block));
  const work = (executions: (block: number) => number): number =>
    sum(instructions.map((count, block) => count * executions(block)));
  const misjudged = work((block) => {
    const [profile, counted] = [probed[block]!, possible[block]!];
    const found = sum(profile) / profile.length;
    return profile.length > 1 && Math.max(found, counted) > MISJUDGED * Math.min(found, counted) ? counted : 0;
  });
  if (misjudged > NOTABLE_SHARE * work((block) => possible[block]!)) return countedWork(model);
  const parts = probed.reduce((most, { length }) => Math.max(most, length), 1);
  return evenStretches(
    Array.from({ length: parts }, (_, part) => work((block) => probed[block]![part] ?? probed[block]![0]!)),
  );
}

/** The fraction of the launch's work in any range of groups. `possible` is each block's executions by a work-item. */
export function workShares(
  model: KernelModel,
  possible: readonly number[],
  sample: Sample | undefined,
): (groups: GroupRange) => number {
  const isMeasured = sample && model.conditions.some((_, block) => runsOnData(model, block));
  const found = isMeasured ? evenStretches(sample.work) : staticWork(model, possible);
  const stretches = found.some(({ work }) => work > 0) ? found : evenStretches([1]);
  const before = [0];
  for (const { work } of stretches) before.push(before.at(-1)! + work);
  const groups = Math.max(1, groupCount(model.workload.launch));
  const upTo = (group: number): number => {
    const place = Math.max(0, Math.min(1, group / groups));
    const at = firstWhere(0, stretches.length - 1, (index) => stretches[index]!.to > place);
    const { from, to, work } = stretches[at]!;
    return (before[at]! + ((place - from) / (to - from)) * work) / before.at(-1)!;
  };
  return ({ first, end }) => Math.max(0, upTo(end) - upTo(first));
}
