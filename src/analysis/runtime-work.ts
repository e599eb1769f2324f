// What a work-item does in the code that PoCL makes (Jääskeläinen and others, IJPP 43(5), 2015).
import { type Runtime, RUNTIME_COSTS, type RuntimeWork } from "../chip/runtime-costs.js";
import type { Kernel, Loop, Value, ValueId } from "../kernel/program.js";
import { holds, identifiesItem, varyingValues } from "../kernel/uniformity.js";
import { memoized } from "../support/memoized.js";
import { volume } from "../workload/workload.js";
import type { Subject } from "./analysis.js";
import { hasBarriers, holdsBarrier, type InstructionClass, instructionClasses, loadsFeeding } from "./instructions.js";

export type Counts = Partial<Record<RuntimeWork, number>>;

/** One execution of a block by one work-item. */
export interface BlockWork {
  readonly counts: Counts;
  readonly chainCycles: number;
  /** The loop that a compiler could vectorise: that over work-items, or the block's own. */
  readonly vector?: "item" | "loop";
}

const PLAIN: readonly RuntimeWork[] = [
  "integer",
  "address",
  "float",
  "minimum",
  "divide",
  "load",
  "store",
  "branch",
  "region",
  "saved",
];
const FUNCTIONS: readonly [RegExp, RuntimeWork][] = [
  [/^exp/, "exp"],
  [/^log/, "log"],
  [/^(?:sin|cos)(?:pi)?$/, "sine"],
  [/^pow/, "power"],
  [/^fm(?:in|ax)$/, "minimum"],
];

const WORKS = Object.keys(RUNTIME_COSTS) as RuntimeWork[];
const listed = memoized((counts: Counts) =>
  WORKS.flatMap((work, at) => (counts[work] ? { at, times: counts[work], isPlain: PLAIN.includes(work) } : [])),
);
const costsOf = memoized(({ cycles }: Runtime) => WORKS.map((work) => cycles[work]));

/** A block waits for its instructions to issue and for its longest chain, which overlap, but not wholly. */
export function blockCycles(
  { counts, chainCycles, vector }: BlockWork,
  runtime: Runtime,
): { issue: number; all: number } {
  const gain = vector === "item" ? runtime.itemVectorGain : vector ? runtime.loopVectorGain : 1;
  const costs = costsOf(runtime);
  let issue = 0;
  for (const { at, times, isPlain } of listed(counts)) issue += (times * costs[at]!) / (isPlain ? gain : 1);
  const chain = (chainCycles * runtime.chainStretch) / gain;
  return { issue, all: Math.sqrt(issue * issue + chain * chain) };
}

/** In a kernel with barriers, PoCL also cuts each innermost loop that all work-items run alike, and takes them in turns. */
export function interleavedLoops(kernel: Kernel): Loop[] {
  if (!hasBarriers(kernel)) return [];
  const varying = varyingValues(kernel, (value) => identifiesItem(kernel, value));
  return kernel.loops.filter((loop, index) => {
    const { exit } = kernel.blocks[loop.latch]!;
    const isUniform = exit.kind === "branch" && !varying[exit.condition];
    return isUniform && !holdsBarrier(kernel, loop) && kernel.loops.every(({ parent }) => parent !== index);
  });
}

/** Per block. */
export function workCounts(subject: Subject): Counts[] {
  const { kernel, launch } = subject.workload;
  const { values, blocks } = kernel;
  const classes = instructionClasses(kernel);
  const varying = varyingValues(kernel, (value) => identifiesItem(kernel, value));
  const counts = blocks.map((): Counts => ({}));
  const count = (block: number, work: RuntimeWork, times = 1): void => {
    counts[block]![work] = (counts[block]![work] ?? 0) + times;
  };
  const rotated = rotations(kernel);
  // The innermost loop over work-items is that along x. What does not change in it is hoisted, and what is linear steps.
  const alongX = varyingValues(
    kernel,
    (value) => identifiesItem(kernel, value) && !(value.op === "launch" && value.dimension > 0),
  );
  const linear = new Set<ValueId>();
  for (const id of blocks.flatMap((block) => (block.loop === undefined ? block.values : []))) {
    const { op, operands } = values[id]!;
    const moving = operands.filter((operand) => alongX[operand]);
    const isSum = /^(?:add|sub|trunc|[sz]ext)$/.test(op) || (/^(?:mul|shl|ashr)$/.test(op) && moving.length === 1);
    if (op === "launch" || (isSum && moving.every((operand) => linear.has(operand)))) linear.add(id);
  }
  values.forEach((value, id) => {
    const { exit, loop } = blocks[value.block]!;
    const isHoisted = !alongX[id] && loop === undefined && value.op !== "access";
    const isFused = rotated.has(id) || (exit.kind === "branch" && exit.condition === id);
    const work = isHoisted || isFused ? undefined : workOf(kernel, value, linear.has(id) ? "free" : classes[id]!);
    if (work && !(value.packed && PLAIN.includes(work)))
      count(value.block, work, classes[id] === "constantDivide" ? 3 : 1);
  });
  blocks.forEach(({ exit }, block) => {
    if (exit.kind !== "branch") return;
    count(block, "branch");
    count(block, "mispredict", mispredictions(subject, block, varying[exit.condition]!));
  });
  count(0, "group", 1 / volume(launch.local));
  count(0, "branch");
  if (hasBarriers(kernel)) countRegions(kernel, varying, count);
  return counts;
}

