/** Changes to a kernel or its launch that would help it on the GPU. */
import { sum } from "../support/sums.js";
import { counted, listed } from "../support/wording.js";
import { groupCount, volume } from "../workload/workload.js";
import type { AccessFacts, Subject } from "./analysis.js";
import { globalAccesses, ratio } from "./features/feature.js";
import { trafficShares } from "./traffic.js";

export interface Suggestion {
  readonly line?: number;
  readonly text: string;
  /** Roughly the fraction of the traffic, or of the GPU's capacity, that is at stake. It ranks the suggestions. */
  readonly weight: number;
}

interface Evidence extends Subject {
  readonly features: Readonly<Record<string, number>>;
  readonly accesses: readonly AccessFacts[];
  shareOf(access: AccessFacts): number;
}

const LEAST_WEIGHT = 0.15;
const MOST_SUGGESTIONS = 2;
const LOW_OCCUPANCY = 0.5;
/** Idle capacity matters only until latency is hidden, and reuse only where the caches miss it. */
const UNCERTAIN = 0.5;

const RULES = [
  uncoalesced,
  accumulatesInMemory,
  contendedAtomics,
  bankConflicts,
  unusedReuse,
  idleLanes,
  lowOccupancy,
  unevenWork,
];

export function suggestions(subject: Subject, features: Readonly<Record<string, number>>): Suggestion[] {
  if (subject.analysis.footprintBytes === 0) return [];
  const evidence = { ...subject, features, accesses: globalAccesses(subject), shareOf: trafficShares(subject) };
  return RULES.flatMap((rule) => rule(evidence))
    .filter(({ weight }) => weight >= LEAST_WEIGHT)
    .sort((a, b) => b.weight - a.weight)
    .slice(0, MOST_SUGGESTIONS);
}

function percent(fraction: number): string {
  return `${Math.round(100 * fraction)}%`;
}

/** One suggestion for each buffer among the accesses, worded for its weightiest access. */
function perBuffer(
  accesses: readonly AccessFacts[],
  weigh: (access: AccessFacts) => number,
  word: (access: AccessFacts) => string,
): Suggestion[] {
  return [...new Set(accesses.map(({ buffer }) => buffer))].map((name) => {
    const own = accesses.filter(({ buffer }) => buffer === name).sort((a, b) => weigh(b) - weigh(a));
    return { line: own[0]!.line, text: word(own[0]!), weight: sum(own.map(weigh)) };
  });
}

function uncoalesced(evidence: Evidence): Suggestion[] {
  const waste = (access: AccessFacts): number => evidence.shareOf(access) * (1 - access.interEfficiency);
  const wasteful = evidence.accesses.filter(({ interEfficiency }) => interEfficiency < 0.75);
  return perBuffer(
    wasteful,
    waste,
    (access) =>
      `A warp uses ${percent(access.interEfficiency)} of what it fetches of ${access.buffer}. ${coalescingRemedy(evidence, access)}`,
  );
}

function coalescingRemedy(
  { workload, chip, accesses }: Evidence,
  { site, buffer, bytes, idStrides, interStride, intraStride }: AccessFacts,
): string {
  const { kernel, launch } = workload;
  const isTight = (stride: number | null | undefined, size: number): boolean => Math.abs(stride ?? Infinity) <= size;
  if (interStride === null) return "Order the data so that neighbouring work-items use neighbouring elements.";
  if (Math.abs(interStride) <= 1 && launch.local[0] < chip.gpu.warpWidth) {
    return `A warp spans several rows of the group: make the group ${chip.gpu.warpWidth} wide in dimension 0.`;
  }
  const element = kernel.regions[kernel.sites[site]!.regions[0] ?? -1]?.element;
  if (element && element.bytes > bytes && Math.abs(interStride * bytes) === element.bytes) {
    return `Keep each field of ${buffer} in an array of its own.`;
  }
  const better = idStrides.findIndex((stride, dimension) => dimension > 0 && stride !== 0 && isTight(stride, bytes));
  if (better > 0) {
    return accesses.every((other) => isTight(other.idStrides[better], other.bytes))
      ? `Swap the roles of dimensions 0 and ${better}, so that neighbouring work-items touch neighbouring elements.`
      : `Pass it through a tile in local memory, so that both sides of the transposition go along rows.`;
  }
  return Math.abs(intraStride ?? 0) === 1
    ? `Each work-item walks a row of its own: store ${buffer} transposed, or let neighbouring work-items take turns along one row.`
    : `Neighbouring work-items are ${Math.abs(interStride)} elements apart: pack the elements that are used together.`;
}

