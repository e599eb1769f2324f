import { availableParallelism, loadavg } from "node:os";

/** Ask before timing anything, since the timing itself raises the load. */
export function busyMachineWarnings(): string[] {
  const load = loadavg()[0]!;
  if (load < availableParallelism()) return [];
  return [`This machine is busy (load average ${load.toFixed(1)}), so its CPU seems slower than it is.`];
}
