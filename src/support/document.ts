import { isMap, isNode, isPair, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml";
import type * as z from "zod";
import { InputError } from "./errors.js";
import { readText } from "./files.js";
import { type FieldPath, isMapping, type PlaceOf, validate } from "./schema.js";
import { KiB } from "./units.js";
import { quoted, sameName, withArticle } from "./wording.js";

const MAX_DOCUMENT_BYTES = 256 * KiB;
/** Text that is copied from a web page has no-break spaces in its indentation and after its colons. */
const PASTED_SPACES = /(?<=^|:)[ \u00a0]+/gm;

/** 010 is 8 in C and 10 in YAML, and 1.000 may be a thousand. They stay text, to be judged as a flag's value is. */
const DOUBTFUL_NUMBER = /^[+-]?0\d+$|^[1-9]\d{0,2}\.000$/;
/** A macro that is 2.0 must not reach the compiler as 2, nor one of 64 bits as a double's digits. */
const SMALL_INTEGER = /^[+-]?\d{1,15}$|^0x[\da-f]{1,13}$/i;

export interface Document {
  readonly data: Record<string, unknown>;
  readonly placeOf: PlaceOf;
}

/** Reads a YAML or JSON file that people write by hand. `what` names its kind in messages, such as "chip file". */
export function readDocument<Schema extends z.ZodType>(path: string, what: string, schema: Schema): z.output<Schema> {
  const { data, placeOf } = openDocument(path, what);
  return validate(data, schema, placeOf);
}

/** The same, not yet checked against a schema. */
export function openDocument(path: string, what: string): Document {
  const lineCounter = new LineCounter();
  const text = readText(path, what, MAX_DOCUMENT_BYTES).replace(PASTED_SPACES, (spaces) => " ".repeat(spaces.length));
  const document = parseDocument(text, { lineCounter, prettyErrors: false, logLevel: "silent" });
  const placeAt = (offset?: number): string =>
    offset === undefined ? path : `${path}:${lineCounter.linePos(offset).line}`;
  const [fault] = document.errors;
  if (fault) {
    const line = text.split("\n")[lineCounter.linePos(fault.pos[0]).line - 1] ?? "";
    const reason = /^\s*\/[/*]/.test(line) ? "A comment begins with #" : fault.message;
    throw new InputError(`${placeAt(fault.pos[0])}: ${quoted(line.trim())} is not valid YAML or JSON. ${reason}.`);
  }
  let data: unknown;
  try {
    visit(document, {
      Scalar(_, node, ancestors) {
        const isMacro = ancestors.some((above) => isPair(above) && /^defines$/i.test(String(above.key)));
        const losesType = isMacro && Number.isInteger(node.value) && !SMALL_INTEGER.test(node.source ?? "");
        if (losesType || DOUBTFUL_NUMBER.test(node.source ?? "")) node.value = node.source;
      },
    });
    data = JSON.parse(JSON.stringify(document.toJS(), keepNonFinite));
  } catch (cause) {
    throw new InputError(`${path}: its aliases are undefined, circular or too many.`, { cause });
  }
  if (data === null) throw new InputError(`${path} is empty, but should be ${withArticle(what)}.`);
  if (!isMapping(data)) throw new InputError(`${path} is not ${withArticle(what)}: it has no \`name: value\` lines.`);
  return { data, placeOf: (field) => placeAt(offsetOf(document.contents, field)) };
}

function keepNonFinite(_key: string, value: unknown): unknown {
  return typeof value === "number" && !Number.isFinite(value) ? String(value) : value;
}

/** Where the field is written, or else the nearest field around it. */
function offsetOf(node: unknown, [key, ...rest]: FieldPath): number | undefined {
  if (key === undefined) return undefined;
  if (isSeq(node)) {
    const item = node.items[Number(key)];
    return isNode(item) ? (offsetOf(item, rest) ?? item.range?.[0]) : undefined;
  }
  if (!isMap(node)) return undefined;
  const names = node.items.map((pair) => String(pair.key));
  const pair = node.items[names.indexOf(sameName(String(key), names) ?? "")];
  return isScalar(pair?.key) ? (offsetOf(pair.value, rest) ?? pair.key.range?.[0]) : undefined;
}