function accumulatesInMemory({ workload, analysis, accesses, shareOf }: Evidence): Suggestion[] {
  const repeated = accesses.filter(
    ({ op, atomic, loop, intraStride }) =>
      op === "write" && !atomic && intraStride === 0 && analysis.loopTrips[loop ?? -1]! > 2,
  );
  const keyword = workload.kernel.language === "cuda" ? "__restrict__" : "restrict";
  return perBuffer(
    repeated,
    shareOf,
    ({ buffer }) =>
      `The same element of ${buffer} is written in every iteration. Keep it in a variable and write it once, or declare the pointers ${keyword}.`,
  );
}

function contendedAtomics({ accesses }: Evidence): Suggestion[] {
  const executions = sum(accesses.map(({ executionsPerItem }) => executionsPerItem));
  // A warp's updates of one word take turns, so they outweigh as many plain accesses.
  const weigh = ({ executionsPerItem }: AccessFacts): number => Math.min(1, ratio(4 * executionsPerItem, executions));
  const contended = accesses.filter(({ atomic, interStride }) => atomic && interStride === 0);
  return perBuffer(
    contended,
    weigh,
    ({ buffer }) =>
      `Neighbouring work-items update the same element of ${buffer} atomically. Combine their values in local memory, and update it once for each group.`,
  );
}

function bankConflicts({ analysis }: Evidence): Suggestion[] {
  const turns = sum(analysis.accesses.map((access) => access.executionsPerItem * access.bankConflicts));
  const weigh = (access: AccessFacts): number => ratio(access.executionsPerItem * (access.bankConflicts - 1), turns);
  return perBuffer(
    analysis.accesses.filter((access) => access.bankConflicts > 1),
    weigh,
    ({ buffer, bankConflicts: ways }) =>
      `A request to ${buffer} takes ${Math.round(ways)} turns, as its words share banks. Pad its rows by one element, or let neighbouring work-items use neighbouring words.`,
  );
}

function unusedReuse({ workload, analysis, accesses, features, shareOf }: Evidence): Suggestion[] {
  const isShared = ({ idStrides, reuseLag }: AccessFacts): boolean =>
    reuseLag !== null || idStrides.some((stride, dimension) => stride === 0 && workload.launch.local[dimension]! > 1);
  const shared = accesses.filter((access) => access.op === "read" && access.intraStride !== 0 && isShared(access));
  if (analysis.localBytes > 0 || features.groupReuse! < 4 || shared.length === 0) return [];
  const names = listed([...new Set(shared.map(({ buffer }) => buffer))]);
  return [
    {
      line: shared[0]!.line,
      text: `A work-group asks for each byte ${Math.round(features.groupReuse!)} times. Load tiles of ${names} into local memory, or let each work-item compute several results.`,
      weight: UNCERTAIN * sum(shared.map(shareOf)) * (1 - 1 / features.groupReuse!),
    },
  ];
}

function idleLanes({ workload, chip, analysis, features }: Evidence): Suggestion[] {
  const [size, width] = [volume(workload.launch.local), chip.gpu.warpWidth];
  return [
    {
      text: `A group of ${size} leaves part of a warp empty. Use a multiple of ${width}.`,
      weight: 1 - size / (analysis.occupancy.warpsPerGroup * width),
    },
    {
      text: `Branches and uneven loops keep ${percent(features.divergence!)} of a warp's lanes idle. Give neighbouring work-items the same path and similar amounts of work.`,
      weight: features.divergence!,
    },
  ];
}

function lowOccupancy({ workload, chip, analysis, features }: Evidence): Suggestion[] {
  const groups = groupCount(workload.launch);
  const remedies = {
    groups: "A unit is limited by its number of groups: make them larger.",
    warps: "Choose a group size that divides a unit's warps.",
    registers: `At about ${analysis.registers} registers a work-item, registers are the limit: keep fewer values live, or use smaller groups.`,
    "local memory": `At ${analysis.localBytes} bytes a group, local memory is the limit: use smaller tiles, or more work-items for each.`,
  };
  return [
    {
      text: `The launch has ${counted(groups, "work-group")} for the GPU's ${chip.gpu.units} units. Use smaller groups, or more work-items with less work each.`,
      weight: 1 - groups / chip.gpu.units,
    },
    {
      text: `Only ${percent(features.occupancy!)} of a unit's warps can be resident. ${remedies[analysis.occupancy.limitedBy]}`,
      weight:
        features.occupancy! <= LOW_OCCUPANCY && groups > chip.gpu.units * analysis.occupancy.groupsPerUnit
          ? UNCERTAIN * (1 - features.occupancy!)
          : 0,
    },
  ];
}

function unevenWork({ features: { imbalance } }: Evidence): Suggestion[] {
  return [
    {
      text: `The busiest eighth of the launch has ${imbalance!.toFixed(1)} times the average work. Put long work-items first, or pair them with short ones.`,
      weight: UNCERTAIN * (1 - 1 / imbalance!),
    },
  ];
}
