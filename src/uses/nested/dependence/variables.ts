import type { Kernel, Value, ValueId } from "../../../kernel/program.js";
import { scalarBytes } from "../../../kernel/scalars.js";
import { holds } from "../../../kernel/uniformity.js";
import { DECLARATION, RESTRICT_DECLARATION } from "../openmp/program.js";

export interface Variable {
  /** Absent for one that the compiler made. */
  readonly name?: string;
  readonly restrict: boolean;
}

/** An unoptimised function in SSA form. Each assignment to a scalar variable stays, as a copy that bears its name. */
export interface WrittenCode extends Kernel {
  /** By assignment or phi. */
  readonly variables: ReadonlyMap<ValueId, Variable>;
  /** By region, the block that declares it. */
  readonly declaredIn: ReadonlyMap<number, number>;
}

export function isCopy({ values }: Kernel, id: ValueId): boolean {
  const { op, operands, type } = values[id]!;
  return op === "bitcast" && values[operands[0]!]!.type === type;
}

export function withoutCopies(code: Kernel, id: ValueId): ValueId {
  return isCopy(code, id) ? withoutCopies(code, code.values[id]!.operands[0]!) : id;
}

/** Takes the scalar variables out of memory, as a compiler's first pass does, and changes nothing else. */
export function promoteVariables(kernel: Kernel): WrittenCode {
  const values = [...kernel.values];
  const scalars = scalarRegions(kernel);
  const variables = new Map<ValueId, Variable>();
  const declaredIn = new Map<number, number>();
  const declared = new Map<number, Variable>();
  for (const value of values.filter(isDeclaration)) {
    const region = regionAt(kernel, value.operands[0]!);
    if (region === undefined) continue;
    const restrict = value.op === "call" && value.name === RESTRICT_DECLARATION;
    declaredIn.set(region, value.block);
    declared.set(region, { name: sourceName(kernel.regions[region]!.name), restrict });
  }
  const define = (region: number, value: Value, id = values.length): ValueId => {
    values[id] = value;
    variables.set(id, declared.get(region) ?? { restrict: false });
    return id;
  };
  const unset = (region: number): ValueId =>
    values.push({ op: "constant", value: 0, type: scalars.get(region)!, operands: [], block: 0, line: 0 }) - 1;
  const scalarAt = ({ operands }: Value): number | undefined => {
    const region = operands[0] === undefined ? undefined : regionAt(kernel, operands[0]);
    return region !== undefined && scalars.has(region) ? region : undefined;
  };

  const atEnd: Map<number, ValueId>[] = [];
  const phis: { region: number; id: ValueId }[] = [];
  const blocks = kernel.blocks.map((block, index) => {
    const loop = kernel.loops.find(({ header }) => header === index);
    const arriving = block.predecessors.filter((from) => from < index).map((from) => atEnd[from]!);
    const changing = new Set(
      loop && kernel.values.filter((value) => value.op === "store" && holds(loop, value.block)).map(scalarAt),
    );
    const current = new Map(arriving[0]);
    const kept: ValueId[] = [];
    for (const region of new Set(arriving.flatMap((definitions) => [...definitions.keys()]))) {
      if (!changing.has(region) && arriving.every((other) => other.get(region) === current.get(region))) continue;
      const line = loop?.line ?? kernel.values[block.values[0] ?? 0]!.line;
      const id = define(region, { op: "phi", type: scalars.get(region)!, operands: [], block: index, line });
      current.set(region, id);
      phis.push({ region, id });
      kept.push(id);
    }
    for (const id of block.values) {
      const value = kernel.values[id]!;
      const region = scalarAt(value);
      const copy = { op: "bitcast", type: scalars.get(region ?? -1)!, block: index, line: value.line } as const;
      if (region === undefined) {
        if (!isDeclaration(value)) kept.push(id);
      } else if (value.op === "store") {
        current.set(region, define(region, { ...copy, operands: [value.operands[1]!] }, id));
        kept.push(id);
      } else if (value.op === "load") {
        values[id] = { ...copy, operands: [current.get(region) ?? unset(region)] };
        kept.push(id);
      } else if (isDeclaration(value) && !current.has(region)) current.set(region, unset(region));
    }
    atEnd.push(current);
    return { ...block, values: kept };
  });
  for (const { region, id } of phis) {
    const operands = blocks[values[id]!.block]!.predecessors.map((from) => atEnd[from]!.get(region) ?? unset(region));
    values[id] = { ...values[id]!, operands };
  }
  return { ...kernel, values, blocks, variables, declaredIn };
}

/** Inlining numbers the copies of a variable. */
export function sourceName(regionName: string): string {
  return regionName.replace(/#\d+$/, "");
}

function isDeclaration(value: Value): boolean {
  return value.op === "call" && value.name.startsWith(DECLARATION);
}

function regionAt({ values }: Kernel, address: ValueId): number | undefined {
  const value = values[address]!;
  return value.op === "region" ? value.region : undefined;
}

/** The private regions that are only ever read and written whole, at one type, with that type. */
function scalarRegions(kernel: Kernel): Map<number, Value["type"]> {
  const types = new Map<number, Value["type"]>();
  const addressed = new Set<number>();
  for (const value of kernel.values) {
    value.operands.forEach((operand, position) => {
      const region = regionAt(kernel, operand);
      if (region === undefined || isDeclaration(value) || value.op === "access") return;
      const { space, bytes } = kernel.regions[region]!;
      const { type } = value.op === "store" ? kernel.values[value.operands[1]!]! : value;
      const isWhole =
        position === 0 && /^(?:load|store)$/.test(value.op) && type !== "void" && scalarBytes(type) === bytes;
      if (space === "private" && isWhole && (types.get(region) ?? type) === type) types.set(region, type);
      else addressed.add(region);
    });
  }
  return new Map([...types].filter(([region]) => !addressed.has(region)));
}