function workOf({ sites }: Kernel, value: Value, kind: InstructionClass): RuntimeWork | undefined {
  if (value.op === "atomic") return sites[value.site]!.space === "local" ? "localAtomic" : "atomic";
  if (value.op === "barrier") return undefined;
  const name = value.op === "math" ? value.name.replace("native_", "") : "";
  const known = FUNCTIONS.find(([pattern]) => pattern.test(name))?.[1];
  if (known) return known;
  if (kind === "free") return /^(?:add|sub|mul|shl)$/.test(value.op) ? "address" : undefined;
  return kind === "constantDivide" ? "integer" : kind === "special" ? "divide" : kind;
}

/** The shifts of a rotation, which a CPU has one instruction for. A built-in's right shift is lowered as two. */
function rotations({ values }: Kernel): Set<ValueId> {
  const shifts = (id: ValueId): ValueId[] =>
    /^(?:shl|lshr)$/.test(values[id]!.op) ? [id, ...shifts(values[id]!.operands[0]!)] : [];
  const sourceOf = (chain: ValueId[]): ValueId | undefined => values[chain.at(-1) ?? -1]?.operands[0];
  const found = values.flatMap(({ op, operands }) => {
    const [left = [], right = []] = op === "or" || op === "add" ? operands.map(shifts) : [];
    const isOpposed = left.length > 0 && right.length > 0 && values[left[0]!]!.op !== values[right[0]!]!.op;
    return isOpposed && sourceOf(left) === sourceOf(right) ? [...left, ...right] : [];
  });
  return new Set(found);
}

/**
 * For each execution of a block's branch. Where neighbouring work-items part ways on data, the rarer way is not foreseen;
 * of a loop whose length differs between them, the end is not.
 */
function mispredictions({ workload: { kernel }, analysis }: Subject, block: number, varies: boolean): number {
  const { blockExecutions, activeLanes, loopTrips } = analysis;
  const { exit, loop } = kernel.blocks[block]!;
  if (exit.kind !== "branch" || !varies) return 0;
  const targets = [exit.ifTrue, exit.ifFalse];
  if (loop !== undefined && targets.some((target) => !holds(kernel.loops[loop]!, target))) {
    const { header, latch } = kernel.loops[loop]!;
    const unevenness = 1 - activeLanes[header]! / activeLanes[kernel.blocks[header]!.predecessors[0]!]!;
    const exits = kernel.blocks.slice(header, latch + 1).filter(({ exit }) => exit.kind === "branch").length;
    return Math.max(0, Math.min(1, 3 * unevenness)) / Math.max(1, loopTrips[loop]!) / exits;
  }
  const own = targets.find((target) => kernel.blocks[target]!.predecessors.length === 1);
  if (own === undefined || loadsFeeding(kernel)[exit.condition]!.size === 0) return 0;
  const taken = Math.min(1, blockExecutions[own]! / blockExecutions[block]! || 0);
  const together = Math.min(1, activeLanes[own]! / activeLanes[block]! || 1);
  return Math.min(taken, 1 - together);
}

/** Each stretch between barriers is a loop of its own, and a work-item's values pass between them through arrays. */
function countRegions(
  kernel: Kernel,
  varying: readonly boolean[],
  count: (block: number, work: RuntimeWork) => void,
): void {
  const { values, blocks, loops } = kernel;
  const cut = [...interleavedLoops(kernel), ...loops.filter((loop) => holdsBarrier(kernel, loop))];
  const regionOf = new Map<ValueId, number>();
  let region = 0;
  const begin = (block: number): void => (region++, count(block, "region"));
  blocks.forEach(({ values: ids }, block) => {
    if (block === 0 || cut.some(({ header, latch }) => block === header || block === latch + 1)) begin(block);
    for (const id of ids) {
      if (values[id]!.op === "barrier") begin(block);
      regionOf.set(id, region);
    }
  });
  const moved = new Set<string>();
  const move = (key: string, block: number): void => {
    if (!moved.has(key)) count(block, "saved");
    moved.add(key);
  };
  values.forEach(({ op, operands, block }, id) => {
    const isCarried = op === "phi" && cut.some(({ header }) => header === block);
    for (const operand of operands.filter((each) => varying[each] && values[each]!.op !== "launch")) {
      if (!isCarried && regionOf.get(operand) === regionOf.get(id)) continue;
      move(`${operand}`, values[operand]!.block);
      move(isCarried ? `${id} in` : `${operand} ${regionOf.get(id)}`, block);
    }
  });
}
