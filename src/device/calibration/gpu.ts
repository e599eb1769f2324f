import { KiB } from "../../support/units.js";
import { gpuUnits } from "../gpu-units.js";
import { cacheLevels, footprintWithin } from "./cache-levels.js";
import { nearestPowerOfTwo, type Survey } from "./survey.js";

const LARGEST_FIRST_LEVEL = 256 * KiB;
const TYPICAL_GROUP = 256;
const WORD_BYTES = 4;
const CLEARLY_FASTER = 0.85;

/** Fills in the GPU, and for a discrete one its memory and link. */
export async function surveyGpu(survey: Survey): Promise<void> {
  const { facts } = survey;
  const units = gpuUnits(facts);
  survey.reported("gpu.units", units);
  survey.reported("gpu.clock", facts.clock);
  survey.reported("gpu.maxGroupSize", facts.maxGroupSize);
  if (facts.warpWidth > 0) survey.reported("gpu.warpWidth", facts.warpWidth);

  await surveyArithmetic(survey, units);
  const localBytes = await surveyResidents(survey, units);
  await surveyMemory(survey, units, localBytes);

  const { waited, queued } = await survey.probe("launchSeconds", []);
  survey.probed("gpu.launchLatency", waited);
  survey.probed("gpu.queuedLaunchLatency", queued);
  survey.probed("gpu.dispatchInterval", await survey.probe("dispatchSeconds", []));
}

async function surveyArithmetic(survey: Survey, units: number): Promise<void> {
  const { clock, hasDoubles } = survey.facts;
  const fields = { float: "lanes", integer: "integerLanes", special: "specialLanes", double: "doubleLanes" } as const;
  for (const arithmetic of ["float", "integer", "special", "double"] as const) {
    if (arithmetic === "double" && !hasDoubles) continue;
    const rate = await survey.probe("issueRate", [arithmetic]);
    survey.probed(`gpu.${fields[arithmetic]}`, nearestPowerOfTwo(rate / units / clock));
  }
  const cycles = clock * (await survey.probe("completionSeconds", ["float"]));
  survey.probed("gpu.completionCycles", Math.max(1, Math.round(cycles)));
}

/** Gives the local memory of a unit. */
async function surveyResidents(survey: Survey, units: number): Promise<number> {
  const { facts, base } = survey;
  const warpWidth = facts.warpWidth || base.gpu.warpWidth;
  const groupSize = Math.min(TYPICAL_GROUP, facts.maxGroupSize);
  const perUnit = async (size: number, localBytes: number): Promise<number> =>
    Math.max(1, Math.round((await survey.probe("residentGroups", [size, localBytes])) / units));
  survey.probed("gpu.residentGroups", await perUnit(warpWidth, WORD_BYTES));
  survey.probed("gpu.residentWarps", (await perUnit(groupSize, WORD_BYTES)) * Math.ceil(groupSize / warpWidth));

  const reserved = facts.localBytes / 4;
  const fitted = (await perUnit(warpWidth, reserved)) * (reserved + base.gpu.localMemory.reservedPerGroup);
  const localBytes = Math.max(facts.localBytes, fitted);
  survey.probed("gpu.localMemory.size", localBytes);
  survey.probed("gpu.localMemory.latency", await survey.probe("localLatency", []));
  return localBytes;
}

async function surveyMemory(survey: Survey, units: number, localBytes: number): Promise<void> {
  const { l1, l2, localMemory, discrete } = survey.base.gpu;
  const curve = await survey.latencyCurve();
  const levels = cacheLevels(curve);
  const first = l1 && levels[0] && levels[0].bytes <= LARGEST_FIRST_LEVEL ? levels[0] : undefined;
  if (l1 && localMemory.carvedFromL1) {
    // The probe sees only what the driver leaves as cache.
    survey.probedCacheSize("gpu.l1", Math.max(first?.bytes ?? 0, localBytes + l1.size - localMemory.size), l1);
  } else if (l1 && first) survey.probedCacheSize("gpu.l1", first.bytes, l1);
  if (first) {
    survey.probed("gpu.l1.latency", first.seconds);
    survey.probed("gpu.l1.bandwidth", (await survey.probe("cacheBandwidth", [first.bytes / 2])) / units);
  }

  const second = levels.find(({ bytes }) => bytes > LARGEST_FIRST_LEVEL);
  if (second) {
    // A large GPU's cache has a far half, which is slower than the plateau but still faster than its memory.
    const isLast = second === levels.at(-1);
    const bytes = isLast ? footprintWithin(curve, CLEARLY_FASTER * curve.at(-1)!.seconds) : second.bytes;
    survey.probedCacheSize("gpu.l2", bytes, l2);
    survey.probed("gpu.l2.latency", second.seconds);
    survey.probed("gpu.l2.bandwidth", await survey.probe("cacheBandwidth", [second.bytes / 2, true]));
  }

  if (!discrete) return;
  const bandwidth = await survey.probe("memoryBandwidth", [survey.memoryFootprint]);
  const missSeconds = curve.at(-1)!.seconds - (second?.seconds ?? l2.latency);
  survey.probedDram("gpu.discrete.dram", discrete.dram, bandwidth, missSeconds);
  const link = await survey.probe("link", []);
  survey.probed("gpu.discrete.link.bandwidth", link.bandwidth);
  survey.probed("gpu.discrete.link.latency", link.latency);
}
