// The 60 launches that were measured on an H100 and its host, and their measurements.
import { readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { loadSubject } from "../dist/advise/subject.js";
import { packageFile } from "../dist/support/package-files.js";

const folder = (...parts) => packageFile("data", "measurements", "h100", ...parts);

export const launches = JSON.parse(readFileSync(folder("workloads.json"), "utf8"));

/** The rows of one of the CSV files, by workload. */
export function measurements(name) {
  const rows = parse(readFileSync(folder(`${name}.csv`)), { columns: true, cast: true });
  return new Map(launches.map(({ id }) => [id, rows.filter(({ workload }) => workload === id)]));
}

const bands = new Map();

/** Only the sparse kernel's column indices decide addresses. */
function buffersOf({ id, buffers, args: { n, slots } }) {
  if (!buffers.columns) return {};
  if (buffers.columns.fill.includes("random")) return { columns: `random:0:${n}` };
  const column = (_, at) => ((at % n) + 97 * (Math.floor(at / n) - slots / 2) + n) % n;
  if (!bands.has(id)) bands.set(id, new Int32Array(n * slots).map(column));
  return { columns: bands.get(id) };
}

/** As it was timed: warm, and with the data on the device unless `overrides` says otherwise. */
export function subjectOf(launch, chip, overrides = {}) {
  const { id, kernel, global, args } = launch;
  const local = overrides.local ?? launch.local;
  const spec = { name: id, file: folder("kernels", kernel), global, local, args, buffers: buffersOf(launch) };
  const defines = readFileSync(spec.file, "utf8").includes("TILE") ? [`TILE=${local[0]}`] : [];
  return loadSubject({ ...spec, defines, warm: true, dataOn: "device", ...overrides }, chip);
}

/** The measured time of a co-run at any share, linear between the shares that were measured. */
export function coRunMilliseconds(rows, share) {
  const above = Math.max(
    1,
    rows.findIndex(({ gpu_share }) => gpu_share >= share),
  );
  const [low, high] = [rows[above - 1], rows[above]];
  return low.time_ms + ((high.time_ms - low.time_ms) * (share - low.gpu_share)) / (high.gpu_share - low.gpu_share);
}
