import * as z from "zod";
import { InputError } from "./errors.js";
import { type Dimension, formatQuantity, parseCount, parseNumber, parseQuantity } from "./units.js";
import { didYouMean, listed, quoted, sameName } from "./wording.js";

export type FieldPath = readonly PropertyKey[];
/** Where a field was written, such as "my.yaml:12". */
export type PlaceOf = (path: FieldPath) => string;

const MOST_FAULTS = 5;

/** The `format` field of every stored file. */
export const formatVersion = z
  .literal(1, { error: ({ input }) => `is ${String(input)}, but this release of cotune reads format 1` })
  .optional()
  .describe("The version of this file format.");

const dimensions = z.registry<{ dimension: Dimension }>();

/** A number in base units or a text with a unit, such as "4 MiB", from `least` to `most`. */
export function quantity(dimension: Dimension, least: number, most: number): z.ZodType<number, number | string> {
  const shown = (value: number): string => formatQuantity(value, dimension);
  const wanted = `must be a ${dimension} from ${shown(least)} to ${shown(most)}`;
  const schema = z.union([z.number(), z.string()], { error: wanted }).transform((written, context) => {
    const value = typeof written === "number" ? written : parseQuantity(written, dimension);
    if (value !== undefined && value >= least && value <= most) {
      if (dimension !== "size" || Number.isInteger(value)) return value;
    }
    context.addIssue(`${wanted}, not ${value === undefined ? quoted(written) : shown(value)}`);
    return z.NEVER;
  });
  dimensions.add(schema, { dimension });
  return schema;
}

/** Defined for the schemas that `quantity` makes. */
export function dimensionOf(schema: z.core.$ZodType): Dimension | undefined {
  const isWrapped = schema instanceof z.ZodOptional || schema instanceof z.ZodDefault;
  return dimensions.get(isWrapped ? schema.unwrap() : schema)?.dimension;
}

export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

/** The schemas that a value may have to satisfy, without their optional, default, union and transform wrappers. */
function alternatives(schema: z.core.$ZodType): z.core.$ZodType[] {
  if (schema instanceof z.ZodUnion) return schema.options.flatMap(alternatives);
  if (schema instanceof z.ZodPipe) return alternatives(schema.in instanceof z.ZodTransform ? schema.out : schema.in);
  const { innerType } = schema._zod.def as { innerType?: z.core.$ZodType };
  return innerType ? alternatives(innerType) : [schema];
}

export function fieldsOf(schema: z.core.$ZodType): Record<string, z.ZodType> {
  return Object.assign(
    {},
    ...alternatives(schema).map((option) => (option instanceof z.ZodObject ? option.shape : {})),
  );
}

/** The schema of one field or item. */
export function schemaAt(schema: z.core.$ZodType, key: PropertyKey): z.core.$ZodType {
  for (const option of alternatives(schema)) {
    if (option instanceof z.ZodArray && typeof key === "number") return option.element;
    if (option instanceof z.ZodRecord && typeof key === "string") return option.valueType;
  }
  const fields = fieldsOf(schema);
  return Object.hasOwn(fields, key) ? fields[String(key)]! : z.unknown();
}

/** Respells keys, enumerated words and quoted numbers as the schema has them, and drops lists that were left empty. */
export function respelt(value: unknown, schema: z.core.$ZodType): unknown {
  if (Array.isArray(value)) return value.map((item, index) => respelt(item, schemaAt(schema, index)));
  if (typeof value === "string") return respeltText(value, alternatives(schema));
  if (!isMapping(value)) return value;
  const names = Object.keys(fieldsOf(schema));
  const taken = new Set(Object.keys(value));
  const entries = Object.entries(value).map(([key, field]) => {
    // A second spelling of one key keeps its own, so that it is reported and neither value is lost.
    const proper = sameName(key, names) ?? key;
    const name = taken.has(proper) ? key : proper;
    taken.add(name);
    return [name, respelt(field, schemaAt(schema, name))] as const;
  });
  const isCollection = (option: z.core.$ZodType): boolean =>
    option instanceof z.ZodRecord || option instanceof z.ZodArray;
  return Object.fromEntries(
    entries.filter(([name, field]) => field !== null || !alternatives(schemaAt(schema, name)).every(isCollection)),
  );
}

const TRUTH_VALUES = new Map([
  ["true", true],
  ["yes", true],
  ["on", true],
  ["false", false],
  ["no", false],
  ["off", false],
]);

