import type { Refusal } from "../clang/diagnostics.js";
import { scalarLayout } from "../ir/source-types.js";
import { Unsupported } from "../ir/syntax.js";
import { Builder } from "../lower/builder.js";
import { finish } from "../lower/finish.js";
import { restoreSums } from "../lower/known-bits.js";
import { checkedKernel, refusalOf } from "../lower/lower-kernel.js";
import { Memory } from "../lower/memory.js";
import { mergeAccesses } from "../lower/merge-accesses.js";
import { siteRegions } from "../lower/provenance.js";
import { bindStoredPointers } from "../lower/stored-pointers.js";
import { straighten } from "../lower/straighten.js";
import { resolveWindows } from "../lower/windows.js";
import type { Argument, Compiler, Kernel, ScalarType, ValueId } from "../program.js";
import { lowerBody } from "./body.js";
import { type Declaration, declarationsOf, type PtxFunction, type PtxModule } from "./module.js";
import { type Declared, type Findings, Parameters } from "./parameters.js";
import type { Statement } from "./statements.js";
import { Variables } from "./variables.js";

/** A kernel of a module, with what is known of its source. */
export interface Entry {
  readonly name: string;
  readonly code: PtxFunction;
  readonly parameters: readonly Declared[];
  readonly compiler: Compiler;
  /** The index of the source file that defines it, and the line there of a statement. */
  readonly file: number;
  lineOf(statement: Statement): number | undefined;
}

const CUDA_WARP_SIZE = 32;

export function lowerEntry(module: PtxModule, entry: Entry): Kernel | Refusal {
  const findings: Findings = { pointers: castToGlobal(entry), indexed: new Set() };
  for (;;) {
    const lowering = new EntryLowering(module, entry, findings);
    try {
      const kernel = lowering.run();
      if (kernel) return checkedKernel(kernel, lowering.build, CUDA_WARP_SIZE);
    } catch (error) {
      return refusalOf(error, entry.name, { file: entry.file, line: lowering.build.line });
    }
  }
}

/** The parameters that are plainly pointers, which saves lowering the kernel twice to find out. */
function castToGlobal({ code, parameters }: Entry): Set<string> {
  const cast = new Set(code.body().flatMap(({ opcode, operands }) => (opcode === "cvta" ? operands.slice(1) : [])));
  const loaded = new Set(
    code.body().flatMap(({ opcode, operands }) => (opcode === "ld" && cast.has(operands[0]!) ? operands.slice(1) : [])),
  );
  return new Set(
    code.parameters.flatMap(({ name, isArray }, index) =>
      !isArray && loaded.has(`[${name}]`) ? (parameters[index]?.name ?? name) : [],
    ),
  );
}

class EntryLowering {
  readonly build = new Builder();
  readonly #context = { build: this.build, memory: new Memory(this.build, "cuda"), arguments: [] as Argument[] };
  readonly #variables = new Variables(this.build);
  readonly #callStack: string[] = [];

  constructor(
    private readonly module: PtxModule,
    private readonly entry: Entry,
    private readonly findings: Findings,
  ) {}

