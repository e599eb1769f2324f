import type { ScalarType, Value, ValueId } from "../kernel/program.js";
import { scalarBytes } from "../kernel/scalars.js";
import { identifiesItem } from "../kernel/uniformity.js";
import { groupCounts, type Workload } from "../kernel/workload.js";
import {
  binary,
  cast,
  compareFloats,
  compareIntegers,
  type Held,
  identity,
  literal,
  normalize,
  update,
} from "./expressions.js";
import { regionAddress } from "./observer.js";
import type { Plan, TraceMode } from "./plan.js";

const VIEW_TYPES: Partial<Record<ScalarType, string>> = {
  i8: "Int8",
  i16: "Int16",
  i32: "Int32",
  i64: "BigInt64",
  f32: "Float32",
  f64: "Float64",
};
const DIVISIONS = ["sdiv", "udiv", "srem", "urem"];
const CASTS = ["trunc", "zext", "sext", "fpcast", "fptosi", "fptoui", "sitofp", "uitofp", "bitcast"];

/** Runs `body` for each active lane `l`, the `i`th of them. */
export function eachLane(body: string): string {
  return body && `for(let i=0;i<n;i++){const l=lanes[i];${body}}`;
}

/**
 * Writes the JavaScript that computes single values. A uniform value is a variable `u7`; a varying one is `t7` within
 * its segment and `v7[l]` after it. Only numbers and names made here enter the code, never text from the kernel.
 */
export class ValueCode {
  /** The regions and math functions that the code written so far refers to. */
  readonly regions = new Set<number>();
  readonly functions: string[] = [];
  /** The varying values of the segment being written. */
  readonly inScope = new Set<ValueId>();

  constructor(
    private readonly workload: Workload,
    private readonly plan: Plan,
    private readonly mode: TraceMode,
    private readonly warpWidth: number,
  ) {}

  held(id: ValueId): Held {
    return this.plan.wide[id] ? "wide" : (this.#value(id).type as ScalarType);
  }

  /** An expression for a value that needs no computing. */
  fixed(id: ValueId): string | undefined {
    const value = this.#value(id);
    if (value.op === "constant") return literal(value.value);
    if (value.op === "region") return literal(regionAddress(value.region));
    if (value.op !== "argument") return undefined;
    const given = this.workload.argumentValues[value.argument]!;
    return normalize(this.held(id), literal(given));
  }

  use(id: ValueId, lane = "l"): string {
    if (!this.plan.varying[id]) return this.fixed(id) ?? `u${id}`;
    return this.inScope.has(id) ? `t${id}` : `v${id}[${lane}]`;
  }

  /** A value as an operand of something held as `held`, converted if one of the two is a bigint. */
  useAs(id: ValueId, held: Held, lane = "l"): string {
    const code = this.use(id, lane);
    if (this.plan.wide[id] === (held === "wide")) return code;
    return held === "wide" ? `BigInt(${code})` : `Number(${code})`;
  }

  statement(id: ValueId): string {
    const value = this.#value(id);
    if (this.fixed(id)) return "";
    if (value.op === "store")
      return `${this.#store(value, this.use(value.operands[1]!), this.#value(value.operands[1]!).type as ScalarType)};`;
    const expression = this.#expression(id);
    const { varying, kept } = this.plan;
    if (varying[id]) this.inScope.add(id);
    const assignment = varying[id]
      ? `const t${id}=${expression};${kept.has(id) ? `v${id}[l]=t${id};` : ""}`
      : `u${id}=${expression};`;
    if (value.op !== "atomic") return assignment;
    const held = this.held(id);
    const [expected, operand] = [value.operands[1]!, value.operands.at(-1)!].map((from) => this.useAs(from, held));
    return `${assignment}${this.#store(value, update(value.update, held, this.use(id), operand!, expected), value.type as ScalarType)};`;
  }

  /** An exchange between lanes, whose result and operands are all kept in arrays. */
  exchange(id: ValueId): string {
    const value = this.#value(id);
    if (value.op !== "warp") throw new TypeError(`Value ${id} is no exchange.`);
    const held = this.held(id);
    const [input, source] = value.operands as [ValueId, ValueId];
    if (value.exchange === "shuffle") {
      return eachLane(
        `const s=${this.useAs(source, "i32")}&${this.warpWidth - 1};v${id}[l]=${this.useAs(input, held, "s")};`,
      );
    }
    if (value.exchange === "ballot") {
      const packed = held === "wide" ? "r" : "Number(BigInt.asIntN(32,r))";
      return `{let r=0n;${eachLane(`if(${this.use(input)})r|=1n<<BigInt(l);`)}v${id}.fill(${packed});}`;
    }
    const combine = value.combine ?? "add";
    const step = `r=${update(combine, held, "r", this.useAs(input, held))};`;
    const lane = value.exchange === "exclusiveScan" ? `v${id}[l]=r;${step}` : `${step}v${id}[l]=r;`;
    const spread = value.exchange === "reduce" ? `v${id}.fill(r);` : "";
    return `{let r=${identity(combine, value.type as ScalarType)};${eachLane(lane)}${spread}}`;
  }

  #value(id: ValueId): Value {
    return this.workload.kernel.values[id]!;
  }