function respeltText(text: string, options: readonly z.core.$ZodType[]): unknown {
  if (options.some((option) => option instanceof z.ZodString)) return text;
  const words = options.flatMap((option) => (option instanceof z.ZodEnum ? option.options : []));
  const truth = options.some((option) => option instanceof z.ZodBoolean)
    ? TRUTH_VALUES.get(text.trim().toLowerCase())
    : undefined;
  const takesNumber = options.some((option) => option instanceof z.ZodNumber || option instanceof z.ZodLiteral);
  const takesCount = options.some((option) => option instanceof z.ZodNumber && option.isInt);
  const number = takesCount ? parseCount(text) : takesNumber ? parseNumber(text) : undefined;
  return sameName(text, words.map(String)) ?? truth ?? number ?? text;
}

/** Checks a value against a schema. Each fault is reported with its place and its field's name. */
export function validate<Schema extends z.ZodType>(value: unknown, schema: Schema, placeOf: PlaceOf): z.output<Schema> {
  const result = schema.safeParse(respelt(value, schema), { error: complaint, reportInput: true, jitless: true });
  if (result.success) return result.data;
  const isStray = (issue: z.core.$ZodIssue): number => Number(issue.code === "unrecognized_keys");
  const issues = result.error.issues.toSorted((a, b) => isStray(b) - isStray(a));
  const lines = issues.flatMap((issue) => faults(issue, schema, placeOf));
  const rest = lines.length > MOST_FAULTS ? [`(and ${lines.length - MOST_FAULTS} more)`] : [];
  const missing = issues.filter(({ input, code }) => input === undefined && code !== "custom");
  throw new InputError([...lines.slice(0, MOST_FAULTS), ...rest].join("\n"), {
    code: "INVALID_FIELD",
    missing: missing.length > 0 ? missing.map(({ path }) => path.join(".")) : undefined,
    choices: issues[0]!.code === "invalid_value" ? issues[0]!.values.map(String) : undefined,
  });
}

function faults(issue: z.core.$ZodIssue, schema: z.ZodType, placeOf: PlaceOf): string[] {
  if (issue.code !== "unrecognized_keys") {
    // In { n: 65,536 } the comma begins a field called 536.
    const remedy = /^\d{3}$/.test(String(issue.path.at(-1)))
      ? "Write numbers without commas"
      : "Give it a value or remove it";
    const absence = issue.input === null ? `is empty. ${remedy}` : "is missing";
    const isAbsent = (issue.input ?? undefined) === undefined && issue.code !== "custom";
    return [`${placeOf(issue.path)}: ${issue.path.join(".") || "it"} ${isAbsent ? absence : issue.message}.`];
  }
  const known = Object.keys(fieldsOf(issue.path.reduce(schemaAt, schema)));
  const choices = ` The fields here are ${listed(known)}.`;
  return issue.keys.map((key, index) => {
    const path = [...issue.path, key];
    if (sameName(key, known)) return `${placeOf(path)}: ${path.join(".")} is given twice. Keep one.`;
    const hint = didYouMean(key, known) || (index === 0 ? choices : "");
    return `${placeOf(path)}: there is no field ${quoted(path.join("."))}.${hint}`;
  });
}

const TYPE_NAMES: Record<string, string> = {
  int: "a whole number",
  number: "a number",
  string: "text",
  boolean: "true or false",
  array: "a list",
  tuple: "a list",
  object: "a set of `name: value` lines",
  record: "a set of `name: value` lines",
};

function complaint(issue: z.core.$ZodRawIssue): string | undefined {
  const given = typeof issue.input === "object" ? "" : `, not ${quoted(issue.input)}`;
  const unit = issue.origin === "array" ? " in length" : "";
  switch (issue.code) {
    case "invalid_type":
      return `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}${given}`;
    case "invalid_value":
      return `must be ${listed(issue.values.map(String), "or")}${given}`;
    case "too_small":
      if (issue.origin === "string") return "must not be empty";
      return `must be ${issue.inclusive ? "at least" : "above"} ${issue.minimum}${unit}${given}`;
    case "too_big":
      return `must be ${issue.inclusive ? "at most" : "below"} ${issue.maximum}${unit}${given}`;
    default:
      return `is not valid${given && `: ${quoted(issue.input)}`}`;
  }
}
