import { gatherSources } from "../../kernel/clang/sources.js";
import { InputError } from "../../support/errors.js";
import { parseCount } from "../../support/units.js";
import { didYouMean, listed, quoted } from "../../support/wording.js";
import { readSource } from "../../workload/load-workload.js";
import type { WorkloadSpec } from "../../workload/workload-spec.js";
import { type Expression, MOST_VALUES, parseExpression, type Scalar, type Scope } from "./expression.js";
import { type TuningSpec, workloadOf } from "./file.js";
import { readReplay, type Run } from "./replay.js";
import { keyOf, type Params, type Point, Space } from "./space.js";

const LAUNCH_FIELDS = ["global", "local", "grid", "block", "offset", "shared"] as const;
const UNROLL_PRAGMA = /^[ \t]*#[ \t]*pragma[ \t]+unroll[ \t(]+([A-Za-z_]\w*)[ \t)]*/gm;
const MOST_PARAMETERS = 64;
const IDENTIFIER = /^[A-Za-z_]\w*$/;

/** One configuration, ready to be compiled. An argument that proves to be an integer takes its value from `roundedArgs`. */
export interface Variant {
  readonly spec: WorkloadSpec;
  readonly roundedArgs: Readonly<Record<string, number>>;
}

/** A space of configurations, and the workload that each stands for. */
export class Problem {
  readonly space: Space;
  readonly usual: Point;
  /** Whether the user or the source gave every value of it. */
  isUsualStated = false;
  /** With a table to replay, what it recorded for each point. */
  readonly recorded: ReadonlyMap<string, Run> | undefined;
  readonly assumptions: string[] = [];
  readonly warnings: string[] = [];
  readonly #args = new Map<string, Expression>();
  readonly #constants: Record<string, number> = {};
  readonly #launch = new Map<string, Expression>();
  readonly #exactLaunch: readonly Expression[];
  /** The main file's text, where it has parameters in unrolling pragmas. */
  readonly #withPragmas: string | undefined;
  readonly #macros: readonly string[];
  readonly #templateArguments: Expression | undefined;

