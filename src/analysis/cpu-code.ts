import type { Cpu } from "../chip/chip.js";
import type { CpuSequence } from "../chip/instruction-classes.js";
import { headerPhis, inductions } from "../kernel/induction.js";
import type { Kernel, Loop, ValueId } from "../kernel/program.js";
import { isFloat } from "../kernel/scalars.js";
import { memoized } from "../support/memoized.js";
import { sum } from "../support/sums.js";
import type { Subject } from "./analysis.js";
import type { BlockCost } from "./instruction-costs.js";
import {
  criticalPath,
  holdsBarrier,
  type InstructionClass,
  instructionClasses,
  type LatencyOf,
  recurrence,
  unrolls,
  unrollsFully,
} from "./instructions.js";
import { blockCycles, type BlockWork, type Counts, interleavedLoops, workCounts } from "./runtime-work.js";

/** The kernel as a CPU compiler leaves it. */
export interface CpuCode {
  /** Work-items that run as the lanes of one vector; 1 when the code is not vectorised across them. */
  readonly itemsPerVector: number;
  /** For one execution by `itemsPerVector` work-items, gathers and scatters included. */
  readonly blocks: readonly BlockCost[];
}

const sequenceOf = (cpu: Cpu, kind: InstructionClass): CpuSequence =>
  kind === "free" ? { instructions: 0, dividerCycles: 0, latencyCycles: 0 } : cpu.instructions[kind];
const UNROLL_FACTOR = 4;
/** Before each row of work-items, a loop vectoriser works out every access's range and checks it for overlap. */
const ROW_SET_UP_PER_SITE = 24;
/** A work-item's state is saved and restored around a barrier. */
const BARRIER_INSTRUCTIONS = 6;

export const cpuCode = memoized((subject: Subject): CpuCode => {
  const { runtime } = subject.chip.cpu;
  if (!runtime) return compiledCode(subject);
  const blocks = runtimeWork(subject).map((work): BlockCost => {
    const { issue, all } = blockCycles(work, runtime);
    return { instructions: instructionsOf(work.counts), issueCycles: issue, chainCycles: all };
  });
  return { itemsPerVector: 1, blocks };
});

const instructionsOf = (counts: Counts): number =>
  sum(Object.entries(counts).map(([work, times]) => (/exp|log|sine|power|library/.test(work) ? 40 : 1) * times));

/** Per block, what an OpenCL runtime's code does. Only its costs depend on the runtime. */
export function runtimeWork(subject: Subject): BlockWork[] {
  const { workload, chip, analysis } = subject;
  const { kernel } = workload;
  const classes = instructionClasses(kernel);
  const counts = workCounts(subject);
  const chains = chainCycles(subject, counts.map(instructionsOf), latencyOn(chip.cpu, kernel, classes));
  const interleaved = interleavedLoops(kernel);
  const isPlain = (loop: number | undefined): boolean =>
    kernel.values.every(
      (value, id) => kernel.blocks[value.block]!.loop !== loop || (classes[id] !== "library" && value.op !== "atomic"),
    ) && analysis.accesses.every((access) => access.loop !== loop || Math.abs(access.interStride ?? 2) <= 1);
  const cutsAll = kernel.loops.every((loop) => holdsBarrier(kernel, loop) || interleaved.includes(loop));
  return kernel.blocks.map(({ loop: at }, block) => {
    const loop = kernel.loops[at ?? -1];
    const isInterleaved = loop !== undefined && interleaved.includes(loop);
    const acrossItems = (isInterleaved || cutsAll) && isPlain(at);
    const inLoop = loop !== undefined && !isInterleaved && vectorizesLoop(subject, loop, classes);
    const vector = acrossItems ? "item" : inLoop ? "loop" : undefined;
    return { counts: counts[block]!, chainCycles: isInterleaved ? 0 : chains[block]!, vector };
  });
}

/** As a compiler of loops, such as g++, leaves it. */
function compiledCode(subject: Subject): CpuCode {
  const { kernel, launch } = subject.workload;
  const { cpu } = subject.chip;
  const { analysis } = subject;
  const classes = instructionClasses(kernel);
  const lanes = Math.max(1, Math.floor(cpu.vectorWidth / (kernel.values.some(({ type }) => type === "f64") ? 8 : 4)));
  const itemsPerVector = vectorizesAcrossItems(subject, classes) ? Math.min(lanes, launch.local[0]) : 1;
  const latency = latencyOn(cpu, kernel, classes);
  const rowSetUp =
    cpu.vectorizer === "innermost" ? (ROW_SET_UP_PER_SITE * kernel.sites.length * lanes) / launch.local[0] : 0;

  const adjacent = new Set(
    analysis.accesses.filter(({ interStride }) => Math.abs(interStride ?? 2) <= 1).map(({ site }) => site),
  );

  const counted = kernel.blocks.map((block, index) => {
    const closed = kernel.loops.find(({ latch }) => latch === index);
    const branches = closed ? takenBranches(subject, closed) : 0;
    let [instructions, floats, loads, stores, divider] = [
      closed ? 2 * branches : Number(block.exit.kind !== "jump"),
      0,
      0,
      0,
      0,
    ];
    if (index === 0) instructions += 1 + (itemsPerVector > 1 ? rowSetUp : 0);
    for (const id of block.values) {
      const value = kernel.values[id]!;
      const kind = classes[id]!;
      // A compare fuses with its branch, and a scalar instruction takes a short vector whole.
      if ((block.exit.kind === "branch" && block.exit.condition === id) || (value.packed && itemsPerVector === 1))
        continue;
      const scattered = value.op === "access" && !adjacent.has(value.site);
      const repeats = scattered || kind === "integerDivide" ? itemsPerVector : 1;
      instructions +=
        value.op === "barrier"
          ? BARRIER_INSTRUCTIONS
          : sequenceOf(cpu, kind).instructions * (repeats > 1 ? 2 * repeats : 1);
      divider +=
        sequenceOf(cpu, kind).dividerCycles * repeats + (value.op === "atomic" ? cpu.atomicCycles * itemsPerVector : 0);
      if (kind === "float") floats++;
      if (kind === "load") loads += repeats;
      if (kind === "store") stores += repeats;
    }
    return {
      instructions,
      issueCycles: Math.max(
        instructions / cpu.issueWidth,
        floats / cpu.floatPipes,
        loads / cpu.loadPipes,
        stores,
        divider,
        branches,
      ),
    };
  });

  const chains = chainCycles(
    subject,
    counted.map(({ instructions }) => instructions),
    latency,
  );
  const blocks = counted.map(({ instructions, issueCycles }, index): BlockCost => {
    const at = kernel.blocks[index]!.loop;
    const isLong = at !== undefined && itemsPerVector === 1 && analysis.loopTrips[at]! >= lanes;
    return isLong && vectorizesLoop(subject, kernel.loops[at]!, classes)
      ? { instructions: instructions / lanes, issueCycles: Math.max(1, issueCycles) / lanes, chainCycles: 0 }
      : { instructions, issueCycles, chainCycles: chains[index]! };
  });
  return { itemsPerVector, blocks };
}

