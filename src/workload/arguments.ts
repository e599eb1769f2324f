import type { Argument, Kernel } from "../kernel/program.js";
import { sizeRelevant } from "../kernel/relevance.js";
import { halfToNumber, integerBits, isFloat, numberToHalf } from "../kernel/scalars.js";
import { InputError } from "../support/errors.js";
import { validate } from "../support/schema.js";
import { parseCount, parseNumber } from "../support/units.js";
import { didYouMean, listed, quoted } from "../support/wording.js";
import type { Notes } from "./launch.js";
import { type ArgumentValue, sharedBytes, type WorkloadSpec } from "./workload-spec.js";
import type { Launch, Workload } from "./workload.js";

const ASSUMED_VALUE = 1;
/** Along an axis of a texture that the launch lacks. */
const ASSUMED_TEXELS = 256;
const IMAGE_AXES = ["width", "height", "depth"];
/** The key in `Workload.localBytes` for dynamic shared memory that the kernel never touches. */
const UNUSED_SHARED = "(unused shared)";

export type GivenArguments = ReadonlyMap<string, ArgumentValue>;

/** The user's values by argument name, with a list for a whole vector or struct spread over its fields. */
export function givenArguments(kernel: Kernel, spec: Partial<WorkloadSpec>): GivenArguments {
  const given = new Map<string, ArgumentValue>();
  const named = kernel.parameters.filter(({ kind }) => kind === "local" || kind === "sampler");
  const known = [...kernel.arguments, ...named].map(({ name }) => name);
  for (const [name, value] of Object.entries(spec.args ?? {})) {
    const parameter = kernel.parameters.findIndex((candidate) => candidate.name === name);
    const fields = kernel.arguments.filter((argument) => argument.parameter === parameter).map((field) => field.name);
    if (String(value).includes("=")) {
      throw new InputError(`--arg ${name}=${value} holds several arguments. Give each its own --arg.`);
    } else if (known.includes(name)) {
      given.set(name, value);
    } else if (fields.length > 0) {
      const values = String(value).split(",");
      if (values.length !== fields.length) {
        throw new InputError(`${name} has the fields ${listed(fields)}. Give each one, as in --arg ${fields[0]}=1.`);
      }
      fields.forEach((field, index) => given.set(field, values[index]!));
    } else if (parameter >= 0) {
      throw new InputError(
        `${name} is a buffer of ${kernel.name}, and its size is inferred. For its contents, use --buffer.`,
      );
    } else {
      const choices = known.length > 0 ? `Its arguments are ${listed(known)}.` : "It takes only buffers.";
      throw new InputError(`${kernel.name} has no argument ${quoted(name)}.${didYouMean(name, known)} ${choices}`, {
        code: "UNKNOWN_NAME",
        choices: known,
      });
    }
  }
  return given;
}

/** The arguments without a value that an address or a loop depends on, and the integers that a branch depends on. */
export function missingArguments(kernel: Kernel, given: GivenArguments, relevant: readonly boolean[]): string[] {
  const sizing = sizeRelevant(kernel, relevant);
  const deciding = new Set(
    kernel.values.flatMap((value, id) =>
      value.op === "argument" && (isFloat(kernel.arguments[value.argument]!.type) ? sizing : relevant)[id]
        ? [value.argument]
        : [],
    ),
  );
  return kernel.arguments
    .filter((argument, index) => deciding.has(index) && !isLayout(kernel, argument))
    .map(({ name }) => name)
    .filter((name) => !given.has(name));
}

export function bindArguments(
  kernel: Kernel,
  given: GivenArguments,
  launch: Launch,
  notes: Notes,
): (number | bigint)[] {
  const assumed: string[] = [];
  const values = kernel.arguments.map((argument) => {
    const written = given.get(argument.name);
    if (written !== undefined)
      return isFloat(argument.type) ? floatValue(argument, written) : integerValue(argument, written);
    const field = isLayout(kernel, argument) ? argument.name.split(".").at(-1)! : "";
    const size = launch.global[IMAGE_AXES.indexOf(field)];
    if (argument.parameter === undefined) return size === 1 ? ASSUMED_TEXELS : (size ?? 0);
    const value = size ?? ASSUMED_VALUE;
    assumed.push(`${argument.name}=${value}`);
    return value;
  });
  if (assumed.length > 0) notes.assumptions.push(`Arguments are assumed to be ${listed(assumed)} (--arg).`);
  return values;
}

