import type { Kernel, Loop, ValueId } from "./program.js";
import { holds } from "./uniformity.js";

/** A phi that grows by `sign * step` with each iteration. */
export interface Induction {
  readonly phi: ValueId;
  readonly step: ValueId;
  readonly sign: 1 | -1;
}

/** A loop whose one way out compares `counter`, which moves with `induction`, against a fixed `bound`. */
export interface CountedLoop {
  readonly induction: Induction;
  readonly counter: ValueId;
  readonly bound: ValueId;
  readonly unsigned: boolean;
}

/** The value that a phi of the loop's header takes from the latch. */
export function carriedValue({ values, blocks }: Kernel, loop: Loop, phi: ValueId): ValueId {
  return values[phi]!.operands[blocks[loop.header]!.predecessors.indexOf(loop.latch)]!;
}

export function headerPhis({ values, blocks }: Kernel, loop: Loop): ValueId[] {
  return blocks[loop.header]!.values.filter((id) => values[id]!.op === "phi");
}

/** What each iteration adds to a phi and takes from it, if a chain of sums leads to its next value. Wide casts pass. */
export function increments(kernel: Kernel, loop: Loop, phi: ValueId): Omit<Induction, "phi">[] | undefined {
  const chain = (id: ValueId): Omit<Induction, "phi">[] | undefined => {
    if (id === phi) return [];
    const { op, type, operands } = kernel.values[id]!;
    if (/^(?:bitcast|[sz]ext|trunc)$/.test(op)) return /^i(?:32|64)$/.test(type) ? chain(operands[0]!) : undefined;
    if (op !== "add" && op !== "sub") return undefined;
    const [left, right] = operands as [ValueId, ValueId];
    const viaLeft = chain(left)?.concat({ step: right, sign: op === "add" ? 1 : -1 });
    return viaLeft ?? (op === "add" ? chain(right)?.concat({ step: left, sign: 1 }) : undefined);
  };
  return chain(carriedValue(kernel, loop, phi));
}

/** The phis to which one instruction adds a fixed step. */
export function inductions(kernel: Kernel, loop: Loop): Induction[] {
  const { values } = kernel;
  return headerPhis(kernel, loop).flatMap((phi): Induction[] => {
    const isDirect = values[carriedValue(kernel, loop, phi)]!.operands.includes(phi);
    const [only, another] = (isDirect && increments(kernel, loop, phi)) || [];
    return only && !another && !holds(loop, values[only.step]!.block) ? [{ phi, ...only }] : [];
  });
}

export function countedLoop(kernel: Kernel, loop: Loop): CountedLoop | undefined {
  const { values, blocks } = kernel;
  const leaves = (block: number): boolean => {
    const { exit } = blocks[block]!;
    return exit.kind === "branch" && !(holds(loop, exit.ifTrue) && holds(loop, exit.ifFalse));
  };
  const exiting = [...blocks.keys()].filter((block) => holds(loop, block) && leaves(block));
  if (exiting.length !== 1 || (exiting[0] !== loop.header && exiting[0] !== loop.latch)) return undefined;
  const { exit } = blocks[exiting[0]]!;
  const test = exit.kind === "branch" ? values[exit.condition]! : undefined;
  if (test?.op !== "icmp") return undefined;

  const fixed = (id: ValueId): boolean => !holds(loop, values[id]!.block);
  const candidates = inductions(kernel, loop);
  const movesWith = (id: ValueId): Induction | undefined => {
    const { op, operands } = values[id]!;
    if (op === "sext" || op === "zext" || op === "trunc") return movesWith(operands[0]!);
    if ((op === "add" || op === "sub") && fixed(operands[1]!)) return movesWith(operands[0]!);
    if (op === "add" && fixed(operands[0]!)) return movesWith(operands[1]!);
    return candidates.find(({ phi }) => phi === id);
  };
  const [left, right] = test.operands as [ValueId, ValueId];
  const [counter, bound] = fixed(right) ? [left, right] : [right, left];
  const induction = fixed(bound) ? movesWith(counter) : undefined;
  return induction && { induction, counter, bound, unsigned: test.predicate.startsWith("u") };
}
