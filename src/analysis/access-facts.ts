import { type Chip, gpuLineBytes } from "../chip/chip.js";
import { groupCounts } from "../workload/workload.js";
import type { AccessFacts, Analysis, Pattern, Sample } from "./analysis.js";
import { lanesPerWarp, moveToItem, probeItem, probeIteration } from "./probe.js";
import { alignedLines, bankConflicts, interEfficiency, intraEfficiency, iterationsPerLine } from "./requests.js";
import { reuseLag, sharesLines } from "./sharing.js";
import {
  Certainty,
  evaluate,
  type Expression,
  factorOf,
  hasSlot,
  isAffine,
  nonAffineSlots,
  type Point,
} from "./symbolic/expression.js";
import type { KernelModel } from "./symbolic/kernel-model.js";
import { counterSlot, DIMENSIONS, groupSlot, localSlot } from "./symbolic/slots.js";

/** Places at which an address that is not affine is looked at; the median one speaks for all. */
const PROBES = 8;
const STEPS_PER_PROBE = 16;
/** The share of steps that must agree on a stride, which lets the rest wrap round or meet a border. */
const AGREEMENT = 0.7;

export function accessFacts(
  model: KernelModel,
  chip: Chip,
  { blockExecutions, loopTrips }: Pick<Analysis, "blockExecutions" | "loopTrips">,
  sample: Sample | undefined,
): AccessFacts[] {
  const { sites, values } = model.workload.kernel;
  return sites.flatMap(({ space, value }, site) => {
    if (space === "private") return [];
    const { block } = values[value]!;
    const described = describe(model, chip, site);
    const trips = model.flow.nests[block]!.map((loop) => loopTrips[loop]!);
    const facts = {
      ...described,
      sharesLines: sharesLines(model, described, gpuLineBytes(chip)),
      reuseLag: reuseLag(described, model.workload.launch, trips),
      executionsPerItem: blockExecutions[block]!,
    };
    const measured = model.addresses[site]!.certainty === Certainty.data ? sample?.sites[site] : undefined;
    if (!measured) return facts;
    const { linesPerRequest, interEfficiency, intraEfficiency, bankConflicts } = measured;
    return {
      ...facts,
      ...(facts.intraStride === null && { intraEfficiency }),
      ...(facts.idStrides.includes(null) && { linesPerRequest, interEfficiency, bankConflicts }),
    };
  });
}

function describe(
  model: KernelModel,
  chip: Chip,
  site: number,
): Omit<AccessFacts, "sharesLines" | "reuseLag" | "executionsPerItem"> {
  const { kernel, launch } = model.workload;
  const { op, space, bytes, regions, value } = model.sites[site]!;
  const { block, line } = kernel.values[value]!;
  const address = model.addresses[site]!;
  const nest = model.flow.nests[block]!;
  const lineBytes = gpuLineBytes(chip);
  const lanes = lanesPerWarp(launch, chip.gpu.warpWidth);

  const points = Array.from({ length: isAffine(address) ? 1 : PROBES }, (_, probe) => {
    const point = probeItem(launch, probe, PROBES);
    probeIteration(model, block, point, probe, PROBES);
    return point;
  });
  const trips = (point: Point, depth: number): number => evaluate(model.loops[nest[depth]!]!.last, point) + 1;
  const groupStrides = DIMENSIONS.map((dimension) =>
    strideAlong(address, groupSlot(dimension), bytes, points, () => groupCounts(launch)[dimension]),
  );
  const idStrides = DIMENSIONS.map((dimension) =>
    launch.local[dimension] > 1
      ? strideAlong(address, localSlot(dimension), bytes, points, () => launch.local[dimension])
      : (groupStrides[dimension] as number | null),
  );
  const loopStrides = nest.map((_, depth) =>
    strideAlong(address, counterSlot(depth), bytes, points, (point) => trips(point, depth)),
  );

  const requests = points.map((point) =>
    Array.from({ length: lanes }, (_, lane) => evaluate(address, moveToItem([...point], launch.local, lane))),
  );
  const linesPerRequest = median(requests.map((request) => alignedLines(request, bytes, lineBytes)));
  const successive = (point: Point): number[] =>
    walk(
      address,
      point,
      counterSlot(nest.length - 1),
      iterationsPerLine(bytes, lineBytes),
      trips(point, nest.length - 1),
    );
  const inElements = (stride: number | null): number | null => (stride === null ? null : stride / bytes);
  const interStride = inElements(idStrides[0] as number | null);
  const intraStride = nest.length > 0 ? inElements(loopStrides.at(-1) as number | null) : 0;
  return {
    site,
    buffer: regions.map((region) => kernel.regions[region]!.name).join(" or ") || "(pointer)",
    op: op === "read" ? "read" : "write",
    line,
    space,
    pattern: patternOf(nest.length > 0 ? intraStride : interStride),
    bytes,
    atomic: op === "atomic",
    loop: nest.at(-1),
    intraStride,
    interStride,
    intraEfficiency:
      nest.length > 0 ? median(points.map((point) => intraEfficiency(successive(point), bytes, lineBytes))) : 1,
    interEfficiency: interEfficiency(lanes, bytes, linesPerRequest, lineBytes),
    linesPerRequest,
    bankConflicts:
      space === "local" ? median(requests.map((request) => bankConflicts(request, bytes, chip.gpu.localMemory))) : 1,
    idStrides,
    groupStrides,
    offset: address.constant,
    loopStrides,
  };
}