/** The sizes given for `__local` pointers and for dynamic shared memory. */
export function bindLocalBytes(
  kernel: Kernel,
  given: GivenArguments,
  spec: Partial<WorkloadSpec>,
): Map<string, number> {
  const unsized = kernel.regions.filter(({ space, bytes }) => space === "local" && bytes === undefined);
  const sizes = new Map<string, number>();
  for (const { name, kind } of kernel.parameters) {
    if (kind === "local" && given.has(name))
      sizes.set(
        name,
        validate(given.get(name), sharedBytes, () => `--arg ${name}`),
      );
  }
  if (spec.shared === undefined) return sizes;
  const open = unsized.map(({ name }) => name).filter((name) => !sizes.has(name));
  if (open.length > 1 && kernel.language === "opencl") {
    throw new InputError(
      `--shared could mean ${listed(open, "or")}. Give each its bytes, as in --arg ${open[0]}=1024.`,
    );
  }
  return sizes.set(
    open[0] ?? UNUSED_SHARED,
    validate(spec.shared, sharedBytes, () => "--shared"),
  );
}

/** A workload's arguments in the form in which they are given, so that they can be given again. */
export function writtenArguments({ kernel, argumentValues, localBytes }: Workload): Record<string, number | bigint> {
  const scalars = kernel.arguments.map(({ name, type, unsigned }, index) => {
    const value = argumentValues[index]!;
    if (isFloat(type) || !unsigned) return [name, value];
    return [name, narrowed(BigInt.asUintN(integerBits(type), BigInt(value)))];
  });
  const sizes = [...localBytes].filter(([name]) => kernel.parameters.some((parameter) => parameter.name === name));
  return Object.fromEntries([...scalars, ...sizes]);
}

function narrowed(value: bigint): number | bigint {
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

function isLayout(kernel: Kernel, { parameter }: Argument): boolean {
  return parameter === undefined || kernel.parameters[parameter]?.kind === "image";
}

function floatValue({ name, type }: Argument, written: ArgumentValue): number {
  const value = parseNumber(
    String(written)
      .trim()
      .replace(/(?<=[\d.])[fh]$/i, ""),
  );
  if (value === undefined) throw new InputError(`--arg ${name} must be a finite number, not ${quoted(written)}.`);
  const stored = type === "f64" ? value : type === "f32" ? Math.fround(value) : halfToNumber(numberToHalf(value));
  if (!Number.isFinite(stored))
    throw new InputError(`--arg ${name}=${value} is too large for a ${type.slice(1)}-bit float.`);
  return stored;
}

/** In the form of the kernel's own constants: two's complement read as signed. */
function integerValue({ name, type, unsigned }: Argument, written: ArgumentValue): number | bigint {
  if (/^\s*[+-]?0\d/.test(String(written))) {
    throw new InputError(`--arg ${name}=${written} could be octal or decimal. Drop the leading zero.`);
  }
  if (/^\s*\d{1,3}(,\d{3})+\s*$/.test(String(written))) {
    throw new InputError(
      `--arg ${name} takes one number, without commas. Write ${String(written).replaceAll(",", "")}.`,
    );
  }
  if (typeof written === "number" && Math.abs(written) > Number.MAX_SAFE_INTEGER) {
    throw new InputError(`The argument ${name} is above 2^53, where a plain number loses digits. Put it in quotes.`);
  }
  const value = parseInteger(String(written));
  if (value === undefined) throw new InputError(`--arg ${name} must be a whole number, not ${quoted(written)}.`);
  const bits = integerBits(type);
  const span = 1n << BigInt(bits);
  // The IR does not record whether a struct's field is signed.
  const isField = name.includes(".");
  const least = (unsigned && !isField) || bits === 1 ? 0n : -span / 2n;
  const most = unsigned || isField || bits === 1 ? span - 1n : span / 2n - 1n;
  if (value < least || value > most) {
    throw new InputError(`--arg ${name}=${value} does not fit its type, which holds ${least} to ${most}.`);
  }
  return narrowed(bits === 1 ? value : BigInt.asIntN(bits, value));
}

/** Decimal or hexadecimal with C's suffixes, a count such as 1e6 or 4k, or a truth value. */
function parseInteger(written: string): bigint | undefined {
  const text = written.trim().toLowerCase();
  if (text === "true" || text === "false") return BigInt(text === "true");
  const [, sign, digits] = /^([+-]?)(0x[\da-f]+|\d+)(?:u?l{0,2})$/.exec(text) ?? [];
  if (digits !== undefined) return sign === "-" ? -BigInt(digits) : BigInt(digits);
  const number = parseCount(text);
  return Number.isInteger(number) ? BigInt(number!) : undefined;
}
