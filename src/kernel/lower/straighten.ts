import type { ValueId } from "../program.js";
import type { Builder } from "./builder.js";
import { reversePostorder, successors } from "./graph.js";

/** Joins each block to its only predecessor where that has no other successor, and skips blocks that do nothing. */
export function straighten(build: Builder): void {
  const { blocks } = build;
  const order = reversePostorder(0, (block) => successors(blocks[block]!.exit));
  const predecessors = new Map(order.map((block): [number, number[]] => [block, []]));
  for (const block of order) for (const to of successors(blocks[block]!.exit)) predecessors.get(to)!.push(block);
  const phisOf = (block: number): ValueId[] => blocks[block]!.values.filter((id) => build.incoming.has(id));
  const reroute = (to: number, from: number, now: number): void => {
    predecessors.set(
      to,
      predecessors.get(to)!.map((each) => (each === from ? now : each)),
    );
    for (const incoming of phisOf(to).map((phi) => build.incoming.get(phi)!)) {
      incoming.set(now, incoming.get(from)!);
      incoming.delete(from);
    }
  };
  const gone = new Set<number>();
  for (const block of order) {
    const own = blocks[block]!;
    while (
      !gone.has(block) &&
      own.exit.kind === "jump" &&
      predecessors.get(own.exit.to)!.length === 1 &&
      phisOf(own.exit.to).length === 0
    ) {
      const next = own.exit.to;
      for (const id of blocks[next]!.values) {
        build.values[id] = { ...build.values[id]!, block };
        own.values.push(id);
      }
      Object.assign(own, { exit: blocks[next]!.exit, predicates: blocks[next]!.predicates });
      blocks[next]!.values = [];
      gone.add(next);
      for (const to of successors(own.exit)) reroute(to, next, block);
    }
  }
  for (const block of order.filter((each) => !gone.has(each))) {
    const { values, exit } = blocks[block]!;
    const [from, ...others] = predecessors.get(block)!;
    if (values.length > 0 || exit.kind !== "jump" || from === undefined || others.length > 0) continue;
    const branch = blocks[from]!.exit;
    if (branch.kind !== "branch" || successors(branch).includes(exit.to)) continue;
    blocks[from]!.exit = branch.ifTrue === block ? { ...branch, ifTrue: exit.to } : { ...branch, ifFalse: exit.to };
    reroute(exit.to, block, from);
  }
}
