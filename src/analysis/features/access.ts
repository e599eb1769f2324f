import type { Pattern } from "../analysis.js";
import { type Feature, globalAccesses, meanOver } from "./feature.js";

function patternCount(pattern: Pattern): Feature {
  return {
    name: `${pattern}Accesses`,
    unit: "count",
    meaning: `Accesses to global memory in the compiled kernel whose pattern is ${pattern}.`,
    ...(pattern !== "irregular" && { published: true }),
    of: (subject) => globalAccesses(subject).filter((access) => access.pattern === pattern).length,
  };
}

export const accessFeatures: readonly Feature[] = [
  ...(["continuous", "constant", "strided", "irregular"] as const).map(patternCount),
  {
    name: "intraEfficiency",
    unit: "fraction",
    meaning: "Intra-thread efficiency, averaged over the global accesses that a work-item executes.",
    published: true,
    of: (subject) => meanOver(globalAccesses(subject), ({ intraEfficiency }) => intraEfficiency, 1),
  },
  {
    name: "interEfficiency",
    unit: "fraction",
    meaning: "Inter-thread efficiency, averaged over the global accesses that a work-item executes.",
    published: true,
    of: (subject) => meanOver(globalAccesses(subject), ({ interEfficiency }) => interEfficiency, 1),
  },
  {
    name: "writeShare",
    unit: "fraction",
    meaning: "Executed global accesses that write.",
    of: (subject) => meanOver(globalAccesses(subject), ({ op }) => Number(op === "write"), 0),
  },
  {
    name: "bankConflicts",
    unit: "ratio",
    meaning: "Turns that a request to local memory takes, on average.",
    of: ({ analysis }) =>
      meanOver(
        analysis.accesses.filter(({ space }) => space === "local"),
        ({ bankConflicts }) => bankConflicts,
        1,
      ),
  },
];
