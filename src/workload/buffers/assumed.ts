import type { Kernel, Loop, Region, ScalarType, Value, ValueId } from "../../kernel/program.js";
import { isFloat, scalarBytes } from "../../kernel/scalars.js";
import { type BufferContents, type Launch, volume } from "../workload.js";

/** The length of a sparse row, a neighbour list or a string when nothing says otherwise. */
const TYPICAL_RUN = 16;
const SMALL_VALUES = 256;
const UNIT_INTERVAL: BufferContents = { kind: "random", low: 0, high: 1 };
/** Operations through which a loaded number stays recognisable as an index or a bound. */
const CARRIERS = new Set([
  "sext",
  "zext",
  "trunc",
  "add",
  "sub",
  "mul",
  "shl",
  "phi",
  "select",
  "smin",
  "smax",
  "umin",
  "umax",
]);

export interface KernelInLaunch {
  readonly kernel: Kernel;
  readonly launch: Launch;
  /** From `addressRelevant`. */
  readonly relevant: readonly boolean[];
}

export interface BufferUse {
  /** `payload` decides no address and no branch, so its contents do not change the kernel's time. */
  readonly role: "payload" | "values" | "row offsets" | "counts" | "indices" | "links" | "flags" | "counters";
  /** Contents under which such a kernel ends and does a typical amount of work. */
  readonly contents: BufferContents;
}

/** The size of a region, where it is known. */
type KnownBytes = (region: Region) => number | undefined;

/** Tells what a buffer is for from where the numbers loaded from it go. */
export function bufferUses(context: KernelInLaunch): (region: Region, knownBytes?: KnownBytes) => BufferUse {
  const { kernel, relevant } = context;
  let flow: DataFlow | undefined;
  return (region, knownBytes = ({ bytes }) => bytes) => {
    const index = kernel.regions.indexOf(region);
    const loads = kernel.values.flatMap((value, id) =>
      relevant[id] &&
      (value.op === "load" || value.op === "atomic") &&
      kernel.sites[value.site]!.regions.includes(index)
        ? [id]
        : [],
    );
    const integerLoads = loads.filter((id) => !isFloat(kernel.values[id]!.type as ScalarType));
    const types = region.element.fields.map(({ type }) => type);
    const span = 2 ** (8 * Math.min(4, ...types.map(scalarBytes)) - 1);
    if (integerLoads.length === 0 || (types.length > 0 && types.every(isFloat))) {
      const contents = types.some(isFloat) ? UNIT_INTERVAL : random(1, Math.min(SMALL_VALUES, span));
      return { role: loads.length > 0 ? "values" : "payload", contents };
    }
    flow ??= new DataFlow(kernel);
    return (
      loopUse(flow, integerLoads, types.length) ?? straightUse(flow, integerLoads, span, context.launch, knownBytes)
    );
  };
}

/** The use of a buffer that decides when a loop ends, if it does. */
function loopUse(flow: DataFlow, loads: readonly ValueId[], fieldCount: number): BufferUse | undefined {
  const { values } = flow.kernel;
  const reached = flow.reach(loads);
  const tests = flow.loopTests.filter(({ test }) => reached.has(test));
  if (tests.length === 0) return undefined;
  const loadsIn = (loop: Loop): ValueId[] => loads.filter((id) => holds(loop, values[id]!.block));
  const startsLoop = ({ header }: Loop): boolean =>
    flow.kernel.blocks[header]!.values.some((id) => values[id]!.op === "phi" && reached.has(id));

  for (const { test, loop } of tests) {
    const inside = loadsIn(loop).filter((id) => values[id]!.op === "load");
    const comparison = values[test]!;
    const sentinel = flow.constantOperand(comparison);
    const fromInside = flow.reach(inside);
    if (!fromInside.has(test)) continue;
    if (inside.some((id) => flow.reach([id]).has(values[id]!.operands[0]!))) {
      // A chase that ends at a sentinel, or else at an element that points to itself.
      const isSignTest = comparison.op === "icmp" && comparison.predicate.startsWith("s");
      const contents: BufferContents =
        sentinel === undefined ? { kind: "iota" } : { kind: "constant", value: isSignTest ? -1 : sentinel };
      return { role: "links", contents };
    }
    if (sentinel !== undefined) return { role: "values", contents: random(sentinel, sentinel + TYPICAL_RUN) };
  }
  if (loads.every((id) => values[id]!.op === "atomic")) return undefined;
  if (fieldCount > 1) return { role: "counts", contents: random(1, 2 * TYPICAL_RUN) };
  const isScalar = loads.every((id) => values[values[id]!.operands[0]!]!.op === "region");
  const givesBothEnds = tests.some(({ test }) => values[test]!.operands.every((operand) => reached.has(operand)));
  if (!isScalar && (givesBothEnds || flow.subtractsOwn(reached))) {
    return { role: "row offsets", contents: { kind: "iota", step: TYPICAL_RUN } };
  }
  // A loop that starts at the value and ends at a constant counts down.
  const isStart = tests.some(({ test, loop }) => startsLoop(loop) && flow.constantOperand(values[test]!) === undefined);
  if (isStart && !givesBothEnds && !isScalar) return { role: "row offsets", contents: { kind: "constant", value: 0 } };
  return { role: "counts", contents: { kind: "constant", value: TYPICAL_RUN } };
}

