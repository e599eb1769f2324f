import type { Value } from "../../kernel/program.js";
import { isFloat } from "../../kernel/scalars.js";
import { sum } from "../../support/sums.js";
import { groupCount, volume } from "../../workload/workload.js";
import type { Subject } from "../analysis.js";
import { instructionsIn } from "../executions.js";
import { type Feature, globalAccesses, ratio } from "./feature.js";

const ARITHMETIC = /^(f?(add|sub|mul)|[fsu](div|rem)|shl|[la]shr|and|x?or|[su](min|max)|math)$/;
const IMBALANCE_PARTS = 8;

function executedPerItem({ workload, analysis }: Subject, weight: (value: Value) => number): number {
  return sum(workload.kernel.values.map((value) => weight(value) * analysis.blockExecutions[value.block]!));
}

function operations(value: Value): number {
  if (value.op === "math" && /^(fma|fmuladd|mad)$/.test(value.name)) return 2;
  return Number(ARITHMETIC.test(value.op));
}

function floatOperations(subject: Subject): number {
  return executedPerItem(subject, (value) => (isFloat(value.type) ? operations(value) : 0));
}

export function requestedBytesPerItem(subject: Subject): number {
  return sum(globalAccesses(subject).map(({ bytes, executionsPerItem }) => bytes * executionsPerItem));
}

export const workFeatures: readonly Feature[] = [
  {
    name: "workItems",
    unit: "count",
    meaning: "Work-items in the launch.",
    of: ({ workload }) => volume(workload.launch.global),
  },
  {
    name: "arithmetic",
    unit: "count",
    meaning: "Arithmetic operations of one work-item, those on addresses included. A multiply-add is two.",
    published: true,
    of: (subject) => executedPerItem(subject, operations),
  },
  {
    name: "floatOperations",
    unit: "count",
    meaning: "Floating-point operations of one work-item. A multiply-add is two.",
    of: floatOperations,
  },
  {
    name: "requestedBytes",
    unit: "bytes",
    meaning: "What one work-item reads from and writes to global memory, repeats counted.",
    of: requestedBytesPerItem,
  },
  {
    name: "arithmeticIntensity",
    unit: "ratio",
    meaning: "Floating-point operations of the launch for each byte of its footprint.",
    of: (subject) =>
      ratio(floatOperations(subject) * volume(subject.workload.launch.global), subject.analysis.footprintBytes),
  },
  {
    name: "barriers",
    unit: "count",
    meaning: "Barriers that one work-item passes.",
    of: (subject) => executedPerItem(subject, ({ op }) => Number(op === "barrier")),
  },
  {
    name: "divergence",
    unit: "fraction",
    meaning: "Lanes that are idle when a warp issues an instruction, on average.",
    of({ workload, analysis }) {
      const useful = analysis.blockExecutions.map(
        (executions, block) => executions * instructionsIn(workload.kernel, block),
      );
      const issued = sum(useful.map((instructions, block) => ratio(instructions, analysis.activeLanes[block]!)));
      return ratio(issued - sum(useful), issued);
    },
  },
  {
    name: "imbalance",
    unit: "ratio",
    meaning: "The work of the busiest eighth of the launch over that of an average eighth.",
    of({ workload, analysis }) {
      const size = groupCount(workload.launch) / IMBALANCE_PARTS;
      const shares = Array.from({ length: IMBALANCE_PARTS }, (_, part) =>
        analysis.workShare({ first: part * size, end: (part + 1) * size }),
      );
      return Math.max(1, Math.max(...shares) * IMBALANCE_PARTS);
    },
  },
];
