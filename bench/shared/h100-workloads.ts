// The 60 launches that were measured on an H100 and its host, and their measurements.
import { readFileSync } from "node:fs";
import { type Chip, loadSubject, type Subject, type WorkloadSpec } from "../../src/index.js";
import { packageFile } from "../../src/support/package-files.js";
import { readRows } from "./files.js";
import type { ShareCurve } from "./share-curve.js";

export interface Launch {
  readonly id: string;
  readonly name: string;
  readonly kernel: string;
  readonly global: readonly number[];
  readonly local: readonly number[];
  readonly args: Readonly<Record<string, number>>;
  readonly buffers: Readonly<Record<string, { readonly fill: string }>>;
}

type Numbers<Column extends string> = Readonly<Record<Column, number>>;

/** The columns that are used, of each CSV file. */
export interface Tables {
  corun: Numbers<"transfers" | "gpu_share" | "time_ms" | "h2d_bytes" | "d2h_bytes" | "h2d_ms" | "d2h_ms">;
  counters: Numbers<"load_requests" | "load_sectors" | "dram_read_bytes">;
  cpu_threads: Numbers<"threads" | "time_ms">;
  gpu_shapes: Numbers<"local_x" | "local_y" | "local_z" | "is_default" | "time_ms">;
  gpu_throttle: Numbers<"level" | "max_groups_per_sm" | "time_ms"> & { readonly method: string };
}

const folder = (...parts: string[]): string => packageFile("data", "measurements", "h100", ...parts);

/** The kernels to which figures of the preset are fitted. The others are scored. */
export const FITTED_KERNELS = ["acc_xk", "copy", "gemm", "hash_gather", "matvec_col", "poly", "rowsum16", "stencil5"];

export const kernelFile = (name: string): string => folder("kernels", name);

export const launches: readonly Launch[] = JSON.parse(readFileSync(folder("workloads.json"), "utf8"));

export function measurements<Name extends keyof Tables>(name: Name, { id }: Launch): Tables[Name][] {
  const rows = readRows<Tables[Name] & { workload: string }>(folder(`${name}.csv`));
  return rows.filter(({ workload }) => workload === id);
}

/** The co-runs with transfers, by share. A few launches have none. */
export const coRuns = (launch: Launch): Tables["corun"][] =>
  measurements("corun", launch).filter(({ transfers }) => transfers === 1);

export const curveOf = (rows: readonly Tables["corun"][]): ShareCurve =>
  rows.map((row) => ({ gpuShare: row.gpu_share, seconds: row.time_ms / 1e3 }));

const bands = new Map<string, Int32Array>();

/** Only the sparse kernel's column indices decide addresses. */
function buffersOf({ id, buffers, args: { n = 0, slots = 0 } }: Launch): WorkloadSpec["buffers"] {
  if (!buffers.columns) return {};
  if (buffers.columns.fill.includes("random")) return { columns: `random:0:${n}` };
  const column = (_: number, at: number): number => ((at % n) + 97 * (Math.floor(at / n) - slots / 2) + n) % n;
  if (!bands.has(id)) bands.set(id, new Int32Array(n * slots).map(column));
  return { columns: bands.get(id)! };
}

type Overrides = Partial<WorkloadSpec> & { readonly local?: readonly number[] };

export const COLD: Overrides = { warm: false, dataOn: "host" };

/** As it was timed: warm, and with the data on the device unless `overrides` says otherwise. */
export function subjectOf(launch: Launch, chip: Chip, overrides: Overrides = {}): Promise<Subject> {
  const { id, kernel, global, args } = launch;
  const local = overrides.local ?? launch.local;
  const spec = { name: id, file: kernelFile(kernel), global, local, args, buffers: buffersOf(launch) };
  const defines = readFileSync(spec.file, "utf8").includes("TILE") ? [`TILE=${local[0]}`] : [];
  return loadSubject({ ...spec, defines, warm: true, dataOn: "device", ...overrides }, chip);
}
