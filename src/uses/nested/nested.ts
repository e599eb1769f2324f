import { hardwareThreads } from "../../chip/chip.js";
import { loadChip } from "../../chip/load-chip.js";
import { gatherSources } from "../../kernel/clang/sources.js";
import { InputError } from "../../support/errors.js";
import { checkpoint, type Monitor } from "../../support/progress.js";
import { sum } from "../../support/sums.js";
import { parseNumber } from "../../support/units.js";
import { didYouMean, quoted } from "../../support/wording.js";
import { readSource } from "../../workload/load-workload.js";
import type { WorkloadSpec } from "../../workload/workload-spec.js";
import { promoteVariables } from "./dependence/variables.js";
import type { LoopVerdict } from "./dependence/verdict.js";
import { assignedVariables, everyLoop, type InnerLoop, type ParallelLoop, parallelLoopAt } from "./find-loops.js";
import { Host } from "./host.js";
import { Nest, type NestContext } from "./nest.js";
import { boundOf, type Offload, offloadOf, savedSeconds, simulatedSpeedUp } from "./offload.js";
import { compileProgram } from "./openmp/compile-program.js";
import type { OpenmpProgram } from "./openmp/program.js";

export type NestedSpec = Pick<
  WorkloadSpec,
  "file" | "text" | "args" | "buffers" | "defines" | "includes" | "chip" | "set" | "seed"
>;

export interface NestedOptions extends Monitor {
  /** In seconds; the chip's by default. */
  readonly launchLatency?: number;
  /** Vouches that pointers of different names never reach the same memory. */
  readonly distinctPointers?: boolean;
}

/** Simulated. Speed-ups are over one CPU thread, with all threads offloading this loop alone. */
export interface Candidate {
  /** The lines of the loops whose iterations are the kernel's work-items. */
  readonly spread: readonly number[];
  readonly workItems: number;
  readonly trips: number;
  /** Absent when no length pays. */
  readonly breakEvenTrips?: number;
  /** For one run of the loop; the GPU's is without launch latency and transfers. */
  readonly cpuSeconds: number;
  readonly gpuSeconds: number;
  /** The bound's f and S_SIMD. */
  readonly share: number;
  readonly loopSpeedUp: number;
  readonly bound: number;
  readonly speedUp: number;
}

export interface LoopAdvice extends LoopVerdict {
  readonly line: number;
  /** 1 for a loop directly inside the parallel loop. */
  readonly depth: number;
  readonly candidate?: Candidate;
}

/** Simulated. Speed-ups are over one CPU thread. */
export interface NestedPlan {
  readonly iterations: number;
  readonly serialSeconds: number;
  /** The lines of the loops to offload. */
  readonly offload: readonly number[];
  readonly threads: number;
  readonly speedUp: number;
  readonly bound: number;
  /** `nested` and `bound` are for offloading the loops that pay for a lone thread. */
  readonly byThreads: readonly { threads: number; cpuOnly: number; nested: number; bound: number }[];
}

export interface ParallelLoopAdvice {
  readonly function: string;
  readonly line: number;
  readonly innerLoops: readonly LoopAdvice[];
  /** Absent when there is nothing to offload, or a warning says why the loop was not timed. */
  readonly plan?: NestedPlan;
}

export interface NestedAdvice {
  readonly file: string;
  readonly chip: string;
  readonly launchLatency: number;
  readonly loops: readonly ParallelLoopAdvice[];
  readonly assumptions: readonly string[];
  readonly warnings: readonly string[];
}

/** Fewer threads are preferred unless more gain this much. */
const WORTHWHILE = 1.02;

