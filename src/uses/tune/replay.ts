import { gunzipSync } from "node:zlib";
import { MAX_CSV_BYTES, parseCsv } from "../../support/csv.js";
import { InputError } from "../../support/errors.js";
import { decodeText, readBytes } from "../../support/files.js";
import { isMapping } from "../../support/schema.js";
import type { Scalar } from "./expression.js";
import type { Params } from "./space.js";

/** What one run gave. */
export type Run = { readonly seconds: number } | { readonly failure: string };

export interface RecordedRun {
  readonly params: Params;
  readonly run: Run;
}

const WHAT = "table of timings";
const UNITS: Readonly<Record<string, number>> = {
  s: 1,
  seconds: 1,
  us: 1e-6,
  microseconds: 1e-6,
  ns: 1e-9,
  nanoseconds: 1e-9,
};

/** Reads a Kernel Tuner cache, a T4 file or a CSV file, packed by gzip or not. `names` are the parameters, if known. */
export function readReplay(path: string, names: readonly string[]): RecordedRun[] {
  const text = decodeText(unpacked(path), path, WHAT);
  const runs = text.trimStart().startsWith("{") ? fromJson(parsedJson(text, path), path) : fromCsv(text, path, names);
  if (runs.length === 0) throw new InputError(`${path} holds no timings.`);
  return runs;
}

function unpacked(path: string): Uint8Array {
  const bytes = readBytes(path, WHAT, MAX_CSV_BYTES);
  if (!/\.gz$/i.test(path)) return bytes;
  try {
    return gunzipSync(bytes, { maxOutputLength: 2 * MAX_CSV_BYTES });
  } catch (cause) {
    throw new InputError(
      `${path} is not a whole gzip file of at most ${(2 * MAX_CSV_BYTES) / 2 ** 20} MiB. Unpack it, and cut it down.`,
      { cause },
    );
  }
}

/** Kernel Tuner adds a line for each run and closes its cache only at the end, so an interrupted one stops anywhere. */
function parsedJson(text: string, path: string): unknown {
  const plain = text.replace(/(?<=[:,[]\s*)-?(?:NaN|Infinity)\b/g, "null");
  const endings = [plain];
  for (let end = plain.lastIndexOf("}"); end > 0 && endings.length < 4; end = plain.lastIndexOf("}", end - 1))
    endings.push(`${plain.slice(0, end + 1)}}}`);
  for (const whole of endings) {
    try {
      return JSON.parse(whole);
    } catch {
      continue;
    }
  }
  throw new InputError(`${path} is not valid JSON, even as a cache that was cut short.`);
}

function runOf(time: unknown, unit = 1e-3): Run {
  // Old caches mark a failure by a time of 1e20.
  if (typeof time === "number" && time > 0 && time < 1e15) return { seconds: time * unit };
  return { failure: `The table records ${typeof time === "string" && time ? time : "a failure"}.` };
}

function scalarOf(value: unknown): Scalar {
  if (typeof value === "boolean") return Number(value);
  return /^-?\d+(?:\.0+)?$/.test(String(value)) || typeof value === "number" ? Number(value) : String(value);
}

function fromJson(data: unknown, path: string): RecordedRun[] {
  const { cache, tune_params_keys: keys, results, metadata } = isMapping(data) ? data : ({} as Record<string, unknown>);
  const picked = (row: Record<string, unknown>, names: readonly string[]): Params =>
    Object.fromEntries(names.map((name) => [name, scalarOf(row[name])]));
  if (isMapping(cache) && Array.isArray(keys))
    return Object.values(cache)
      .filter(isMapping)
      .map((row) => ({ params: picked(row, keys), run: runOf(row["time"]) }));
  if (!Array.isArray(results))
    throw new InputError(
      `${path} is neither a Kernel Tuner cache, which has "cache", nor a T4 file, which has "results".`,
    );
  return results.filter(isMapping).flatMap(({ configuration, invalidity, measurements, objectives, times }) => {
    // cotune also lists what it only predicted.
    if (!isMapping(configuration) || String(objectives) === "predicted_time") return [];
    const time = [measurements]
      .flat()
      .filter(isMapping)
      .find(({ name }) => /^time$/i.test(String(name)));
    const runtimes = (isMapping(times) && Array.isArray(times["runtimes"]) ? times["runtimes"] : []) as number[];
    const value = time?.["value"] ?? runtimes.reduce((sum, each) => sum + each, 0) / runtimes.length;
    const unit = UNITS[String(time?.["unit"] || (isMapping(metadata) && metadata["timeunit"]))];
    return {
      params: picked(configuration, Object.keys(configuration)),
      run: runOf((invalidity ?? "correct") === "correct" ? value : `the failure "${invalidity}"`, unit),
    };
  });
}

function fromCsv(text: string, path: string, names: readonly string[]): RecordedRun[] {
  const { columns, rows } = parseCsv(text, path, WHAT, ["time_ms"], names);
  const own = columns.filter((column) => (names.length > 0 ? names.includes(column) : column !== "time_ms"));
  return rows.map((row) => ({
    params: Object.fromEntries(own.map((name) => [name, scalarOf(row.text(name))])),
    run: runOf(/^[\d.,]/.test(row.text("time_ms")) ? row.number("time_ms") : row.text("time_ms")),
  }));
}
