import type { AccessFacts, BufferFacts, Subject } from "../../analysis/analysis.js";
import { featureValues } from "../../analysis/features/features.js";
import { type Suggestion, suggestions } from "../../analysis/suggestions.js";
import { trafficShares } from "../../analysis/traffic.js";
import { gpuLineBytes } from "../../chip/chip.js";
import type { Occupancy } from "../../chip/occupancy.js";
import { readText } from "../../support/files.js";
import { groupCount } from "../../workload/workload.js";
import { assumptionsOf, warningsOf } from "../subject.js";

const INTERNAL = ["site", "loop", "offset", "idStrides", "groupStrides", "loopStrides"] as const;

export interface AccessReport extends Omit<AccessFacts, (typeof INTERNAL)[number]> {
  /** Its part of the lines that the kernel requests of global memory. */
  readonly trafficShare: number;
}

export interface SourceLine {
  readonly line: number;
  readonly text: string;
}

export interface KernelFeatures {
  readonly kernel: string;
  /** The file that the line numbers refer to. */
  readonly file: string;
  readonly chip: string;
  readonly global: readonly number[];
  readonly local: readonly number[];
  readonly groups: number;
  /** The line in which efficiencies and footprints are counted. */
  readonly lineBytes: number;
  readonly accesses: readonly AccessReport[];
  /** The source around the accesses. */
  readonly listing: readonly SourceLine[];
  readonly buffers: readonly Omit<BufferFacts, "region">[];
  readonly footprintBytes: number;
  readonly occupancy: Occupancy & { readonly registers: number; readonly localBytes: number };
  readonly split: { readonly possible: boolean; readonly obstacle?: string };
  readonly suggestions: readonly Suggestion[];
  readonly features: Readonly<Record<string, number>>;
  readonly assumptions: readonly string[];
  readonly warnings: readonly string[];
}

/** How a kernel uses memory and the GPU, access by access. */
export function features(subject: Subject): KernelFeatures {
  const { workload, chip, analysis } = subject;
  const { launch } = workload;
  const values = featureValues(subject);
  const shareOf = trafficShares(subject);
  const { footprintBytes, registers, localBytes, splitObstacle } = analysis;
  return {
    kernel: workload.kernel.name,
    file: workload.kernel.definedIn ?? workload.source.path,
    chip: chip.name,
    global: launch.global.slice(0, launch.dimensions),
    local: launch.local.slice(0, launch.dimensions),
    groups: groupCount(launch),
    lineBytes: gpuLineBytes(chip),
    accesses: analysis.accesses.map((access) => ({
      ...without(access, INTERNAL),
      trafficShare: shareOf(access),
    })),
    listing: listing(subject),
    buffers: analysis.buffers.map((buffer) => without(buffer, ["region"])),
    footprintBytes,
    occupancy: { ...analysis.occupancy, registers, localBytes },
    split: { possible: splitObstacle === undefined, obstacle: splitObstacle },
    suggestions: suggestions(subject, values),
    features: values,
    assumptions: assumptionsOf(subject),
    warnings: warningsOf(subject),
  };
}

/** Lines listed on each side of one with an access. */
const CONTEXT = 3;

function listing({ workload: { kernel, source }, analysis }: Subject): SourceLine[] {
  const listed = new Set(
    analysis.accesses.flatMap(({ line }) =>
      line > 0 ? Array.from({ length: 2 * CONTEXT + 1 }, (_, index) => line + index - CONTEXT) : [],
    ),
  );
  const text = kernel.definedIn ? readText(kernel.definedIn, "kernel source") : source.text;
  return text.split(/\r\n?|\n/).flatMap((own, index) => (listed.has(index + 1) ? { line: index + 1, text: own } : []));
}

/** Indices into the compiled kernel mean nothing to a caller. */
function without<Facts extends object, Key extends keyof Facts>(facts: Facts, keys: readonly Key[]): Omit<Facts, Key> {
  return Object.fromEntries(Object.entries(facts).filter(([key]) => !keys.includes(key as Key))) as Omit<Facts, Key>;
}
