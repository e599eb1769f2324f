import { shuffle } from "simple-statistics";
import type { Expression, Scalar, Scope } from "./expression.js";

export type Params = Readonly<Record<string, Scalar>>;
/** For each parameter, the index of its value. */
export type Point = readonly number[];

export const keyOf = (point: Point): string => point.join();

/** The values that a search for one legal point may try before it starts afresh, and in all. */
const STEPS_PER_DRAW = 2000;
const MOST_STEPS = 5_000_000;

/** The legal combinations of some parameters. It is never listed whole, since it can be huge. */
export class Space {
  readonly names: readonly string[];
  readonly values: readonly (readonly Scalar[])[];
  /** By parameter, the restrictions that can be tested once it and those before it are chosen. */
  readonly #tests: readonly Expression[][];

  constructor(
    parameters: Readonly<Record<string, readonly Scalar[]>>,
    private readonly restrictions: readonly Expression[],
    /** What the restrictions may read beside the parameters. */
    private readonly scopeOf: (params: Params) => Scope,
    /** The only points to consider, such as those of a table of timings. */
    private readonly table?: ReadonlyMap<string, Point>,
  ) {
    [this.names, this.values] = [Object.keys(parameters), Object.values(parameters)];
    const lastOf = ({ names }: Expression): number =>
      Math.max(
        0,
        ...names.map((name) =>
          this.names.includes(name) ? this.names.indexOf(name) : name in scopeOf({}) ? 0 : this.names.length - 1,
        ),
      );
    this.#tests = this.names.map((_, at) => restrictions.filter((restriction) => lastOf(restriction) === at));
  }

  paramsOf(point: Point): Params {
    return Object.fromEntries(point.map((index, at) => [this.names[at], this.values[at]![index]]));
  }

  /** Nothing if a value is not among its parameter's. */
  pointOf(params: Params): Point | undefined {
    const point = this.names.map((name, at) =>
      this.values[at]!.findIndex((value) => String(value) === String(params[name])),
    );
    return point.includes(-1) ? undefined : point;
  }

  /** The first restriction that the point breaks. One that divides by zero is broken. */
  broken(point: Point, among = this.restrictions): Expression | undefined {
    const scope = among.length > 0 ? this.scopeOf(this.paramsOf(point)) : {};
    return among.find((restriction) => !restriction.evaluate(scope));
  }

  has(point: Point): boolean {
    return (this.table?.has(keyOf(point)) ?? true) && !this.broken(point);
  }

  /** Every point in order, or nothing if there are more than `most`. */
  list(most: number): Point[] | undefined {
    const points: Point[] = [];
    const budget = { steps: MOST_STEPS };
    for (const point of this.table ? [...this.table.values()].filter((each) => this.has(each)) : this.#walk([], budget))
      if (points.push(point) > most) return undefined;
    return budget.steps > 0 ? points : undefined;
  }

  /** The first point in the order of the values, or a random one. Nothing if none is found. */
  draw(random?: () => number): Point | undefined {
    if (this.table)
      return (random ? shuffle([...this.table.values()], random) : [...this.table.values()]).find((point) =>
        this.has(point),
      );
    for (let left = MOST_STEPS; left > 0; left -= random ? STEPS_PER_DRAW : left)
      for (const point of this.#walk([], { steps: random ? STEPS_PER_DRAW : left }, random)) return point;
    return undefined;
  }

  /** Up to `count` legal points near this one: most differ in one parameter, by one step. */
  near(point: Point, count: number, random: () => number): Point[] {
    if (this.table) {
      const distance = (other: Point): number =>
        other.reduce((sum, index, at) => sum + Math.sqrt(Math.abs(index - point[at]!)), 2 * random());
      return [...this.table.values()]
        .map((other) => ({ other, far: distance(other) }))
        .sort((a, b) => a.far - b.far)
        .slice(0, count)
        .flatMap(({ other }) => (this.has(other) ? [other] : []));
    }
    const free = [...this.values.keys()].filter((at) => this.values[at]!.length > 1);
    const found = new Map<string, Point>();
    for (let tries = 0; free.length > 0 && tries < 20 * count && found.size < count; tries++) {
      const moved = [...point];
      do {
        const at = free[Math.floor(random() * free.length)]!;
        const { length } = this.values[at]!;
        moved[at] =
          random() < 0.7
            ? Math.max(0, Math.min(length - 1, moved[at]! + (random() < 0.5 ? -1 : 1)))
            : Math.floor(random() * length);
      } while (random() < 0.5);
      if (!found.has(keyOf(moved)) && this.has(moved)) found.set(keyOf(moved), moved);
    }
    return [...found.values()];
  }

  *#walk(chosen: number[], budget: { steps: number }, random?: () => number): Generator<Point> {
    const at = chosen.length;
    if (at === this.names.length) return yield chosen;
    const indices = [...this.values[at]!.keys()];
    for (const index of random ? shuffle(indices, random) : indices) {
      if (--budget.steps <= 0) return;
      if (!this.broken([...chosen, index], this.#tests[at])) yield* this.#walk([...chosen, index], budget, random);
    }
  }
}