function patternOf(stride: number | null): Pattern {
  if (stride === null) return "irregular";
  return stride === 0 ? "constant" : Math.abs(stride) <= 1 ? "continuous" : "strided";
}

/** The lower one, so that it is a value that occurs. */
function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[(values.length - 1) >> 1]!;
}

/** The addresses at `steps` successive values of a variable near the point, inside its `count` if they fit. */
function walk(address: Expression, point: Point, slot: number, steps: number, count: number): number[] {
  const moved = [...point];
  const first = Math.max(0, Math.min(Math.floor(point[slot]! / steps) * steps, count - steps));
  return Array.from({ length: steps }, (_, step) => {
    moved[slot] = first + step;
    return evaluate(address, moved);
  });
}

/** In bytes; null when there is no usual step. */
function strideAlong(
  address: Expression,
  slot: number,
  elementBytes: number,
  points: readonly Point[],
  countAt: (point: Point) => number,
): number | null {
  if (!hasSlot(nonAffineSlots(address), slot)) return factorOf(address, slot);
  if (address.terms.some(({ atom }) => atom.certainty !== Certainty.known && hasSlot(atom.slots, slot))) return null;
  const strides = points.flatMap((point) => {
    const count = countAt(point);
    const addresses = walk(address, point, slot, Math.max(2, Math.min(STEPS_PER_PROBE + 1, count)), count);
    const steps = addresses.slice(1).map((next, index) => next - addresses[index]!);
    return usualStep(steps, elementBytes) ?? (isGeometric(address, slot) ? median(steps) : []);
  });
  return strides.length * 2 > points.length ? median(strides) : null;
}

/** Whether the variable only counts halvings or doublings, which give a stride that changes but is no less regular. */
function isGeometric({ terms }: Expression, slot: number): boolean {
  return terms.every(
    ({ atom }) =>
      !hasSlot(atom.slots, slot) ||
      atom.kind === "pow" ||
      (atom.kind !== "variable" && atom.operands.every((operand) => isGeometric(operand, slot))),
  );
}

/** An address that moves by one step now and then, as `a[i / 2]` does, has the mean as its stride. */
function usualStep(steps: readonly number[], elementBytes: number): number | undefined {
  const creeps =
    steps.every((step) => Math.abs(step) <= elementBytes) &&
    !(steps.some((step) => step < 0) && steps.some((step) => step > 0));
  const usual = median(steps);
  const agreeing = steps.filter((step) => step === usual).length;
  if (agreeing >= AGREEMENT * steps.length && (usual !== 0 || !creeps)) return usual;
  const moves = steps.filter((step) => step !== 0);
  if (!creeps && moves.some((step) => step !== moves[0])) return undefined;
  return moves.reduce((sum, step) => sum + step, 0) / steps.length;
}
