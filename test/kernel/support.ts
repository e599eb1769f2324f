import { expect } from "vitest";
import { successors } from "../../src/kernel/lower/graph.js";
import type { Kernel } from "../../src/kernel/program.js";
import { Tracer } from "../../src/trace/tracer.js";
import { bindWorkload } from "../../src/workload/load-workload.js";
import { groupCount } from "../../src/workload/workload.js";

export function source(text: string, path = "k.cl", rest = {}) {
  return { path, text, defines: [], includeFolders: [], ...rest };
}

/** Runs a kernel in the tracer and gives the first `count` doubles of its buffer `out`. */
export function outputOf(kernel: Kernel, count: number, spec = {}, warpWidth = 32) {
  const workload = bindWorkload(kernel, source(""), { global: 1, local: 1, ...spec });
  const tracer = new Tracer(workload, { mode: "full", warpWidth, bufferBytes: new Map([["out", count * 8]]) });
  for (let group = 0; group < groupCount(workload.launch); group++) tracer.runGroup(group);
  return [...new Float64Array(tracer.contents("out").slice(0, count * 8).buffer)];
}

/** Each access as "read a 4". */
export function accesses({ sites, regions }: Kernel) {
  return sites.map(
    (site) => `${site.op} ${site.regions.map((region) => regions[region].name).join("|")} ${site.bytes}`,
  );
}

/** Checks what program.ts promises of every kernel. */
export function expectWellFormed({ blocks, loops, values, sites }: Kernel) {
  const edges = blocks.flatMap(({ exit }, from) => successors(exit).map((to) => ({ from, to })));
  const backEdges = edges.filter(({ from, to }) => to <= from).map(({ from, to }) => `${from}>${to}`);
  expect(backEdges.sort()).toEqual(loops.map(({ latch, header }) => `${latch}>${header}`).sort());

  const dominators: Set<number>[] = [];
  blocks.forEach((block, index) => {
    expect(block.predecessors).toEqual(edges.filter(({ to }) => to === index).map(({ from }) => from));
    const [first, ...others] = block.predecessors.filter((from) => from < index).map((from) => dominators[from]);
    expect(first === undefined).toBe(index === 0);
    dominators.push(new Set([index, ...[...(first ?? [])].filter((each) => others.every((set) => set.has(each)))]));
    const innermost = loops.findLastIndex(({ header, latch }) => header <= index && index <= latch);
    expect(block.loop ?? -1).toBe(innermost);
  });
  loops.forEach(({ header, latch, parent }, index) => {
    const inside = (block: number) => header <= block && block <= latch;
    expect(edges.filter(({ from, to }) => !inside(from) && inside(to) && to !== header)).toEqual([]);
    expect(blocks[latch].loop).toBe(index);
    expect(parent ?? -1).toBe(loops.findLastIndex((outer) => outer.header < header && latch < outer.latch));
  });

  expect(blocks.flatMap((block) => block.values)).toEqual([...values.keys()]);
  let openSite: number | undefined;
  const faults = values.filter((value, id) => {
    const { predecessors, values: neighbours } = blocks[value.block];
    const reaches = (operand: number, block: number) => dominators[block].has(values[operand].block);
    if (value.op === "access") openSite = sites[value.site].value === id ? value.site : undefined;
    if (value.line < 1 || !neighbours.includes(id) || ("site" in value && value.site !== openSite)) return true;
    if (["constant", "argument", "region", "launch"].includes(value.op)) return value.block !== 0;
    if (value.op !== "phi") return !value.operands.every((operand) => operand < id && reaches(operand, value.block));
    const fits = (from: number, at: number) =>
      reaches(value.operands[at], from) && values[value.operands[at]].type === value.type;
    return !predecessors.every(fits) || (id !== neighbours[0] && values[id - 1].op !== "phi");
  });
  expect(faults).toEqual([]);
}
