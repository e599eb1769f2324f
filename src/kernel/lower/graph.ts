import type { Exit } from "../program.js";

export function successors(exit: Exit): number[] {
  return exit.kind === "branch" ? [exit.ifTrue, exit.ifFalse] : exit.kind === "jump" ? [exit.to] : [];
}

export function retarget(exit: Exit, target: (block: number) => number): Exit {
  if (exit.kind === "branch") return { ...exit, ifTrue: target(exit.ifTrue), ifFalse: target(exit.ifFalse) };
  return exit.kind === "jump" ? { ...exit, to: target(exit.to) } : exit;
}

/** The nodes that `entry` reaches, each before its successors except around a cycle, and first successors first. */
export function reversePostorder<Node>(entry: Node, successorsOf: (node: Node) => readonly Node[]): Node[] {
  const seen = new Set([entry]);
  const finished: Node[] = [];
  const stack = [{ node: entry, pending: [...successorsOf(entry)] }];
  while (stack.length > 0) {
    const next = stack.at(-1)!.pending.pop();
    if (next === undefined) finished.push(stack.pop()!.node);
    else if (!seen.has(next)) {
      seen.add(next);
      stack.push({ node: next, pending: [...successorsOf(next)] });
    }
  }
  return finished.reverse();
}
