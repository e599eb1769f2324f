import type { Monitor } from "../index.js";
import { formatAssumptions, paragraphs } from "../report/format.js";
import type { JsonFlag } from "./options.js";

interface Remarks {
  readonly assumptions?: readonly string[];
  readonly warnings?: readonly string[];
}

/** Prints a result as JSON, or as text followed by its assumptions. Its warnings go to stderr either way. */
export function print<Result extends object>(
  result: Result,
  { json }: JsonFlag,
  text: (result: Result) => string,
): void {
  const { assumptions = [], warnings = [] } = result as Remarks;
  warnings.forEach(warn);
  const output = json
    ? JSON.stringify(result, finite, 2)
    : paragraphs(text(result).trimEnd(), formatAssumptions(assumptions));
  process.stdout.write(`${output}\n`);
}

function warn(message: string): void {
  console.error(`warning: ${message}`);
}

/** JSON would turn NaN and Infinity into a null that looks like an answer. */
function finite(key: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) throw new RangeError(`The result's ${key} is ${value}.`);
  return typeof value === "bigint" ? String(value) : value;
}

const LOG_INTERVAL_MS = 10_000;
/** A job that is over sooner shows no bar. */
const QUIET_MS = 500;

/** Runs a long job with a progress bar on stderr. Away from a terminal, that is a line every ten seconds. */
export async function withProgress<Result>(job: (monitor: Monitor) => Promise<Result>): Promise<Result> {
  const { SingleBar, Presets } = (await import("cli-progress")).default;
  const format = "{task} {bar} {value}/{total}, {eta_formatted} left";
  const options = { format, barsize: 30, etaBuffer: 200, noTTYOutput: true, notTTYSchedule: LOG_INTERVAL_MS };
  // The cursor and line wrapping are left alone, so that Ctrl-C needs no handler and works during any computation.
  const bar = new SingleBar(
    { ...options, clearOnComplete: process.stderr.isTTY, linewrap: true },
    Presets.shades_classic,
  );
  const visibleFrom = performance.now() + (process.stderr.isTTY ? QUIET_MS : LOG_INTERVAL_MS);
  let shown: string | undefined;
  const onProgress: Monitor["onProgress"] = ({ task, done, total }) => {
    if (performance.now() < visibleFrom) return;
    if (task !== shown) {
      bar.stop();
      bar.start(total, done, { task });
      shown = task;
    }
    bar.setTotal(total);
    bar.update(done);
  };
  try {
    return await job({ onProgress });
  } finally {
    bar.stop();
  }
}