/** Finds the inner loops of a C file's OpenMP loops that could run on the GPU, and simulates what that would gain. */
export async function nested(spec: NestedSpec, options: NestedOptions = {}): Promise<NestedAdvice> {
  const chip = await loadChip(spec.chip, spec);
  const { launchLatency = chip.gpu.launchLatency, distinctPointers = false } = options;
  if (!(launchLatency >= 0 && Number.isFinite(launchLatency)))
    throw new InputError("The launch latency must be 0 or more seconds.");
  const source = readSource(spec);
  if (gatherSources(source).language !== "c") {
    throw new InputError(`${spec.file} is not a .c file. nested reads C with OpenMP; for a kernel, use predict.`);
  }
  const program = await compileProgram(source);
  if (program.directives.length === 0) {
    throw new InputError(
      `${spec.file} has no "#pragma omp for" or "parallel for". If a macro switches one on, give that with -D.`,
    );
  }
  const assigned = assignedVariables(
    program.functions.flatMap(({ asWritten }) => (asWritten ? [promoteVariables(asWritten)] : [])),
  );
  const settings = settingsOf(spec, program, [...assigned.values()]);
  const context = {
    source,
    chip,
    buffers: spec.buffers,
    seed: spec.seed,
    settings,
    assignedOn: (line: number) => assigned.get(line),
  };
  const assumptions = new Set([
    ...(spec.chip === undefined ? [`The chip is assumed to be ${chip.name} (--chip, COTUNE_CHIP).`] : []),
    ...(distinctPointers ? ["Pointers of different names are assumed never to overlap (--distinct-pointers)."] : []),
    "The proofs assume that index arithmetic does not wrap round, and that C's aliasing rules are kept.",
  ]);
  const warnings: string[] = [];
  const loops: ParallelLoopAdvice[] = [];
  for (const [done, directive] of program.directives.entries()) {
    await checkpoint(options, { task: "Parallel loops", done, total: program.directives.length });
    const loop = parallelLoopAt(program, directive, distinctPointers);
    if (typeof loop === "string") {
      warnings.push(loop);
      continue;
    }
    const hasCandidate = everyLoop(loop.inner).some(({ verdict }) => verdict !== "dependent");
    const timed = hasCandidate ? timeInAnyCaller(program, loop, context, launchLatency) : undefined;
    if (typeof timed === "string") warnings.push(`The parallel loop on line ${loop.line} is not timed. ${timed}`);
    const { plan, candidates, assumed = [] } = typeof timed === "object" ? timed : ({} as Partial<Timed>);
    for (const assumption of assumed) assumptions.add(assumption);
    loops.push({ function: loop.function, line: loop.line, innerLoops: flattened(loop.inner, 1, candidates), plan });
  }
  if (loops.length === 0) throw new InputError(warnings.join("\n"));
  return { file: spec.file, chip: chip.name, launchLatency, loops, assumptions: [...assumptions], warnings };
}

function settingsOf(
  { file, args = {}, buffers = {} }: NestedSpec,
  program: OpenmpProgram,
  assigned: (string | undefined)[],
): Map<string, number> {
  const codes = program.functions.flatMap(({ asWritten }) => asWritten ?? []);
  const declared = codes.flatMap((code) => [...code.arguments, ...code.regions].map(({ name }) => name));
  const names = [...declared, ...assigned.flatMap((name) => name ?? [])];
  for (const name of [...Object.keys(args), ...Object.keys(buffers)]) {
    if (names.includes(name) || name.includes("@")) continue;
    throw new InputError(`${file} has no variable ${quoted(name)}.${didYouMean(name, names)} For a macro, use -D.`);
  }
  return new Map(
    Object.entries(args).map(([name, written]) => {
      const value = parseNumber(String(written));
      if (value === undefined) throw new InputError(`--arg ${name} must be a number, not ${quoted(written)}.`);
      return [name, value];
    }),
  );
}

function flattened(
  loops: readonly InnerLoop[],
  depth: number,
  candidates?: ReadonlyMap<InnerLoop, Candidate>,
): LoopAdvice[] {
  return loops.flatMap((loop) => {
    const { line, counter, verdict, reductions, blockers, fission, inner } = loop;
    const judged = { line, depth, counter, verdict, reductions, blockers, fission };
    return [{ ...judged, candidate: candidates?.get(loop) }, ...flattened(inner, depth + 1, candidates)];
  });
}

interface Timed {
  readonly plan: NestedPlan;
  readonly candidates: ReadonlyMap<InnerLoop, Candidate>;
  readonly assumed: readonly string[];
}

