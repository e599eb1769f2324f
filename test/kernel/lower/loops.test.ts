import fc from "fast-check";
import { expect, test } from "vitest";
import { IrModule } from "../../../src/kernel/ir/module.js";
import { entryPoints, lowerKernel } from "../../../src/kernel/lower/lower-kernel.js";
import { expectWellFormed } from "../support.js";

/** A kernel with the given successors for each block, and a phi in every block but the first. */
function kernelOf(graph: number[][]) {
  const blocks = graph.map((targets, block) => {
    const incoming = graph.flatMap((others, from) =>
      others.filter((to) => to === block).map(() => `[ %n${from}, %b${from} ]`),
    );
    const [first, ...cases] = targets;
    const exit = `switch i32 %n${block}, label %b${first} [ ${cases.map((to, at) => `i32 ${at}, label %b${to}`).join(" ")} ]`;
    return `b${block}:
      %p${block} = ${incoming.length > 0 ? `phi i32 ${incoming.join(", ")}` : "load i32, ptr addrspace(1) %out"}
      %n${block} = add i32 %p${block}, 1
      store i32 %n${block}, ptr addrspace(1) %out
      ${first === undefined ? "ret void" : exit}`;
  });
  const module = new IrModule(`define spir_kernel void @k(ptr addrspace(1) %out) {\n${blocks.join("\n")}\n}\n`);
  return lowerKernel(module, entryPoints(module, "opencl", [])[0], { language: "opencl" });
}

/** By Hecht and Ullman's T1 and T2: drop self-loops, and merge a block into its only predecessor. */
function isReducible(graph: number[][]) {
  const reached = new Set([0]);
  for (const block of reached) for (const to of graph[block]) reached.add(to);
  const next = new Map([...reached].map((block) => [block, new Set(graph[block])]));
  const predecessors = (block: number) =>
    [...next.keys()].filter((from) => from !== block && next.get(from).has(block));
  for (;;) {
    const block = [...next.keys()].find((each) => each !== 0 && predecessors(each).length === 1);
    if (block === undefined) return next.size === 1;
    for (const to of next.get(block)) next.get(predecessors(block)[0]).add(to);
    next.delete(block);
  }
}

const graphs = fc
  .integer({ min: 2, max: 9 })
  .chain((size) =>
    fc.array(fc.array(fc.integer({ min: 1, max: size - 1 }), { maxLength: 3 }), { minLength: size, maxLength: size }),
  );

test("any reducible flow graph is laid out as promised, and any other is refused", () => {
  const seen = { nested: 0, refused: 0 };
  const property = fc.property(graphs, (graph) => {
    const kernel = kernelOf(graph);
    expect("errors" in kernel).toBe(!isReducible(graph));
    if ("errors" in kernel) {
      seen.refused++;
      expect(kernel.errors[0].message).toContain("a jump into the middle of a loop");
    } else {
      seen.nested += Number(kernel.loops.some(({ parent }) => parent !== undefined));
      expectWellFormed(kernel);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 600 });
  expect(Math.min(seen.nested, seen.refused)).toBeGreaterThan(20);
});
