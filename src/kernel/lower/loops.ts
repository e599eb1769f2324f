import { Unsupported } from "../ir/syntax.js";
import type { Loop } from "../program.js";
import type { Builder } from "./builder.js";
import { retarget, reversePostorder, successors } from "./graph.js";

/** The order of a draft's blocks, and its loops, both in the draft's block numbers. */
export interface Layout {
  readonly order: readonly number[];
  readonly loops: readonly Loop[];
  readonly innermostLoop: ReadonlyMap<number, number>;
}

interface NaturalLoop {
  readonly header: number;
  readonly blocks: Set<number>;
  latches: number[];
}

/** Gives each loop one latch of its own, and orders the reachable blocks as `Kernel.blocks` promises. */
export function layOut(build: Builder): Layout {
  const next = (block: number): number[] => successors(build.blocks[block]!.exit);
  const natural = naturalLoops(build);
  const innermost = new Map<number, NaturalLoop>();
  const parents = new Map<NaturalLoop, NaturalLoop | undefined>();
  for (const loop of natural) {
    parents.set(loop, innermost.get(loop.header));
    for (const block of loop.blocks) innermost.set(block, loop);
  }
  for (const loop of natural) {
    if (loop.latches.length === 1 && innermost.get(loop.latches[0]!) === loop) continue;
    const latch = mergeLatches(build, loop);
    innermost.set(latch, loop);
    for (let outer: NaturalLoop | undefined = loop; outer; outer = parents.get(outer)) outer.blocks.add(latch);
  }

  const order: number[] = [];
  const loops: Loop[] = [];
  const innermostLoop = new Map<number, number>();
  // Within a loop, an inner loop stands as one node, its header. That leaves no cycle.
  const place = (loop: NaturalLoop | undefined, index: number | undefined): void => {
    const inside = (block: number): boolean => !loop || (loop.blocks.has(block) && block !== loop.header);
    const nodeSuccessors = (node: number): number[] => {
      const inner = innermost.get(node);
      const targets =
        inner === loop ? next(node) : [...inner!.blocks].flatMap(next).filter((to) => !inner!.blocks.has(to));
      return targets.filter(inside);
    };
    for (const node of reversePostorder(loop?.header ?? 0, nodeSuccessors)) {
      const inner = innermost.get(node);
      if (inner === loop) {
        order.push(node);
        if (index !== undefined) innermostLoop.set(node, index);
        continue;
      }
      const entry = { header: node, latch: inner!.latches[0]!, line: loopLine(build, inner!) };
      place(inner, loops.push(index === undefined ? entry : { ...entry, parent: index }) - 1);
    }
  };
  place(undefined, undefined);
  return { order, loops, innermostLoop };
}

/** Outer loops first. */
function naturalLoops(build: Builder): NaturalLoop[] {
  const order = reversePostorder(0, (block) => successors(build.blocks[block]!.exit));
  const position = new Map(order.map((block, index) => [block, index]));
  const predecessors = new Map(order.map((block): [number, number[]] => [block, []]));
  for (const block of order) for (const to of successors(build.blocks[block]!.exit)) predecessors.get(to)!.push(block);

  return order.flatMap((header) => {
    const latches = predecessors.get(header)!.filter((from) => position.get(from)! >= position.get(header)!);
    if (latches.length === 0) return [];
    const blocks = new Set([header, ...latches]);
    for (const block of blocks) if (block !== header) for (const from of predecessors.get(block)!) blocks.add(from);
    const loop = { header, blocks, latches };
    if (!blocks.has(0)) return [loop];
    build.line = loopLine(build, loop);
    throw new Unsupported("a jump into the middle of a loop. Give the loop one entry");
  });
}

function mergeLatches(build: Builder, loop: NaturalLoop): number {
  const latch = (build.block = build.newBlock());
  build.jump(loop.header);
  for (const from of loop.latches) {
    build.blocks[from]!.exit = retarget(build.blocks[from]!.exit, (to) => (to === loop.header ? latch : to));
  }
  for (const phi of build.blocks[loop.header]!.values) {
    const incoming = build.incoming.get(phi);
    if (!incoming) break;
    const arriving = loop.latches.map((from): [number, number] => [from, incoming.get(from)!]);
    const agree = arriving.every(([, value]) => value === arriving[0]![1]);
    build.line = build.values[phi]!.line;
    for (const from of loop.latches) incoming.delete(from);
    incoming.set(latch, agree ? arriving[0]![1] : build.phi(build.typeOf(phi), arriving));
  }
  loop.latches = [latch];
  return latch;
}

function loopLine(build: Builder, { header }: NaturalLoop): number {
  const { loopLine: declared, values } = build.blocks[header]!;
  return declared ?? build.values[values[0] ?? -1]?.line ?? build.line;
}