/** Times a loop in its own function, or else in a caller, which may supply its sizes. A string says what prevents both. */
function timeInAnyCaller(
  program: OpenmpProgram,
  loop: ParallelLoop,
  context: NestContext,
  launchLatency: number,
): Timed | string {
  const obstacles: string[] = [];
  const ownFirst = program.functions.toSorted(
    (a, b) => Number(b.name === loop.function) - Number(a.name === loop.function),
  );
  for (const nest of ownFirst.flatMap(({ optimised }) => (optimised ? [new Nest(optimised, context)] : []))) {
    // The compiler may have copied the loop for each outcome of a test; the copy with most inside it stands for all.
    const size = (copy: number): number => nest.code.loops[copy]!.latch - nest.code.loops[copy]!.header;
    const [outer] = nest.copiesOf(loop.keys[0]!).sort((a, b) => size(b) - size(a));
    if (outer === undefined) continue;
    const shared = [outer];
    for (const key of loop.keys.slice(1, 3)) {
      shared.push(
        ...nest
          .copiesOf(key)
          .filter((copy) => nest.code.loops[copy]!.parent === shared.at(-1))
          .slice(0, 1),
      );
    }
    try {
      return time(nest, new Host(nest, shared), loop, launchLatency);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      obstacles.push(error.message);
    }
  }
  return obstacles[0] ?? "The compiler removes it, since nothing reads its results.";
}

function time(nest: Nest, host: Host, loop: ParallelLoop, launchLatency: number): Timed {
  const { chip, workload, analysis } = host.subject;
  const all = hardwareThreads(chip);
  const offloads = new Map(everyLoop(loop.inner).map((inner) => [inner, offloadOf(nest, host, inner, launchLatency)]));
  const candidates = new Map<InnerLoop, Candidate>();
  for (const [inner, offload] of offloads) {
    if (!offload) continue;
    const { spread, workItems, trips, cpuSeconds, gpu } = offload;
    const sizes = { spread, workItems, trips, breakEvenTrips: offload.breakEvenTrips() };
    const gains = { ...boundOf(host, [offload], all), speedUp: simulatedSpeedUp(host, [offload], all) };
    candidates.set(inner, { ...sizes, cpuSeconds, gpuSeconds: gpu.kernelSeconds, ...gains });
  }

  const choose = (loops: readonly InnerLoop[]): Offload[] =>
    loops.flatMap((inner) => {
      const [own, deeper] = [offloads.get(inner), choose(inner.inner)];
      return own && savedSeconds(own) > sum(deeper.map(savedSeconds)) ? [own] : deeper;
    });
  const chosen = choose(loop.inner);
  const counts = [...new Set([1, 2, 3, 4, 6, 8, 16, 32, 64, chip.cpu.cores, all])].filter((count) => count <= all);
  const byThreads = counts
    .sort((a, b) => a - b)
    .map((threads) => ({
      threads,
      cpuOnly: simulatedSpeedUp(host, [], threads),
      nested: simulatedSpeedUp(host, chosen, threads),
      bound: boundOf(host, chosen, threads).bound,
    }));
  const highest = (column: "cpuOnly" | "nested"): number => Math.max(...byThreads.map((row) => row[column]));
  const column = highest("nested") > highest("cpuOnly") ? "nested" : "cpuOnly";
  const best = byThreads.find((row) => row[column] * WORTHWHILE >= highest(column))!;
  const plan = {
    iterations: host.iterations,
    serialSeconds: host.seconds(1),
    offload: column === "nested" ? chosen.map((offload) => offload.loop.line) : [],
    threads: best.threads,
    speedUp: best[column],
    bound: column === "nested" ? best.bound : best.cpuOnly,
    byThreads,
  };
  const assumed = [
    "Times are for the middle iteration of each enclosing loop, with floats at 1 unless given (--arg) and the GPU's caches warm.",
    ...nest.assumptions,
    ...workload.assumptions,
    ...analysis.assumptions.filter((assumption) => !assumption.includes("--registers")),
  ];
  return { plan, candidates, assumed };
}
