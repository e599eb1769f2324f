import { cacheLevels, type LatencyPoint } from "./cache-levels.js";
import { nearestPowerOfTwo, type Survey } from "./survey.js";
import { systemCaches } from "./system-caches.js";

const FLOAT_BYTES = 4;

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
  if (caches[1])
    survey.reported("cpu.l2.sharedByCores", Math.min(cores, Math.ceil(caches[1].threads / threadsPerCore)));

  const clock = await survey.probe("cpuClock", [], 1);
  survey.probed("cpu.clock", clock);
  survey.probed("cpu.floatLatencyCycles", Math.ceil(clock * (await survey.probe("completionSeconds", [], 1)) - 0.25));
  const floatRate = await survey.probe("issueRate", ["float"], 1);
  survey.probed("cpu.floatPipes", nearestPowerOfTwo(floatRate / clock / facts.vectorFloats));

  const curve = await survey.latencyCurve(1);
  const levels = cacheLevels(curve);
  const latencyAt = (bytes: number): number => (curve.findLast((point) => point.bytes <= bytes) ?? curve[0]!).seconds;
  let last: LatencyPoint = { bytes: 0, seconds: 0 };
  for (const [level, name] of (["l1", "l2"] as const).entries()) {
    const [field, reported, seen] = [`cpu.${name}`, caches[level], levels[level]];
    if (reported)
      for (const key of ["size", "line", "ways"] as const) survey.reported(`${field}.${key}`, reported[key]);
    else if (seen) survey.probedCacheSize(field, seen.bytes, base.cpu[name]);
    const bytes = reported?.size ?? seen?.bytes ?? base.cpu[name].size;
    last = { bytes, seconds: latencyAt(bytes / 2) };
    survey.probed(`${field}.latency`, last.seconds);
    survey.probed(`${field}.bandwidth`, await survey.probe("readBandwidth", [bytes / 2], 1));
  }

  // By Little's law, the lines that one thread keeps in flight when it streams from memory.
  const memorySeconds = curve.at(-1)!.seconds;
  const alone = await survey.probe("readBandwidth", [survey.memoryFootprint], 1);
  survey.probed("cpu.prefetchLines", Math.ceil((alone * memorySeconds) / base.cpu.l1.line));

  // A virtual machine reports the whole of a cache that it shares, so the part that it gets counts.
  const [reported, seen] = [caches[2], levels.findLast(({ bytes }) => bytes > 2 * last.bytes)];
  if (base.llc && (reported ?? seen)) {
    const bytes = Math.min(reported?.size ?? Infinity, seen?.bytes ?? Infinity);
    if (reported) for (const key of ["line", "ways"] as const) survey.reported(`llc.${key}`, reported[key]);
    if (bytes === reported?.size) survey.reported("llc.size", bytes);
    else survey.probedCacheSize("llc", bytes, reported ?? base.llc);
    last = { bytes, seconds: seen?.seconds ?? latencyAt(Math.min(bytes / 2, 4 * last.bytes)) };
    survey.probed("llc.latency", last.seconds);
    survey.probed("llc.bandwidth", await survey.probe("readBandwidth", [bytes]));
  } else survey.reported("llc", "none");

  const together = await survey.probe("readBandwidth", [survey.memoryFootprint]);
  survey.probedDram("dram", base.dram, Math.max(alone, together), memorySeconds - last.seconds);
  survey.probed("cpu.launchLatency", (await survey.probe("launchSeconds", [])).waited);
}