function straightUse(
  flow: DataFlow,
  loads: readonly ValueId[],
  span: number,
  launch: Launch,
  knownBytes: KnownBytes,
): BufferUse {
  const { values, sites, regions } = flow.kernel;
  if (loads.some((id) => values[id]!.op === "atomic"))
    return { role: "counters", contents: { kind: "constant", value: 0 } };
  const reached = [...flow.reach(loads)].map((id) => values[id]!);
  const targets = reached
    .flatMap((value) => (value.op === "access" ? sites[value.site]!.regions : []))
    .map((index) => regions[index]!);
  if (targets.length > 0) {
    // An index that is scaled by an argument picks a row, of which there are far fewer than work-items.
    const picksRow = reached.some((value) => value.op === "mul" && flow.constantOperand(value) === undefined);
    const lengths = targets.map((target) => {
      const bytes = knownBytes(target);
      if (bytes !== undefined && !picksRow) return Math.floor(bytes / target.element.bytes);
      return target.space === "local"
        ? volume(launch.local)
        : picksRow
          ? Math.min(...launch.global.slice(0, launch.dimensions))
          : volume(launch.global);
    });
    return { role: "indices", contents: random(0, Math.max(1, Math.min(span, ...lengths))) };
  }
  const compared = reached.filter(({ op }) => op === "icmp").map((value) => flow.constantOperand(value));
  if (compared.length > 0 && compared.every((constant) => constant === 0 || constant === 1)) {
    return { role: "flags", contents: random(0, 2) };
  }
  return {
    role: "values",
    contents: random(1, Math.min(span, Math.max(SMALL_VALUES, volume(launch.global)))),
  };
}

function random(low: number, high: number): BufferContents {
  return { kind: "random", low, high };
}

function holds({ header, latch }: Loop, block: number): boolean {
  return block >= header && block <= latch;
}

class DataFlow {
  readonly kernel: Kernel;
  /** The comparisons that decide whether a loop is left. */
  readonly loopTests: readonly { readonly test: ValueId; readonly loop: Loop }[];
  readonly #users: ValueId[][];

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    this.#users = kernel.values.map(() => []);
    kernel.values.forEach(({ operands }, id) => operands.forEach((operand) => this.#users[operand]!.push(id)));
    this.loopTests = kernel.blocks.flatMap(({ exit, loop: index }) => {
      const loop = kernel.loops[index ?? -1];
      if (!loop || exit.kind !== "branch" || (holds(loop, exit.ifTrue) && holds(loop, exit.ifFalse))) return [];
      return this.#comparisons(exit.condition).map((test) => ({ test, loop }));
    });
  }

  /** The values that carry these on, and those that finally use them. */
  reach(sources: readonly ValueId[]): Set<ValueId> {
    const reached = new Set(sources);
    const pending = [...sources];
    for (const id of pending) {
      for (const user of this.#users[id]!) {
        if (reached.has(user)) continue;
        reached.add(user);
        if (CARRIERS.has(this.kernel.values[user]!.op)) pending.push(user);
      }
    }
    return reached;
  }

  constantOperand({ operands }: Value): number | undefined {
    const constant = operands.map((id) => this.kernel.values[id]!).find((value) => value.op === "constant");
    return constant && Number(constant.value);
  }

  /** Whether one of these values is the difference of two others, as a row's length is. */
  subtractsOwn(reached: ReadonlySet<ValueId>): boolean {
    return [...reached].some((id) => {
      const { op, operands } = this.kernel.values[id]!;
      return op === "sub" && operands.every((operand) => reached.has(operand));
    });
  }

  #comparisons(condition: ValueId): ValueId[] {
    const found = new Set([condition]);
    for (const id of found) {
      const { op, type, operands } = this.kernel.values[id]!;
      if (type === "i1" && op !== "icmp" && op !== "fcmp") for (const operand of operands) found.add(operand);
    }
    return [...found].filter((id) => this.kernel.values[id]!.op === "icmp");
  }
}
