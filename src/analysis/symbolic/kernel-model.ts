import { successors } from "../../kernel/lower/graph.js";
import type { Kernel, Site, ValueId } from "../../kernel/program.js";
import { LimitError } from "../../support/errors.js";
import { groupCounts, type Workload } from "../../workload/workload.js";
import { all, any, lessThan, minimum, not, rewrite, select, substituteOne, unknown } from "./algebra.js";
import { type ControlFlow, controlFlow } from "./control-flow.js";
import {
  add,
  Certainty,
  constant,
  type Expression,
  hasSlot,
  isConstant,
  makeAtom,
  ONE,
  slotsIn,
  UNBOUNDED,
  variable,
  ZERO,
} from "./expression.js";
import { counter, endingAt, type LoopEnd, solveExits, solveRecurrence } from "./induction.js";
import { type Context, instructionExpression, unforeseeable } from "./instructions.js";
import type { Setting } from "./integers.js";
import { offsetOf, regionsOf } from "./pointers.js";
import { holdsThroughout, type Premise, showsNonNegative } from "./ranges.js";
import { counterSlot, DIMENSIONS, groupSlot, ID_SLOTS, localSlot, MAX_LOOP_DEPTH } from "./slots.js";

/** A launch as expressions in the work-item's ids and the counters of its loops. */
export interface KernelModel {
  readonly workload: Workload;
  readonly flow: ControlFlow;
  /** The kernel's sites, each with the regions that it can reach in this launch. */
  readonly sites: readonly Site[];
  /** Per site: the byte offset in its region. */
  readonly addresses: readonly Expression[];
  /** Per block: whether it runs. */
  readonly conditions: readonly Expression[];

  readonly loops: readonly LoopModel[];
  /** Integer divisions whose divisor comes to zero. */
  readonly zeroDivisions: readonly ValueId[];
}

export interface LoopModel extends LoopEnd {
  /** False when data can end the loop, so that its iterations are measured or assumed. */
  readonly counted: boolean;
  /** Whether it ends whatever the data. */
  readonly bounded: boolean;
}

/** For a loop that only its data ends, when no sample says better. */
export const ASSUMED_TRIPS = 16;

/** A larger expression is given up as unknown, which bounds the cost of every later step. */
const MAX_SIZE = 400;
const DIVISIONS = new Set(["sdiv", "udiv", "srem", "urem"]);

export function modelKernel(workload: Workload, warpWidth: number, measuredTrips?: readonly number[]): KernelModel {
  const solved = new Map<ValueId, Expression>();
  const refuted = new Set<string>();
  // An inner loop is solved before the one around it, so one that depends on it needs a further pass. So does a value
  // that turns out to leave its type's range.
  for (;;) {
    const builder = new ModelBuilder(workload, warpWidth, measuredTrips, solved, refuted);
    const model = builder.build();
    if (builder.addSolvedPhis()) continue;
    if (!builder.addRefutedPremises(model)) return model;
    solved.clear();
  }
}

/** The values that an address, a branch or a divisor is computed from. */
function neededValues({ values, blocks, sites }: Kernel): Set<ValueId> {
  const needed = new Set([
    ...sites.map(({ value }) => values[value]!.operands[0]!),
    ...blocks.flatMap(({ exit }) => (exit.kind === "branch" ? [exit.condition] : [])),
    ...values.filter(({ op }) => DIVISIONS.has(op)).map(({ operands }) => operands[1]!),
  ]);
  for (const id of needed) for (const operand of values[id]!.operands) needed.add(operand);
  return needed;
}

const ADDRESS_ARITHMETIC = /^(?:add|sub|mul|shl|phi|select|trunc|[sz]ext|access|load|store|atomic)$/;

/** Of the needed values, those that go into something other than the sums and products that make an address. */
function examinedValues({ values }: Kernel, needed: ReadonlySet<ValueId>): Set<ValueId> {
  const examined = new Set(
    [...needed].filter((id) => !ADDRESS_ARITHMETIC.test(values[id]!.op)).flatMap((id) => values[id]!.operands),
  );
  for (const id of examined)
    if (!("site" in values[id]!)) for (const operand of values[id]!.operands) examined.add(operand);
  return examined;
}

const shapes = new WeakMap<Kernel, { flow: ControlFlow; needed: Set<ValueId>; examined: Set<ValueId> }>();