  /** Nothing if it found out something about the parameters, with which it must be lowered again. */
  run(): Kernel | undefined {
    const { build, entry } = this;
    const { code, name, compiler } = entry;
    build.line = code.body().map(entry.lineOf).find(Boolean) ?? 1;
    const parameters = new Parameters(this.#context, code.parameters, entry.parameters, this.findings);
    this.#lowerFunction(code, parameters.addresses);
    const list = parameters.list();
    straighten(build);
    resolveWindows(build);
    if (this.#learnsOf(parameters)) return undefined;
    this.#bindLoadedPointers();
    restoreSums(build);
    mergeAccesses(build);
    this.#typeRegions(parameters.typed);
    return {
      name,
      language: "cuda",
      compiler,
      parameters: list,
      arguments: this.#context.arguments,
      ...finish(build),
      ...launchBounds(code),
    };
  }

  #lowerFunction(code: PtxFunction, given: ReadonlyMap<string, ValueId>): void {
    const { build, module, entry } = this;
    if (this.#callStack.includes(code.name)) throw new Unsupported(`recursion, in ${code.name}. Rewrite it as a loop`);
    this.#callStack.push(code.name);
    const own = new Map<string, Declaration>();
    for (const { opcode, text, operands } of code.body()) {
      if (!/^\.(?:shared|local|param|const|global)$/.test(opcode)) continue;
      declarationsOf(text).forEach((declaration, at) =>
        own.set(operands[at]?.replace(/[[=].*/, "") ?? "", declaration),
      );
    }
    const callLine = build.line;
    const surroundings = {
      ...this.#context,
      symbol: (name: string): ValueId | undefined => {
        const declaration = own.get(name) ?? module.variables.get(name);
        return given.get(name) ?? (declaration && this.#variables.addressOf(declaration));
      },
      lineOf: (statement: Statement): number => entry.lineOf(statement) ?? (code.isEntry ? build.line : callLine),
      call: (name: string, parameters: readonly ValueId[], results: readonly ValueId[]): boolean => {
        const callee = module.functions.get(name);
        const bound = (declared: readonly Declaration[], addresses: readonly ValueId[]): [string, ValueId][] =>
          declared.map((each, at) => [each.name, addresses[at]!]);
        if (callee)
          this.#lowerFunction(
            callee,
            new Map([...bound(callee.parameters, parameters), ...bound(callee.results, results)]),
          );
        return callee !== undefined;
      },
      describe: ({ text }: Statement): string => `the PTX instruction "${text.slice(0, 120)}"`,
    };
    lowerBody(surroundings, code.body(), { types: new Map(), values: new Map(), results: [] });
    this.#callStack.pop();
  }

  /** The values that the addresses of no known region start from. */
  #unknownBases(): Set<ValueId> {
    const { build } = this;
    const candidates = new Set(build.wideLoads);
    const seen = new Map<ValueId, ValueId[]>();
    const basesOf = (id: ValueId): ValueId[] => {
      const { op, operands, type } = build.values[id]!;
      if (seen.has(id) || type !== "i64") return seen.get(id) ?? [];
      seen.set(id, []);
      if (op === "argument" || (op === "load" && candidates.has(id))) seen.set(id, [id]);
      else if (op === "phi" || op === "select")
        seen.set(id, [...(build.incoming.get(id)?.values() ?? operands.slice(1))].flatMap(basesOf));
      else if (/^(?:add|sub|and|or)$/.test(op))
        seen.set(id, operands.map(basesOf).find((bases) => bases.length > 0) ?? []);
      return seen.get(id)!;
    };
    return new Set(
      siteRegions(build).flatMap((regions, site) =>
        regions.length > 0 ? [] : basesOf(build.values[build.sites[site]!.value]!.operands[0]!),
      ),
    );
  }

  #learnsOf({ addresses }: Parameters): boolean {
    const { build } = this;
    const { pointers, indexed } = this.findings;
    const before = pointers.size + indexed.size;
    for (const value of [...this.#unknownBases()].map((id) => build.values[id]!))
      if (value.op === "argument") pointers.add(this.#context.arguments[value.argument]!.name);
    const read = new Set(
      siteRegions(build)
        .filter((_, site) => build.sites[site]!.op === "read")
        .flat(),
    );
    [...addresses.values()].forEach(
      (address, index) => read.has((build.values[address] as { region: number }).region) && indexed.add(index),
    );
    return pointers.size + indexed.size > before;
  }

  #bindLoadedPointers(): void {
    const { build } = this;
    for (let [loads, before] = [[...this.#unknownBases()], Infinity]; loads.length > 0 && loads.length < before;) {
      bindStoredPointers(this.#context, loads, (holder) => {
        const { space, bytes } = build.regions[holder]!;
        if (space === "local" || space === "private") return undefined;
        build.regions[holder] = { ...build.regions[holder]!, element: scalarLayout("i64"), ...(bytes && { bytes }) };
        return { path: "", offset: 0, element: scalarLayout("i32") };
      });
      [before, loads] = [loads.length, [...this.#unknownBases()]];
    }
  }

  /** PTX declares most memory as bytes, so a region's elements are what the kernel first moves there. */
  #typeRegions(typed: ReadonlySet<number>): void {
    const { build } = this;
    const regions = siteRegions(build);
    const done = new Set(typed);
    for (const value of build.values) {
      if (value.op !== "load" && value.op !== "store" && value.op !== "atomic") continue;
      const type = (value.op === "store" ? build.typeOf(value.operands[1]!) : value.type) as ScalarType;
      for (const region of regions[value.site]!.filter((each) => !done.has(each))) {
        build.regions[region] = { ...build.regions[region]!, element: scalarLayout(type) };
        done.add(region);
      }
    }
  }
}

function launchBounds({
  directives,
}: PtxFunction): Pick<Kernel, "requiredLocalSize" | "maxGroupSize" | "minGroupsPerUnit" | "maxRegisters"> {
  const numbers = (name: string): number[] =>
    new RegExp(`\\.${name}\\s+([\\d\\s,]+)`).exec(directives)?.[1]!.split(",").map(Number) ?? [];
  const [[x, y = 1, z = 1], most, [groups], [registers]] = [
    numbers("reqntid"),
    numbers("maxntid"),
    numbers("minnctapersm"),
    numbers("maxnreg"),
  ];
  return {
    ...(x && { requiredLocalSize: [x, y, z] }),
    ...(most.length > 0 && { maxGroupSize: most.reduce((a, b) => a * b) }),
    ...(groups && { minGroupsPerUnit: groups }),
    ...(registers && { maxRegisters: registers }),
  };
}