  #expression(id: ValueId): string {
    const value = this.#value(id);
    const held = this.held(id);
    const [a, b, c] = value.operands as [ValueId, ValueId, ValueId];
    switch (value.op) {
      case "launch":
        return this.#launchQuery(value);
      case "load":
      case "atomic":
        return this.#load(value);
      case "call":
        return held === "wide" ? "0n" : "0";
      case "select":
        return `(${this.use(a)}?${this.useAs(b, held)}:${this.useAs(c, held)})`;
      case "fcmp":
        return `(${compareFloats(value.predicate, this.use(a), this.use(b))}?1:0)`;
      case "icmp": {
        const common = this.plan.wide[b] ? "wide" : this.held(a);
        return `(${compareIntegers(value.predicate, common, this.useAs(a, common), this.useAs(b, common))}?1:0)`;
      }
      case "math": {
        const operands = value.operands.map((operand) => this.useAs(operand, "f64"));
        if (value.name === "fma") return normalize(held, `${operands[0]}*${operands[1]}+${operands[2]}`);
        if (!this.functions.includes(value.name)) this.functions.push(value.name);
        const call = `f${this.functions.indexOf(value.name)}(${operands.join(",")})`;
        return held === "wide" ? `BigInt(${call})` : normalize(held, call);
      }
    }
    if (CASTS.includes(value.op)) return cast(value.op, this.held(a), held, this.use(a));
    const result = binary(value.op, held, this.useAs(a, held), this.useAs(b, held));
    if (!DIVISIONS.includes(value.op)) return result;
    return `(${this.use(b)}?${result}:(host.dividedByZero(${id}),${held === "wide" ? "0n" : "0"}))`;
  }

  #launchQuery({ query, dimension }: Value & { op: "launch" }): string {
    const { launch } = this.workload;
    switch (query) {
      case "localId":
        return `ids${dimension}[${this.#item()}]`;
      case "lane":
        return this.warpWidth === 1 ? "0" : "l";
      case "groupId":
        return `host.group[${dimension}]`;
      case "localSize":
        return `host.groupSize[${dimension}]`;
      case "enqueuedLocalSize":
        return literal(launch.local[dimension]);
      case "groupCount":
        return literal(groupCounts(launch)[dimension]);
      case "globalSize":
        return literal(launch.global[dimension]);
      case "offset":
        return literal(launch.offset[dimension]);
      case "dimensions":
        return literal(launch.dimensions);
      case "warpWidth":
        return literal(this.warpWidth);
    }
  }

  #item(): string {
    return this.warpWidth === 1 ? "first" : "first+l";
  }

  /** The region and the offset in it, when the region is known before the run. */
  #place({ site, operands }: Value & { site: number }): { region: number; offset: string } | undefined {
    const { sites, regions } = this.workload.kernel;
    const [region, another] = sites[site]!.regions;
    if (region === undefined || another !== undefined) return undefined;
    this.regions.add(region);
    const { space, bytes } = regions[region]!;
    const copy = space === "private" ? `+(${this.#item()})*${literal(bytes!)}` : "";
    return { region, offset: `${this.useAs(operands[0]!, "i64")}-${regionAddress(region)}${copy}` };
  }

  #load(value: Value & { site: number }): string {
    const perItem = identifiesItem(this.workload.kernel, value);
    const type = value.type as ScalarType;
    const place = this.#place(value);
    if (!place) return `host.load("${type}",${this.useAs(value.operands[0]!, "i64")},${perItem ? this.#item() : 0})`;
    const { region, offset } = place;
    const slow = `m${region}.load("${type}",o)`;
    const view = VIEW_TYPES[type];
    return `(o=${offset},${view ? `o>=0&&o<=e${region}-${scalarBytes(type)}?d${region}.get${view}(o,true):` : ""}${slow})`;
  }

  #store(value: Value & { site: number }, stored: string, type: ScalarType): string {
    const place = this.#place(value);
    if (!place) return `host.store("${type}",${this.useAs(value.operands[0]!, "i64")},${this.#item()},${stored})`;
    const { region, offset } = place;
    if (this.mode === "address" && this.workload.kernel.regions[region]!.space === "global") {
      return `m${region}.storeTentatively("${type}",${offset},${stored})`;
    }
    const slow = `m${region}.store("${type}",o,${stored})`;
    const view = type === "i64" ? undefined : VIEW_TYPES[type];
    return `o=${offset};${view ? `if(o>=0&&o<=e${region}-${scalarBytes(type)})d${region}.set${view}(o,${stored},true);else ` : ""}${slow}`;
  }
}