  constructor(readonly spec: TuningSpec) {
    const runs = spec.replay === undefined ? undefined : readReplay(spec.replay, Object.keys(spec.params ?? {}));
    const parameters = parametersOf(
      spec,
      runs?.map(({ params }) => params),
    );
    const names = Object.keys(parameters);
    const defined = (spec.defines ?? []).map((define) => define.split(/=(.*)/) as [string, string?]);
    for (const [name, value] of [...defined, ...Object.entries(spec.args ?? {})]) {
      const number = typeof value === "number" ? value : (parseCount(String(value)) ?? Number(value));
      if (!Number.isNaN(number) && !names.includes(name)) this.#constants[name] = number;
    }
    const known = [...new Set([...names, ...Object.keys(this.#constants), ...Object.keys(spec.args ?? {})])];
    const mentions = (text: unknown): boolean =>
      String(text)
        .match(/(?<![\w.])[A-Za-z_]\w*/g)
        ?.some((word) => known.includes(word)) ?? false;
    for (const [name, value] of Object.entries(spec.args ?? {}))
      if (typeof value === "string" && (mentions(value) || /\d\s*[*/]/.test(value)))
        this.#args.set(name, parseExpression(value, `--arg ${name}`, known));
    for (const field of LAUNCH_FIELDS) {
      const text = String(spec[field] ?? "");
      if (/^[A-Za-z_]|[,\s][A-Za-z_]\w*(?:,|$)(?<!iB|[kKMG]B)|[-+*/%(]/.test(text))
        this.#launch.set(field, parseExpression(text, `--${field}`, known));
    }
    this.#exactLaunch = [...this.#launch.values()].map(({ text }) =>
      parseExpression(text.replaceAll("//", "/"), "The launch"),
    );
    const restrictions = (spec.restrict ?? []).map((text) => parseExpression(text, "--restrict", known));
    const written = /<(.*)>\s*$/.exec(spec.kernel ?? "")?.[1];
    this.#templateArguments =
      written !== undefined && mentions(written) ? parseExpression(written, "--kernel") : undefined;

    const whole = new Space(parameters, [], () => ({}));
    const fixed = (params: Params): Params => ({
      ...Object.fromEntries(
        names.flatMap((name) => (parameters[name]!.length === 1 ? [[name, parameters[name]![0]!]] : [])),
      ),
      ...params,
    });
    const agrees = (params: Params): boolean =>
      defined.every(([name, value]) => names.includes(name) || !(name in params) || String(params[name]) === value);
    const rows = runs?.flatMap(({ params, run }) =>
      [whole.pointOf(fixed(params))].flatMap((point) => (point && agrees(params) ? [{ point, run }] : [])),
    );
    this.recorded = rows && new Map(rows.map(({ point, run }) => [keyOf(point), run]));
    if (rows?.length === 0)
      throw new InputError(
        `${spec.replay} times none of these configurations. Its parameters are ${listed(Object.keys(runs![0]!.params))}.`,
      );
    if (rows && this.recorded!.size < rows.length) {
      const others = Object.keys(runs![0]!.params).filter(
        (name) => !names.includes(name) && runs!.some(({ params }) => params[name] !== runs![0]!.params[name]),
      );
      if (others.length > 0)
        throw new InputError(
          `${spec.replay} also varies ${listed(others)}. Give each with --param, or one value with -D.`,
        );
      this.assumptions.push(`Where ${spec.replay} times a configuration more than once, its last time counts.`);
    }
    if (rows)
      this.assumptions.push(`Only the ${this.recorded!.size} configurations that ${spec.replay} times are considered.`);
    this.space = new Space(
      parameters,
      restrictions,
      (params) => this.#scope(params),
      rows && new Map(rows.map(({ point }) => [keyOf(point), point])),
    );

    const code = gatherSources(readSource(spec))
      .files.map(({ text }) => text.replace(/\/\/.*|\/\*[^]*?\*\//g, ""))
      .join("\n");
    const { text } = readSource(spec);
    this.#withPragmas = [...text.matchAll(UNROLL_PRAGMA)].some(([, name]) => names.includes(name!)) ? text : undefined;
    const elsewhere = [...this.#args.values(), ...this.#launch.values(), this.#templateArguments].flatMap(
      (expression) => expression?.names ?? [],
    );
    this.#macros = names.filter((name) =>
      this.#isMacro(name, code, elsewhere.includes(name) || parameters[name]!.length === 1),
    );
    this.usual = this.#usualPoint(code, Object.fromEntries(defined));
  }

  variantOf(point: Point): Variant {
    const base = workloadOf(this.spec);
    const params = this.space.paramsOf(point);
    const scope = this.#scope(params);
    const launch = [...this.#launch].map(([field, expression]) => {
      const sizes = [expression.evaluate(scope, true)].flat();
      if (
        sizes.every(
          (size) => Number.isInteger(size) && Number(size) >= Number(field !== "shared" && field !== "offset"),
        )
      )
        return [field, field === "shared" ? sizes[0] : sizes];
      throw new InputError(`--${field} ${expression.text} comes to ${sizes.join()}.`);
    });
    const args = (roundsUp: boolean): Record<string, number> =>
      Object.fromEntries(
        [...this.#args].map(([name, expression]) => [name, expression.evaluate(scope, roundsUp) as number]),
      );
    // A word of C++, such as a type, stands for itself.
    const words = Object.fromEntries(this.#templateArguments?.names.map((name) => [name, name]) ?? []);
    const instance =
      this.#templateArguments && [this.#templateArguments.evaluate({ ...words, ...scope })].flat().join(", ");
    const defines = [
      ...(base.defines ?? []).filter((define) => !Object.hasOwn(params, define.split("=")[0]!)),
      ...this.#macros.map((name) => `${name}=${params[name]}`),
    ];
    // CUDA expands no macro in this pragma. As in Kernel Tuner, 0 leaves the loop to the compiler.
    const text = this.#withPragmas?.replace(UNROLL_PRAGMA, (line, name: string) =>
      !Object.hasOwn(params, name) ? line : params[name] === 0 ? "" : `#pragma unroll ${params[name]} `,
    );
    const kernel = instance === undefined ? base.kernel : base.kernel!.replace(/<.*>\s*$/, () => `<${instance}>`);
    return {
      spec: {
        ...base,
        ...Object.fromEntries(launch),
        ...(text && { text }),
        kernel,
        defines,
        args: { ...base.args, ...args(false) },
      },
      roundedArgs: args(true),
    };
  }

  /** Whether its sizes divide the launch, so that no edge can be missed or overrun. */
  dividesLaunch(point: Point): boolean {
    const scope = this.#scope(this.space.paramsOf(point));
    return this.#exactLaunch.every((expression) => [expression.evaluate(scope)].flat().every(Number.isInteger));
  }

  /** Arguments may be expressions in the parameters, and in the arguments before them. */
  #scope(params: Params): Scope {
    const scope: Record<string, Scope[string]> = { ...this.#constants, ...params };
    for (const [name, expression] of this.#args)
      if (!Object.hasOwn(params, name) && expression.names.every((each) => Object.hasOwn(scope, each)))
        scope[name] = expression.evaluate(scope, true);
    return scope;
  }

  /** A macro would wreck a declaration of the same name, and one that nothing reads would only cost a compile. */
  #isMacro(name: string, code: string, mayBeAbsent: boolean): boolean {
    const isGuarded = new RegExp(`(?:ifndef\\s+|ifdef\\s+|defined\\s*\\(?\\s*)${name}\\b`).test(code);
    if (
      !isGuarded &&
      new RegExp(`^\\s*#\\s*define\\s+${name}\\b`, "m").test(code) &&
      !/ifndef\s+kernel_tuner/.test(code)
    )
      throw new InputError(
        `${this.spec.file} defines ${name} itself, which would override the parameter. Put that line between #ifndef ${name} and #endif.`,
      );
    const isDeclared =
      !isGuarded &&
      new RegExp(`\\b(?:u?int\\w*|unsigned|bool|size_t|float|typename|class)\\s+${name}\\s*[,>)=;]`).test(code);
    if (isDeclared && !mayBeAbsent)
      throw new InputError(
        `${this.spec.file} declares ${name}, so it cannot be a macro. Name it in --kernel 'NAME<${name}>' or in --arg ${name}=${name}, or take the declaration out.`,
      );
    const isRead = new RegExp(`\\b${name}\\b|##`).test(code);
    if (!isRead && !mayBeAbsent)
      this.warnings.push(`${name} appears neither in ${this.spec.file} nor in the launch, so it changes nothing.`);
    return isRead && !isDeclared;
  }

  /** As the user says, or as -D or the source's own guarded #define does, or else the first values that are legal. */
  #usualPoint(code: string, defined: Readonly<Record<string, string | undefined>>): Point {
    const { space, spec } = this;
    for (const name of Object.keys(spec.default ?? {}))
      if (!space.names.includes(name))
        throw new InputError(`--default names ${name}, which is not a parameter.${didYouMean(name, space.names)}`);
    const stated = space.names.map((name, at) => {
      const given = spec.default?.[name] ?? defined[name];
      const value = given ?? new RegExp(`^\\s*#\\s*define\\s+${name}\\s+(\\w+)\\s*$`, "m").exec(code)?.[1];
      const index = space.values[at]!.findIndex((each) => String(each) === String(valueOf(value ?? "")));
      if (index < 0 && given !== undefined && space.values[at]!.length > 1)
        throw new InputError(`The default ${name}=${given} is not among its values. Add it to --param ${name}.`);
      return index < 0 && space.values[at]!.length > 1 ? undefined : Math.max(0, index);
    });
    const point = stated.map((index) => index ?? 0);
    this.isUsualStated = !stated.includes(undefined) && !space.broken(point);
    if (this.isUsualStated) return point;
    const first = space.has(point) ? point : space.draw();
    if (!first)
      throw new InputError(
        `No configuration satisfies the restrictions. The first breaks ${quoted(space.broken(point)?.text)}.`,
      );
    this.assumptions.push(`The default is taken to be ${formatParams(space.paramsOf(first))} (--default).`);
    return first;
  }
}

export function formatParams(params: Params): string {
  return Object.entries(params)
    .map((pair) => pair.join("="))
    .join(" ");
}

function valueOf(written: Scalar | boolean): Scalar {
  if (typeof written !== "string") return Number(written);
  return /^-?(?:0|[1-9]\d*)(?:\.\d*[1-9])?$/.test(written.trim()) ? Number(written) : written.trim();
}

/** Without any given, they are those of the table to replay. */
function parametersOf({ params = {} }: TuningSpec, recorded: readonly Params[] = []): Record<string, Scalar[]> {
  const ofTable = Object.keys(recorded[0] ?? {}).map(
    (name) => [name, recorded.map((each) => each[name]!).sort((a, b) => Number(a) - Number(b))] as const,
  );
  const given = Object.keys(params).length > 0 ? Object.entries(params) : ofTable;
  if (given.length === 0)
    throw new InputError("There is nothing to tune. Give a parameter and its values, as in --param BX=64,128,256.");
  if (given.length > MOST_PARAMETERS)
    throw new InputError(`A tuning may have ${MOST_PARAMETERS} parameters, not ${given.length}. Fix some with -D.`);
  return Object.fromEntries(
    given.map(([name, written]) => {
      if (!IDENTIFIER.test(name) || name === "__proto__")
        throw new InputError(
          `${quoted(name)} cannot be a parameter, since it cannot be a macro. Use letters, digits and _.`,
        );
      const isComputed = typeof written === "string" && /^\s*(?:\[|range\(|list\()/.test(written);
      const list = isComputed
        ? ([parseExpression(written, `--param ${name}`, []).evaluate({})].flat() as Scalar[])
        : typeof written === "string"
          ? written.split(/[,;]/)
          : [written].flat();
      const values = [...new Set(list.map(valueOf))].filter((value) => value !== "");
      const odd = values.find(
        (value) =>
          (typeof value === "string" && !/^(?:[A-Za-z_][\w :<>]*|[\w.+-]+)$/.test(value)) ||
          /\d\.\.\d/.test(String(value)),
      );
      if (odd !== undefined || values.length === 0 || values.length > MOST_VALUES)
        throw new InputError(
          `--param ${name} takes up to ${MOST_VALUES} numbers or words with commas between, or range(32, 1025, 32), not ${quoted(odd ?? written)}.`,
        );
      return [name, values];
    }),
  );
}
