import type { ScalarType, Value, ValueId } from "../kernel/program.js";
import { scalarBytes } from "../kernel/scalars.js";
import { identifiesItem } from "../kernel/uniformity.js";
import { groupCounts, type Workload } from "../workload/workload.js";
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
import { signedArgument } from "./wide-integers.js";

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
    if (value.type !== "i64") return normalize(this.held(id), literal(this.workload.argumentValues[value.argument]!));
    const given = signedArgument(this.workload, value.argument);
    return literal(this.plan.wide[id] ? given : Number(given));
  }

  use(id: ValueId, lane = "l"): string {
    if (!this.plan.varying[id]) return this.fixed(id) ?? `u${id}`;
    return this.inScope.has(id) ? `t${id}` : `v${id}[${lane}]`;
  }

  /** A value as an operand of something held as `held`, converted if one of the two is a bigint. */
  useAs(id: ValueId, held: Held, lane = "l"): string {
    const code = this.use(id, lane);
    if (this.plan.wide[id] === (held === "wide")) return code;
    if (held !== "wide") return `Number(${code})`;
    return this.fixed(id) ? code.replace(")", "n)") : `BigInt(${code})`;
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
    const [input, second] = value.operands as [ValueId, ValueId?];
    const size = this.plan.subGroupSize;
    if (value.exchange === "shuffle") {
      const source = `const s=l-l%${size}+(${this.useAs(second!, "i32")}>>>0)%${size};`;
      return eachLane(`${source}v${id}[l]=${this.useAs(input, held, "s")};`);
    }
    if (value.exchange === "ballot") {
      const bit = `l%${size}-${second === undefined ? 0 : this.use(second)}`;
      const one = held === "wide" ? "1n<<BigInt(b)" : "2**b";
      const step = `const b=${bit};if(b>=0&&b<64&&${this.use(input)})r+=${one};`;
      return this.#combine(id, undefined, held === "wide" ? "0n" : "0", step, true);
    }
    const combine = value.combine ?? "add";
    const step = `r=${update(combine, held, "r", this.useAs(input, held))};`;
    const lane = { reduce: step, inclusiveScan: `${step}v${id}[l]=r;`, exclusiveScan: `v${id}[l]=r;${step}` };
    const start = identity(combine, value.type as ScalarType);
    return this.#combine(id, second, start, lane[value.exchange], value.exchange === "reduce");
  }

  /** Runs `step` on a total `r` over each set of active lanes that share a sub-group and a key. */
  #combine(id: ValueId, key: ValueId | undefined, start: string, step: string, spreads: boolean): string {
    const size = this.plan.subGroupSize;
    const sameKey = key === undefined ? "" : `&&${this.use(key)}===${this.use(key, "k")}`;
    const inSet = (body: string): string =>
      `for(let j=i;j<n;j++){const l=lanes[j];if(l-l%${size}===k-k%${size}${sameKey}){${body}}}`;
    return `combined.fill(0);for(let i=0;i<n;i++){const k=lanes[i];if(combined[k])continue;let r=${start};
      ${inSet(`combined[l]=1;${step}`)}${spreads ? inSet(`v${id}[l]=r;`) : ""}}`;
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
        if (value.name === "fma" && held === "f32") return `$.singleFma(${operands.join(",")})`;
        if (!this.functions.includes(value.name)) this.functions.push(value.name);
        const call = `f${this.functions.indexOf(value.name)}(${operands.join(",")})`;
        return held === "wide" ? `BigInt(${call})` : normalize(held, call);
      }
    }
    if (CASTS.includes(value.op)) return cast(value.op, this.held(a), held, this.use(a));
    const working = this.plan.wide[a] || this.plan.wide[b] ? "wide" : held;
    const exact = binary(value.op, working, this.useAs(a, working), this.useAs(b, working));
    const result = working === held ? exact : `Number(${exact})`;
    if (!DIVISIONS.includes(value.op)) return result;
    return `(${this.use(b)}?${result}:(host.dividedByZero(${id}),${held === "wide" ? "0n" : "0"}))`;
  }

  #launchQuery({ query, dimension }: Value & { op: "launch" }): string {
    const { launch } = this.workload;
    switch (query) {
      case "localId":
        return `ids${dimension}[${this.#item()}]`;
      case "lane":
        return `(${this.#item()})%${this.plan.subGroupSize}`;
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
        return literal(this.plan.subGroupSize);
    }
  }

  #item(): string {
    return this.plan.width === 1 ? "first" : "first+l";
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
    const item = identifiesItem(this.workload.kernel, value) ? this.#item() : 0;
    if (!place) return `host.store("${type}",${this.useAs(value.operands[0]!, "i64")},${item},${stored})`;
    const { region, offset } = place;
    if (this.mode === "address" && this.workload.kernel.regions[region]!.space === "global") {
      return `m${region}.storeTentatively("${type}",${offset},${stored})`;
    }
    const slow = `m${region}.store("${type}",o,${stored})`;
    const view = type === "i64" ? undefined : VIEW_TYPES[type];
    return `o=${offset};${view ? `if(o>=0&&o<=e${region}-${scalarBytes(type)})d${region}.set${view}(o,${stored},true);else ` : ""}${slow}`;
  }
}
