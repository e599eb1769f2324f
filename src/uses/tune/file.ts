import { z } from "zod";
import { openDocument } from "../../support/document.js";
import { besideFile } from "../../support/files.js";
import { validate } from "../../support/schema.js";
import { fileKind, isDocument, openAs } from "../../workload/file-kind.js";
import {
  overridden,
  relativeTo,
  resolveSpec,
  workloadFileSchema,
  type WorkloadSpec,
} from "../../workload/workload-spec.js";
import type { Scalar } from "./expression.js";
import { fromT1 } from "./t1.js";

/** A workload whose launch, arguments and template arguments may be expressions in some parameters. */
export interface TuningSpec extends WorkloadSpec {
  /** Each one's values: a list, or a text such as `16,32` or `range(32, 1025, 32)`. */
  readonly params?: Readonly<Record<string, string | number | readonly (Scalar | boolean)[]>>;
  readonly restrict?: readonly string[];
  /** The configuration that the user has now. Outputs are checked against its. */
  readonly default?: Readonly<Record<string, Scalar | boolean>>;
  /** Buffers that configurations may write differently, such as partial sums. */
  readonly scratch?: readonly string[];
  /** A table of timings that stands in for the device. */
  readonly replay?: string;
}

const scalar = z.union([z.number(), z.string(), z.boolean()], { error: "must be a number or a word" });
const texts = z.union([z.array(z.string()), z.string().transform((text) => [text])], {
  error: "must be a list of texts",
});

const tuningFields = {
  params: z
    .record(z.string(), z.union([z.array(scalar), z.string(), z.number()], { error: "must be a list of values" }))
    .optional()
    .describe("The values of each parameter."),
  restrict: texts.optional().describe("Expressions that a configuration must satisfy."),
  default: z.record(z.string(), scalar).optional().describe("The configuration in use now."),
  scratch: texts.optional().describe("Buffers that configurations may write differently."),
  replay: z.string().optional().describe("A table of timings that stands in for the device."),
};

export const tuningFileSchema = workloadFileSchema.extend({
  ...tuningFields,
  params: tuningFields.params.unwrap().describe("The values of each parameter."),
  shared: z.union([z.number(), z.string()]).optional().describe("Dynamic shared memory per block, in bytes."),
});

/** The spec with its tuning, T1 or workload file, if it names one, read and merged in. */
export function resolveTuning(given: TuningSpec): TuningSpec {
  const { params, restrict, default: usual, scratch, replay } = given;
  const own = validate(
    { params, restrict, default: usual, scratch, replay },
    z.object(tuningFields),
    () => "In the tuning",
  );
  if (!isDocument(given.file)) return { ...given, ...own };
  const stored = storedTuning(given.file);
  return {
    ...overridden(stored, { ...given, file: stored.file }),
    params: { ...stored.params, ...own.params },
    restrict: [...(stored.restrict ?? []), ...(own.restrict ?? [])],
    default: { ...stored.default, ...own.default },
    scratch: [...(stored.scratch ?? []), ...(own.scratch ?? [])],
  };
}

export function workloadOf(spec: TuningSpec): WorkloadSpec {
  return { ...Object.fromEntries(Object.entries(spec).filter(([field]) => !(field in tuningFields))), file: spec.file };
}

function storedTuning(path: string): TuningSpec {
  if (fileKind(path) !== "tuning") return resolveSpec({ file: path });
  const document = openDocument(path, "tuning file");
  if ("KernelSpecification" in document.data) return relativeTo(path, fromT1(document));
  const { data, placeOf } = openAs("tuning", path);
  const stored = relativeTo(path, validate(data, tuningFileSchema, placeOf));
  return { ...stored, replay: stored.replay && besideFile(path, stored.replay) };
}