/** Per block. Out of order, the next work-items, or the next runs of a loop, start while this one's chain drains. */
function chainCycles(
  { workload: { kernel }, chip, analysis }: Subject,
  instructions: readonly number[],
  latency: LatencyOf,
): number[] {
  const perItem = 1 + sum(instructions.map((count, block) => count * analysis.blockExecutions[block]!));
  const overlapped = (cycles: number, span: number): number => cycles / (1 + chip.cpu.reorderWindow / span);
  return kernel.blocks.map(({ loop: at }, block) => {
    const path = criticalPath(kernel, block, latency);
    if (at === undefined) return overlapped(path, perItem);
    const loop = kernel.loops[at]!;
    const body = sum(instructions.slice(loop.header, loop.latch + 1));
    const carried = kernel.loops.some(({ parent }) => parent === at) ? 0 : recurrence(kernel, loop, latency);
    return Math.max(
      overlapped((carried * instructions[block]!) / body, body * Math.max(1, analysis.loopTrips[at]!)),
      overlapped(path, body),
    );
  });
}

/** Per iteration; a core takes one a cycle. Compilers unroll the loops that stream through memory. */
function takenBranches({ workload: { kernel }, analysis }: Subject, loop: Loop): number {
  if (unrollsFully(kernel, loop)) return 0;
  const streams = analysis.accesses.some(
    ({ site, intraStride }) => intraStride === 1 && kernel.values[kernel.sites[site]!.value]!.block === loop.header,
  );
  return streams && unrolls(kernel, loop) ? 1 / UNROLL_FACTOR : 1;
}

function latencyOn(
  cpu: Cpu,
  { values }: Kernel,
  classes: readonly InstructionClass[],
): (id: ValueId, operand?: ValueId) => number {
  return (id, operand) => {
    const value = values[id]!;
    if (value.op === "load") return cpu.l1.latency * cpu.clock;
    if (classes[id] !== "float") return sequenceOf(cpu, classes[id]!).latencyCycles;
    // Compilers split a multiply-add that carries a sum, since the add alone is quicker.
    const adds = value.op === "fadd" || value.op === "fsub" || (value.op === "math" && value.operands[2] === operand);
    return adds ? cpu.addLatencyCycles : cpu.floatLatencyCycles;
  };
}

function vectorizesAcrossItems(
  { workload: { kernel }, chip, analysis }: Subject,
  classes: readonly InstructionClass[],
): boolean {
  if (chip.cpu.vectorizer === "work-items") return true;
  // Work-items are the innermost loop only between the barriers of a loop that has them.
  return (
    kernel.loops.every((loop) => holdsBarrier(kernel, loop)) &&
    !classes.includes("library") &&
    kernel.sites.every(({ op }) => op !== "atomic") &&
    analysis.accesses.every(({ op, interStride }) => op === "read" || Math.abs(interStride ?? 2) <= 1)
  );
}

/** A sum of floats must keep its order, so only loops that carry nothing but counters and integer sums qualify. */
function vectorizesLoop(
  { workload: { kernel }, analysis }: Subject,
  loop: Loop,
  classes: readonly InstructionClass[],
): boolean {
  const { values, sites } = kernel;
  const counters = inductions(kernel, loop).map(({ phi }) => phi);
  const body = kernel.blocks[loop.header]!.values;
  const summed = (phi: ValueId): boolean => {
    const { type, operands } = values[phi]!;
    return (
      type !== "void" &&
      !isFloat(type) &&
      operands.some((id) => values[id]!.op === "add" && values[id]!.operands.includes(phi))
    );
  };
  return (
    unrolls(kernel, loop) &&
    headerPhis(kernel, loop).every((phi) => counters.includes(phi) || summed(phi)) &&
    body.every((id) => classes[id] !== "library" && values[id]!.op !== "atomic") &&
    analysis.accesses.every(
      ({ site, op, intraStride }) =>
        !body.includes(sites[site]!.value) || intraStride === 1 || (intraStride === 0 && op === "read"),
    )
  );
}
