import type { Resources } from "../chip/configuration.js";
import type { Slowdowns } from "../plan/co-run.js";
import type { DatasetRow, Origin } from "./dataset.js";
import type { Description } from "./model-inputs.js";

/** A row with its outcome hidden. */
export interface Candidate extends Description {
  readonly config: Resources;
}

/** The rows of one workload, from the fewest resources to the most. */
export interface SweptWorkload {
  readonly id: string;
  readonly family: string;
  readonly origin: Origin;
  readonly rows: readonly DatasetRow[];
}

const byText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

/** A driver's time for a device leaves out what the host spends on starting it and waking again, which a user waits for too. */
function byHostClock(row: DatasetRow): DatasetRow {
  if (row.origin !== "measured" || isCoRun(row)) return row;
  return { ...row, [row.config.gpuLevel > 0 ? "gpuSeconds" : "cpuSeconds"]: row.seconds - row.transferSeconds };
}

/**
 * Groups rows in an order that does not depend on how they were sharded. Of several rows with the same threads and
 * level, as repeated shards or a measured sweep of shares give, the fastest stays.
 */
export function groupRows(rows: readonly DatasetRow[]): SweptWorkload[] {
  const sorted = rows
    .map(byHostClock)
    .sort(
      (a, b) =>
        byText(a.origin, b.origin) ||
        byText(a.workload, b.workload) ||
        a.config.cpuThreads - b.config.cpuThreads ||
        a.config.gpuLevel - b.config.gpuLevel ||
        a.seconds - b.seconds,
    );
  const workloads: (SweptWorkload & { rows: DatasetRow[] })[] = [];
  for (const row of sorted) {
    const { workload: id, family, origin } = row;
    const last = workloads.at(-1);
    if (last?.id !== id || last.origin !== origin) workloads.push({ id, family, origin, rows: [row] });
    else if (!sameResources(last.rows.at(-1)!.config, row.config)) last.rows.push(row);
  }
  return workloads;
}

export function sameResources(a: Resources, b: Resources): boolean {
  return a.cpuThreads === b.cpuThreads && a.gpuLevel === b.gpuLevel;
}

export type Device = "cpu" | "gpu";
export const DEVICES: readonly Device[] = ["cpu", "gpu"];

export function settingOf(device: Device, { cpuThreads, gpuLevel }: Resources): number {
  return device === "cpu" ? cpuThreads : gpuLevel;
}

export function isCoRun({ config }: Candidate): boolean {
  return config.cpuThreads > 0 && config.gpuLevel > 0;
}

/** The rows in which the device runs alone, its fullest setting last. */
export function aloneRows<Row extends Candidate>(rows: readonly Row[], device: Device): Row[] {
  return rows.filter((row) => !isCoRun(row) && settingOf(device, row.config) > 0);
}

export function bestSeconds({ rows }: SweptWorkload): number {
  return Math.min(...rows.map(({ seconds }) => seconds));
}

/** A co-run's slowdowns: as recorded, or else each side's time over what its share takes alone. */
export function slowdownsOf(row: DatasetRow, { rows }: SweptWorkload): Slowdowns | undefined {
  if (row.slowdowns) return row.slowdowns;
  const [cpu, gpu] = DEVICES.map((device) => {
    const alone = aloneRows(rows, device).find(
      ({ config }) => settingOf(device, config) === settingOf(device, row.config),
    );
    const share = device === "gpu" ? row.config.gpuShare : 1 - row.config.gpuShare;
    return alone && share > 0 ? Math.max(1, row[`${device}Seconds`] / (share * alone[`${device}Seconds`])) : undefined;
  });
  return cpu && gpu ? { cpu, gpu } : undefined;
}