class ModelBuilder {
  readonly #workload: Workload;
  readonly #kernel: Kernel;
  readonly #warpWidth: number;
  readonly #measuredTrips: readonly number[] | undefined;
  readonly #flow: ControlFlow;
  readonly #needed: Set<ValueId>;
  readonly #examined: Set<ValueId>;
  readonly #ids: Expression[];
  readonly #values: Expression[] = [];
  /** Per block: whether it runs, given that its anchor does. */
  readonly #guards: Expression[] = [];
  readonly #loops: LoopModel[] = [];
  /** Closed forms from earlier passes. */
  readonly #solved: Map<ValueId, Expression>;
  /** Per block. */
  readonly #premises: Premise[][] = [];
  readonly #refuted: Set<string>;
  #hasDependentLoops = false;

  constructor(
    workload: Workload,
    warpWidth: number,
    measuredTrips: readonly number[] | undefined,
    solved: Map<ValueId, Expression>,
    refuted: Set<string>,
  ) {
    const { kernel, launch } = workload;
    [this.#solved, this.#refuted] = [solved, refuted];
    if (!shapes.has(kernel)) {
      const needed = neededValues(kernel);
      shapes.set(kernel, { flow: controlFlow(kernel), needed, examined: examinedValues(kernel, needed) });
    }
    ({ flow: this.#flow, needed: this.#needed, examined: this.#examined } = shapes.get(kernel)!);
    [this.#workload, this.#kernel, this.#warpWidth, this.#measuredTrips] = [workload, kernel, warpWidth, measuredTrips];
    this.#ids = [...launch.local, ...groupCounts(launch)].map((count, slot) => variable(slot, Math.max(1, count)));
    if (this.#flow.nests.some((nest) => nest.length > MAX_LOOP_DEPTH)) {
      throw new LimitError(`${workload.source.path}: loops nest more than ${MAX_LOOP_DEPTH} deep. Merge some of them.`);
    }
  }

  build(): KernelModel {
    const { blocks, loops, sites, values } = this.#kernel;
    blocks.forEach((_, block) => {
      this.#visit(block);
      for (const loop of this.#flow.nests[block]!.toReversed()) if (loops[loop]!.latch === block) this.#close(loop);
    });
    const operand = (id: ValueId, index: number): Expression =>
      this.#valueIn(values[id]!.operands[index]!, values[id]!.block);
    const isZero = (a: Expression): boolean => isConstant(a) && a.constant === 0;
    return {
      workload: this.#workload,
      flow: this.#flow,
      sites: sites.map((site) => ({ ...site, regions: regionsOf(site, operand(site.value, 0)) })),
      addresses: sites.map(({ value }) => offsetOf(operand(value, 0))),
      conditions: this.#conditions(),

      loops: this.#loops,
      zeroDivisions: values.flatMap(({ op }, id) => (DIVISIONS.has(op) && isZero(operand(id, 1)) ? [id] : [])),
    };
  }

  /** Keeps the closed forms of this pass, and says whether another could gain from them. */
  addSolvedPhis(): boolean {
    const before = this.#solved.size;
    for (const { header } of this.#kernel.loops) {
      for (const phi of this.#phis(header)) {
        if (this.#values[phi]!.certainty === Certainty.known) this.#solved.set(phi, this.#values[phi]!);
      }
    }
    return this.#hasDependentLoops && this.#solved.size > before;
  }

  /** Notes the premises that fail in some iteration, and says whether there are any. */
  addRefutedPremises({ conditions }: KernelModel): boolean {
    const before = this.#refuted.size;
    this.#premises.forEach((premises, block) => {
      if (conditions[block]!.high === 0) return;
      const lasts = this.#flow.nests[block]!.map((loop) => this.#loops[loop]!.last);
      for (const premise of premises) if (!holdsThroughout(premise, lasts)) this.#refuted.add(premise.key);
    });
    return this.#refuted.size > before;
  }

  #setting(id: ValueId, block: number): Setting {
    let asked = 0;
    return {
      salt: id,
      isIndex: !this.#examined.has(id),
      isGuarded: (a) => showsNonNegative(this.#entered(block), a),
      surely: (value, test) => {
        const key = `${id} ${asked++}`;
        if (value.certainty === Certainty.data || test(value)) return true;
        if ((value.slots & ~ID_SLOTS) === 0 || this.#refuted.has(key)) return false;
        this.#premises[block]!.push({ key, value, test });
        return true;
      },
    };
  }

  /** What holds where the block runs, but for the ends of the loops around it. */
  #entered(block: number): Expression {
    const guards: Expression[] = [];
    for (let step = block; step > 0; step = this.#flow.anchors[step]!) guards.push(this.#guards[step]!);
    return all(guards);
  }

  #phis(header: number): ValueId[] {
    return this.#kernel.blocks[header]!.values.filter(
      (id) => this.#needed.has(id) && this.#kernel.values[id]!.op === "phi",
    );
  }

  #conditions(): Expression[] {
    const { global, local } = this.#workload.launch;
    const inLaunch = DIMENSIONS.map((d) =>
      lessThan(add(this.#ids[localSlot(d)]!, this.#ids[groupSlot(d)]!, local[d]), constant(global[d])),
    );
    const reached: Expression[] = [];
    return this.#guards.map((guard, block) => {
      reached.push(all(block === 0 ? inLaunch : [reached[this.#flow.anchors[block]!]!, guard]));
      return all([reached[block]!, ...this.#flow.nests[block]!.map((loop) => this.#loops[loop]!.runs)]);
    });
  }

  #context(block: number): Context {
    const counters = this.#flow.nests[block]!.map((_, depth) => counter(counterSlot(depth)));
    return { workload: this.#workload, warpWidth: this.#warpWidth, variables: [...this.#ids, ...counters] };
  }

  #visit(block: number): void {
    const { values, predecessors, loop } = this.#kernel.blocks[block]!;
    const context = this.#context(block);
    const isHeader = loop !== undefined && this.#kernel.loops[loop]!.header === block;
    let arrivals: Expression[] | undefined;
    const arrivalConditions = (): Expression[] => (arrivals ??= predecessors.map((from) => this.#arrival(from, block)));
    this.#guards[block] = this.#flow.follows[block] ? ONE : limited(any(arrivalConditions()), block);
    this.#premises[block] = [];

    for (const id of values) {
      if (!this.#needed.has(id)) continue;
      const { op, operands, type } = this.#kernel.values[id]!;
      if (op === "phi" && isHeader) {
        const slots = 1 << counterSlot(this.#flow.nests[block]!.length - 1);
        const bounds = type === "i1" ? { low: 0, high: 1 } : { low: -UNBOUNDED, high: UNBOUNDED };
        this.#values[id] = this.#solved.get(id) ?? makeAtom({ kind: "carried", phi: id }, [], bounds, { slots });
        continue;
      }
      const inputs = operands.map((operand) => this.#valueIn(operand, block));
      const result =
        op === "phi"
          ? merged(arrivalConditions(), inputs, type === "i1")
          : instructionExpression(id, inputs, context, this.#setting(id, block));
      this.#values[id] = limited(result, id);
    }
  }

  /** Whether a work-item that reaches the block's anchor enters the block from `from`. */
  #arrival(from: number, block: number): Expression {
    if (from >= block) return ZERO;
    const parts = [this.#leaving(this.#edge(from, block), from, block)];
    for (let step = from; step > this.#flow.anchors[block]!; step = this.#flow.anchors[step]!) {
      parts.push(this.#leaving(this.#guards[step]!, step, block));
    }
    return all(parts);
  }

  #edge(from: number, to: number): Expression {
    const { exit } = this.#kernel.blocks[from]!;
    if (exit.kind !== "branch" || exit.ifTrue === exit.ifFalse) return ONE;
    const condition = this.#valueIn(exit.condition, from);
    return exit.ifTrue === to ? condition : not(condition);
  }

  #valueIn(id: ValueId, block: number): Expression {
    return this.#leaving(this.#values[id]!, this.#kernel.values[id]!.block, block);
  }

  /** An expression of block `from` as block `to` sees it: each loop between them is at its last iteration. */
  #leaving(expression: Expression, from: number, to: number): Expression {
    const [inner, outer] = [this.#flow.nests[from]!, this.#flow.nests[to]!];
    for (let depth = inner.length - 1; depth >= 0 && inner[depth] !== outer[depth]; depth--) {
      const slot = counterSlot(depth);
      if (!hasSlot(expression.slots, slot)) continue;
      const { last, counted } = this.#loops[inner[depth]!]!;
      const guess = (): Expression => unknown(from, [last, ...this.#ids], { low: 0, high: last.high }, Certainty.data);
      expression = limited(substituteOne(expression, slot, counted ? last : guess()), from);
    }
    return expression;
  }

  /** Solves the loop's recurrences, puts their closed forms into all that it holds, and finds its end. */
  #close(loop: number): void {
    const { header, latch } = this.#kernel.loops[loop]!;
    const slot = counterSlot(this.#flow.nests[header]!.length - 1);
    const forms = this.#closedForms(header, latch, slot);
    const resolved = (a: Expression): Expression => withForms(a, slot, forms);
    const exits: Expression[] = [];
    let hasOtherExits = false;
    for (let block = header; block <= latch; block++) {
      const held = this.#kernel.blocks[block]!;
      for (const id of held.values) if (this.#values[id]) this.#values[id] = limited(resolved(this.#values[id]), id);
      this.#guards[block] = resolved(this.#guards[block]!);
      this.#premises[block] = this.#premises[block]!.map((premise) => ({ ...premise, value: resolved(premise.value) }));
      if (held.loop !== loop && this.#kernel.loops[held.loop!]!.header === block) {
        const inner = this.#loops[held.loop!]!;
        this.#loops[held.loop!] = { ...inner, last: resolved(inner.last), runs: resolved(inner.runs) };
      }
      for (const to of successors(held.exit).filter((successor) => successor > latch)) {
        if (held.loop === loop && this.#flow.dominates(block, latch)) exits.push(this.#edge(block, to));
        else hasOtherExits = true;
      }
    }
    this.#hasDependentLoops ||= exits.some(({ slots }) => (slots & ~ID_SLOTS & ~(1 << slot)) !== 0);
    this.#loops[loop] = this.#end(loop, slot, exits, this.#entered(header), hasOtherExits);
  }

  #end(loop: number, slot: number, exits: Expression[], entered: Expression, hasOtherExits: boolean): LoopModel {
    const end = solveExits(exits, entered, slot);
    if (end?.isExact && !hasOtherExits) return { ...end, counted: true, bounded: true };
    const measured = this.#measuredTrips?.[loop];
    if (end && measured === undefined) return { ...end, counted: false, bounded: true };
    const guess = endingAt(constant(Math.max(0, Math.round(measured ?? ASSUMED_TRIPS) - 1)), slot);
    return {
      last: minimum(guess.last, end?.last ?? guess.last),
      runs: all([guess.runs, end?.runs ?? ONE]),
      counted: false,
      bounded: end !== undefined,
    };
  }

  #closedForms(header: number, latch: number, slot: number): Map<ValueId, Expression> {
    const { predecessors } = this.#kernel.blocks[header]!;
    const entries = predecessors.map((from) => this.#arrival(from, header));
    const recurrences = this.#phis(header)
      .filter((phi) => !this.#solved.has(phi))
      .map((phi) => {
        const { operands, type } = this.#kernel.values[phi]!;
        const inputs = operands.map((operand, index) =>
          this.#valueIn(operand, predecessors[index] === latch ? latch : header),
        );
        const entering = (_: Expression, index: number): boolean => predecessors[index] !== latch;
        const first = merged(entries.filter(entering), inputs.filter(entering), type === "i1");
        return { phi, type, first, next: inputs[predecessors.indexOf(latch)]! };
      });

    const forms = new Map<ValueId, Expression>();
    for (let solved = -1; solved < forms.size;) {
      solved = forms.size;
      for (const { phi, first, next } of recurrences) {
        if (forms.has(phi)) continue;
        const form = solveRecurrence(this.#values[phi]!, first, withForms(next, slot, forms), slot);
        if (form) forms.set(phi, form);
      }
    }
    for (const { phi, type, first } of recurrences) {
      if (!forms.has(phi))
        forms.set(phi, add(unforeseeable(phi, this.#context(header)), first, type === "i64" ? 1 : 0));
    }
    return forms;
  }
}

function withForms(a: Expression, slot: number, forms: ReadonlyMap<ValueId, Expression>): Expression {
  return rewrite(a, 1 << slot, (atom) => (atom.kind === "carried" ? forms.get(atom.phi) : undefined));
}

/** The value of a phi: that of the first arrival that holds. */
function merged(arrivals: readonly Expression[], inputs: readonly Expression[], isCondition: boolean): Expression {
  if (inputs.length === 1) return inputs[0]!;
  if (isCondition) return any(inputs.map((input, index) => all([arrivals[index]!, input])));
  return inputs.reduceRight((others, input, index) => select(arrivals[index]!, input, others));
}

function limited(a: Expression, salt: number): Expression {
  if (a.size <= MAX_SIZE) return a;
  const variables = slotsIn(a.slots).map((slot) => variable(slot, 2));
  return unknown(salt, variables, a, Certainty.data);
}
