import { checkpoint, type Monitor } from "../support/progress.js";
import { groupCount, type Workload } from "../workload/workload.js";
import type { TraceObserver } from "./observer.js";
import { Tracer } from "./tracer.js";

const GROUPS_PER_CHECKPOINT = 64;

/** Per work-group, the bytes of the distinct lines of global and constant memory that it touches. */
export async function workingSets(
  workload: Workload,
  { warpWidth, lineBytes }: { warpWidth: number; lineBytes: number },
  monitor: Monitor = {},
): Promise<number[]> {
  const { sites } = workload.kernel;
  const total = groupCount(workload.launch);
  const tracer = new Tracer(workload, { mode: "address", warpWidth });
  const lines = new Set<number>();
  const ignore = (): void => {};
  const observer: TraceObserver = {
    warp: ignore,
    block: ignore,
    barrier: ignore,
    weigh: ignore,
    access(site, pointers, { count }) {
      const { space, bytes } = sites[site]!;
      if (space !== "global" && space !== "constant") return;
      for (let lane = 0, previous = -1; lane < count; lane++) {
        const last = Math.floor((pointers[lane]! + bytes - 1) / lineBytes);
        for (let line = Math.floor(pointers[lane]! / lineBytes); line <= last; line++) {
          if (line !== previous) lines.add((previous = line));
        }
      }
    },
  };
  const sizes: number[] = [];
  for (let group = 0; group < total; group++) {
    if (group % GROUPS_PER_CHECKPOINT === 0) await checkpoint(monitor, { task: "Tracing groups", done: group, total });
    tracer.runGroup(group, observer);
    sizes.push(lines.size * lineBytes);
    lines.clear();
  }
  return sizes;
}
