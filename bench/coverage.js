// Counts the workload files on which `features` and `simulate` succeed, and says what went wrong with the others.
// Usage: node bench/coverage.js FOLDER...
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { isMainThread } from "node:worker_threads";
import { Piscina } from "piscina";
import { features, InputError, loadSubject, simulate } from "../dist/index.js";

const PATIENCE_SECONDS = 120;
const OUTCOMES = ["works", "refused", "crashed", "hung"];

function refuseNonFinite(key, value) {
  if (typeof value === "number" && !Number.isFinite(value)) throw new Error(`${key} is ${value}`);
  return value;
}

export default async function attempt(file) {
  try {
    const subject = await loadSubject({ file });
    JSON.stringify([features(subject), simulate(subject)], refuseNonFinite);
    return { outcome: "works" };
  } catch (error) {
    return error instanceof InputError
      ? { outcome: "refused", why: error.message }
      : { outcome: "crashed", why: error.stack };
  }
}

if (isMainThread) {
  const pool = new Piscina({ filename: import.meta.url, maxThreads: 1 });
  const rows = [];
  for (const folder of process.argv.slice(2)) {
    const outcomes = [];
    for (const name of readdirSync(folder).filter((each) => /\.(ya?ml|json)$/.test(each))) {
      const file = join(folder, name);
      const { outcome, why } = await pool
        .run(file, { signal: AbortSignal.timeout(PATIENCE_SECONDS * 1000) })
        .catch((error) => ({ outcome: error.name === "AbortError" ? "hung" : "crashed", why: error.message }));
      if (why) console.error(`${file} ${outcome}: ${why}`);
      outcomes.push(outcome);
    }
    rows.push([folder, outcomes.length, ...OUTCOMES.map((kind) => outcomes.filter((each) => each === kind).length)]);
  }
  const header = ["Folder", "Kernels", "Work", "Refused with a message", "Crash or NaN", `Over ${PATIENCE_SECONDS} s`];
  for (const row of [header, header.map(() => "---"), ...rows]) console.log(`| ${row.join(" | ")} |`);
  await pool.destroy();
}
