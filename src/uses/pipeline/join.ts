import { joinTouched, touchedBytes } from "../../analysis/counting/touched.js";
import { writtenRegions } from "../../analysis/independence/given-data.js";
import { memoized } from "../../support/memoized.js";
import { sum } from "../../support/sums.js";
import { groupCount, volume } from "../../workload/workload.js";
import type { Order } from "./file.js";
import { haloOf, StageFootprints } from "./halo.js";
import { provenLag, StageItem } from "./order-proof.js";
import { groupsPerRow, type Share, type Stage, type Step } from "./pipeline.js";

interface BufferUse {
  readonly read: boolean;
  readonly written: boolean;
  readonly bytes: number;
}

/** By the pipeline's names. A kernel may be given one buffer under two parameters. */
export const bufferUses = memoized(({ subject, names }: Step): ReadonlyMap<string, BufferUse> => {
  const uses = new Map<string, BufferUse>();
  for (const { name, read, written, footprintBytes } of subject.analysis.buffers) {
    const buffer = names.get(name) ?? name;
    const other = uses.get(buffer) ?? { read, written, bytes: 0 };
    const bytes = Math.max(footprintBytes, other.bytes);
    uses.set(buffer, { read: read || other.read, written: written || other.written, bytes });
  }
  return uses;
});

/** Of a stage that both reads and writes, the half that makes the two depend on each other counts. */
function orderOf(earlier: BufferUse, later: BufferUse): Order {
  if (earlier.written) return later.read ? "WR" : "WW";
  return later.written ? "RW" : "RR";
}

/** Works out what kernels that are joined by named buffers share, and how far each must stay behind. */
export function joinKernels(steps: readonly Step[]): Stage[] {
  const first = steps[0]!;
  const { launch } = first.subject.workload;
  const items = groupCount(launch) * volume(launch.local);
  const row = groupsPerRow(launch);
  const uses = steps.map(bufferUses);
  const footprints = steps.map((step) => new StageFootprints(step));
  const written = new Set(
    steps.flatMap(({ subject: { workload }, names }) =>
      [...writtenRegions(workload.kernel)]
        .map((region) => workload.kernel.regions[region]!.name)
        .map((name) => names.get(name) ?? name),
    ),
  );
  const workItems = steps.map((step) => new StageItem(step, written));
  const commonBytes = (earlier: number, later: number, buffer: string): number => {
    const parts = [footprints[earlier]!, footprints[later]!].map((stage) => stage.touched(buffer, 0, stage.rows));
    const { line } = first.subject.chip.cpu.l1;
    const common = sum(parts.map((part) => touchedBytes(part, line))) - touchedBytes(joinTouched(parts), line);
    const most = Math.min(uses[earlier]!.get(buffer)!.bytes, uses[later]!.get(buffer)!.bytes);
    return parts.some(({ scatters }) => scatters.length > 0) ? most : Math.max(0, Math.min(most, common));
  };

  const stages: Stage[] = [];
  steps.forEach((step, index) => {
    const shares: Share[] = [];
    let lag = stages.at(-1)?.lag ?? 0;
    let exclusiveBytes = 0;
    for (const [buffer, use] of uses[index]!) {
      const others = [...uses.keys()].filter((other) => other !== index && uses[other]!.has(buffer));
      const common = others.map((other) => commonBytes(other, index, buffer));
      exclusiveBytes += use.bytes - Math.max(0, ...common);
      const earlier = others.filter((other, at) => other < index && common[at]! > 0);
      for (const producer of earlier.filter((other) => use.written || uses[other]!.get(buffer)!.written)) {
        const halo = haloOf(footprints[producer]!, footprints[index]!, buffer, first);
        lag = Math.max(lag, stages[producer]!.lag + Math.ceil(halo / row) * row);
      }
      const from = earlier.at(-1);
      if (from === undefined) continue;
      const order = orderOf(uses[from]!.get(buffer)!, use);
      shares.push({ from, buffer, order, bytesPerItem: common[others.indexOf(from)]! / items });
    }
    for (const buffer of step.subject.workload.independent ? [] : written) {
      for (const [producer, { lag: own }] of stages.entries())
        lag = provenLag([workItems[producer]!, workItems[index]!], buffer, own, lag, first);
    }
    const bytesPerItem = sum([...uses[index]!.values()].map(({ bytes }) => bytes)) / items;
    stages.push({ ...step, bytesPerItem, exclusiveBytesPerItem: exclusiveBytes / items, shares, lag });
  });
  return stages;
}
