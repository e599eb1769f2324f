import { countedLoop } from "../kernel/induction.js";
import type { Block, Kernel } from "../kernel/program.js";
import { sum } from "../support/sums.js";
import { baseOf, gpuClasses } from "./gpu-instructions.js";
import { fixedTrips } from "./instructions.js";
import { registerPressure } from "./liveness.js";
import { unrollFactors } from "./unrolling.js";

const COUNTS = [
  "size",
  "global",
  "local",
  "constant",
  "stores",
  "bases",
  "routines",
  "doubles",
  "matrices",
  "barriers",
  "exchanges",
  "atomics",
] as const;
type Counts = Record<(typeof COUNTS)[number], number>;

/** Loads are counted in words. */
function countsOf(kernel: Kernel, block: Block): Counts {
  const classes = gpuClasses(kernel);
  const counts = Object.fromEntries(COUNTS.map((name) => [name, 0])) as Counts;
  const bases = new Set<number>();
  for (const id of block.values) {
    const value = kernel.values[id]!;
    counts.size += Number(classes[id] !== "free");
    counts.doubles += Number(value.type === "f64");
    if (/ivide$|library|exponential/.test(classes[id]!)) counts.routines += value.type === "f64" ? 2 : 1;
    if (value.op === "barrier") counts.barriers++;
    else if (value.op === "warp") counts.exchanges++;
    else if (value.op === "atomic") counts.atomics++;
    else if (value.op === "call" && value.matrix) counts.matrices++;
    if (value.op !== "access") continue;
    const { op, space, bytes, asynchronous } = kernel.sites[value.site]!;
    if (space === "global") bases.add(baseOf(kernel, value.operands[0]!));
    if (op === "read" && !asynchronous) counts[space === "private" ? "local" : space] += Math.ceil(bytes / 4);
    else if (space === "global") counts.stores++;
  }
  return { ...counts, bases: bases.size };
}

/** What decides a kernel's registers: the values that must be live at once, and the loads that could be in flight beside them. */
export function registerFeatures(kernel: Kernel): Record<string, number> {
  const { varying, uniform } = registerPressure(kernel);
  const factors = unrollFactors(kernel);
  const blocks = kernel.blocks.map((block, at) => {
    const loop = kernel.loops[block.loop ?? -1];
    const trips = loop && fixedTrips(kernel, loop);
    const copies = Math.min(factors[block.loop ?? -1] ?? 1, trips ?? Infinity);
    return {
      ...countsOf(kernel, block),
      live: varying[at]!,
      copies,
      trips,
      isLooped: loop !== undefined,
      isOpen: !!loop && !trips && !!countedLoop(kernel, loop),
    };
  });
  const most = (amount: (block: (typeof blocks)[number]) => number): number =>
    blocks.reduce((peak, block) => Math.max(peak, amount(block)), 0);
  const total = (name: keyof Counts): number => sum(blocks.map((block) => block[name]));
  const threads = kernel.maxGroupSize ?? kernel.requiredLocalSize?.reduce((a, b) => a * b) ?? 0;
  const bytesIn = (wanted: string): number =>
    sum(kernel.regions.map(({ space, bytes = 0 }) => (space === wanted ? bytes : 0)));
  return {
    live: most(({ live }) => live),
    liveUniform: Math.max(...uniform),
    liveInLoops: most(({ live, isLooped }) => (isLooped ? live : 0)),
    liveWithLoads: most(({ live, global, local, copies }) => live + Math.min(64, (global + local) * copies)),
    liveWithAddresses: most(({ live, global, bases, copies }) => live + Math.min(64, (global + 2 * bases) * copies)),
    ...Object.fromEntries(
      (["global", "local", "size", "stores", "bases", "routines"] as const).map((name) => [
        `${name}Unrolled`,
        most((block) => block[name] * block.copies),
      ]),
    ),
    ...Object.fromEntries(COUNTS.map((name) => [name, total(name)])),
    doubleShare: total("doubles") / (1 + total("size")),
    loopedLoads: most(({ global, isLooped }) => (isLooped ? global : 0)),
    openLoads: most(({ global, local, isOpen }) => (isOpen ? global + local : 0)),
    copies: most(({ copies }) => copies),
    trips: most(({ trips = 0 }) => trips),
    loops: kernel.loops.length,
    blocks: blocks.length,
    threads,
    localBytes: bytesIn("local"),
    localBytesPerThread: threads && bytesIn("local") / threads,
    privateBytes: bytesIn("private"),
    restricted: Number(kernel.regions.some(({ restrict }) => restrict)),
  };
}
