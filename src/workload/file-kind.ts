import { type Document, openDocument } from "../support/document.js";
import { InputError } from "../support/errors.js";
import { sameName } from "../support/wording.js";

/** Each kind is known by a field. A pipeline or an application may have a `file` too, so workloads come last. */
const KINDS = [
  { kind: "pipeline", fields: ["stages"], use: "a pipeline. Give it to cotune pipeline, compare, measure or rewrite" },
  { kind: "application", fields: ["kernels"], use: "an application. Give it to cotune predict or cotune compare" },
  { kind: "chip", fields: ["extends", "cpu"], use: "a chip. Give it with --chip" },
  { kind: "tuning", fields: ["params", "KernelSpecification"], use: "a tuning. Give it to cotune tune" },
  { kind: "workload", fields: ["file"], use: "one workload. Give it to cotune predict" },
] as const;

export type FileKind = (typeof KINDS)[number]["kind"] | "source";

export function isDocument(path: string): boolean {
  return /\.(ya?ml|json)$/i.test(path);
}

function kindOf({ data }: Document): (typeof KINDS)[number] | undefined {
  return KINDS.find(({ fields }) => fields.some((field) => sameName(field, Object.keys(data))));
}

/** What a file holds. YAML or JSON with no telling field counts as a workload, whose reader says what it lacks. */
export function fileKind(path: string): FileKind {
  return isDocument(path) ? (kindOf(openDocument(path, "workload file"))?.kind ?? "workload") : "source";
}

/** Opens a file of one kind. A file of another is refused with what it is for, rather than field by field. */
export function openAs(kind: "workload" | "pipeline" | "tuning", path: string): Document {
  const document = openDocument(path, `${kind} file`);
  const found = kindOf(document);
  if (!found || found.kind === kind) return document;
  throw new InputError(`${path} is not a ${kind} file: it describes ${found.use}.`);
}
