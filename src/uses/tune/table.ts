import { InputError } from "../../support/errors.js";
import type { Scalar } from "./expression.js";
import type { TuningSpec } from "./file.js";
import { tune, type TuneOptions, type Tuning } from "./tune.js";

/** One tuning for each combination of some problem sizes and chips. */
export interface TuningTable {
  readonly cases: readonly (Tuning & { readonly over: Readonly<Record<string, Scalar>> })[];
  readonly outputsMatch?: boolean;
  readonly assumptions: readonly string[];
  readonly warnings: readonly string[];
}

const MOST_CASES = 256;

/** `over` gives the values of arguments, and of `chip`. Each case has the whole time limit and all the runs. */
export async function tuneOver(
  spec: TuningSpec,
  over: Readonly<Record<string, readonly Scalar[]>>,
  options: TuneOptions = {},
): Promise<TuningTable> {
  const count = Object.values(over).reduce((product, values) => product * values.length, 1);
  if (count > MOST_CASES || count === 0) throw new InputError(`--over takes 1 to ${MOST_CASES} cases, not ${count}.`);
  if (options.measure && (over["chip"] || spec.replay))
    throw new InputError(
      "Runs come from one device or one table, so --measure does not go with --over chip or with --replay and --over.",
    );
  const odd = Object.entries(over).find(
    ([name, values]) => !/^[A-Za-z_]\w*$/.test(name) || (name !== "chip" && !values.every(Number.isFinite)),
  );
  if (odd)
    throw new InputError(
      `--over takes chip or an argument's name, and numbers for an argument, not ${odd[0]}=${odd[1].join()}.`,
    );
  const combinations = Object.entries(over).reduce<Record<string, Scalar>[]>(
    (all, [name, values]) =>
      all.flatMap((others) =>
        values.toSorted((a, b) => Number(a) - Number(b)).map((value) => ({ ...others, [name]: value })),
      ),
    [{}],
  );
  const cases: TuningTable["cases"][number][] = [];
  for (const combination of combinations) {
    const { chip = spec.chip, ...args } = combination;
    cases.push({
      over: combination,
      ...(await tune(
        { ...spec, chip: chip === undefined ? undefined : String(chip), args: { ...spec.args, ...args } },
        options,
      )),
    });
  }
  return {
    cases,
    ...(options.measure && { outputsMatch: cases.every(({ outputsMatch }) => outputsMatch !== false) }),
    assumptions: cases[0]!.assumptions.filter((assumption) =>
      cases.every(({ assumptions }) => assumptions.includes(assumption)),
    ),
    warnings: [...new Set(cases.flatMap(({ warnings }) => warnings))],
  };
}
