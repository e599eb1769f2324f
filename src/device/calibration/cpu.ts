import { cacheLevels, footprintWithin, type LatencyPoint } from "./cache-levels.js";
import { nearestPowerOfTwo, type Survey } from "./survey.js";
import { type SystemCache, systemCaches } from "./system-caches.js";

const FLOAT_BYTES = 4;
/** PoCL's buffers lie in small pages. Intel's and AMD's recent cores keep 2,048 to 3,072 of them. */
const USUAL_TLB = { entries: 2048, missTime: 5e-9 };

/** Fills in the CPU, its caches and the host's memory. */
export async function surveyCpu(survey: Survey): Promise<void> {
  const { facts, base } = survey;
  const caches = systemCaches();
  const threadsPerCore = caches[0] && facts.units % caches[0].threads === 0 ? caches[0].threads : 1;
  const cores = facts.units / threadsPerCore;
  survey.reported("cpu.cores", cores);
  survey.reported("cpu.threadsPerCore", threadsPerCore);
  survey.reported("cpu.vectorWidth", facts.vectorFloats * FLOAT_BYTES);
  survey.reported("cpu.vectorizer", /intel/i.test(facts.platform) ? "work-items" : "innermost");
  if (/portable computing language/i.test(facts.platform)) {
    survey.assumed("cpu.runtime", {});
    survey.assumed("cpu.tlb", USUAL_TLB);
  }
  if (caches[1])
    survey.reported("cpu.l2.sharedByCores", Math.min(cores, Math.ceil(caches[1].threads / threadsPerCore)));

  const clock = await survey.probe("cpuClock", [], 1);
  survey.probed("cpu.clock", clock);
  for (const [field, arithmetic] of [
    ["floatLatencyCycles", "float"],
    ["addLatencyCycles", "add"],
  ] as const) {
    const cycles = clock * (await survey.probe("completionSeconds", [arithmetic], 1));
    survey.probed(`cpu.${field}`, Math.max(1, Math.round(cycles)));
  }
  const floatRate = await survey.probe("issueRate", ["float"], 1);
  survey.probed("cpu.floatPipes", nearestPowerOfTwo(floatRate / clock / facts.vectorFloats));

  const curve = await survey.latencyCurve(1);
  const second = await surveyPrivateCaches(survey, curve, caches);
  const lastSeconds = (await surveyLastLevel(survey, curve, second.bytes, caches[2])) ?? second.seconds;

  // By Little's law, the lines that one thread keeps in flight when it streams from memory.
  const memorySeconds = curve.at(-1)!.seconds;
  const alone = await survey.probe("memoryBandwidth", [survey.memoryFootprint], 1);
  survey.probed("cpu.prefetchLines", Math.ceil((alone * memorySeconds) / base.cpu.l1.line));
  const together = await survey.probe("memoryBandwidth", [survey.memoryFootprint]);
  survey.probedDram("dram", base.dram, Math.max(alone, together), memorySeconds - lastSeconds);
  const { waited, queued } = await survey.probe("launchSeconds", []);
  survey.probed("cpu.launchLatency", waited);
  survey.probed("cpu.queuedLaunchLatency", Math.max(queued, await survey.probe("wakeSeconds", [])));
}

function latencyAt(curve: readonly LatencyPoint[], bytes: number): number {
  return (curve.findLast((point) => point.bytes <= bytes) ?? curve[0]!).seconds;
}

/** Gives the second level's size and latency. */
async function surveyPrivateCaches(
  survey: Survey,
  curve: readonly LatencyPoint[],
  caches: readonly SystemCache[],
): Promise<LatencyPoint> {
  const found: LatencyPoint[] = [];
  for (const [level, name] of (["l1", "l2"] as const).entries()) {
    const [field, reported, seen] = [`cpu.${name}`, caches[level], cacheLevels(curve)[level]];
    if (reported)
      for (const key of ["size", "line", "ways"] as const) survey.reported(`${field}.${key}`, reported[key]);
    else if (seen) survey.probedCacheSize(field, seen.bytes, survey.base.cpu[name]);
    const bytes = reported?.size ?? seen?.bytes ?? survey.base.cpu[name].size;
    found.push({ bytes, seconds: Math.min(latencyAt(curve, bytes / 4), latencyAt(curve, bytes / 2)) });
    survey.probed(`${field}.latency`, found[level]!.seconds);
    survey.probed(`${field}.bandwidth`, await survey.probe("cacheBandwidth", [bytes / 2], 1));
  }
  return found[1]!;
}

/**
 * Gives its latency, if there is one. A virtual machine reports the whole of a cache that it shares with others, so
 * the size is the part that a thread gets, which can be too small to make a plateau.
 */
async function surveyLastLevel(
  survey: Survey,
  curve: readonly LatencyPoint[],
  secondBytes: number,
  reported: SystemCache | undefined,
): Promise<number | undefined> {
  const { llc } = survey.base;
  const seen = cacheLevels(curve).findLast(({ bytes }) => bytes > 2 * secondBytes);
  if (!llc || !(reported ?? seen)) {
    survey.reported("llc", "none");
    return undefined;
  }
  const memorySeconds = curve.at(-1)!.seconds;
  const seconds = seen?.seconds ?? Math.min(latencyAt(curve, 2 * secondBytes), memorySeconds / 2);
  const bytes = Math.max(2 * secondBytes, footprintWithin(curve, (seconds + memorySeconds) / 2));
  if (reported) for (const key of ["line", "ways"] as const) survey.reported(`llc.${key}`, reported[key]);
  if (reported && bytes >= reported.size / 2) survey.reported("llc.size", reported.size);
  else survey.probedCacheSize("llc", bytes, reported ?? llc);
  // It cannot include all that the second levels hold.
  if (bytes < survey.facts.units * secondBytes) survey.probed("llc.policy", "victim");
  survey.probed("llc.latency", seconds);
  survey.probed("llc.bandwidth", await survey.probe("cacheBandwidth", [bytes]));
  return seconds;
}
