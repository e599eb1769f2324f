import type { Kernel, LaunchQuery } from "../../kernel/program.js";
import type { Workload } from "../../workload/workload.js";
import { isRagged } from "./added-arguments.js";
import { missedBarrier, missedExchange } from "./meetings.js";
import type { Throttle } from "./throttle.js";
import { mayWait } from "./waiting.js";

/** Why a rewrite would change what a kernel does, and what to do instead. */
export interface Obstacle {
  readonly line?: number;
  readonly reason: string;
}

/** Meetings that compile to plain loads and stores, or to nothing, and so are found by name. */
const COLLECTIVE =
  /^(async_work_group_|wait_group_events|work_group_|sub_group_|get_sub_group_|intel_sub_group_|__syncwarp|tiled_partition)/;

/** `names` are those that the kernel's source leads to. */
export function findObstacle(workload: Workload, throttle: Throttle, names: ReadonlySet<string>): Obstacle | undefined {
  const { kernel, launch } = workload;
  const meeting = kernel.values.find(({ op }) => op === "barrier" || op === "warp");
  const collective = [...names].find((name) => COLLECTIVE.test(name));
  if (meeting || collective) {
    const line = meeting?.line;
    const meet = `its work-items meet at ${collective ?? (meeting?.op === "warp" ? "a warp exchange" : "a barrier")}`;
    if (throttle.kind === "lanes") {
      return { line, reason: `${meet}, so one cannot do the work of several in turn. Use --throttle persistent` };
    }
    if (isRagged(launch)) {
      return { line, reason: `${meet}, and its last group is not whole. Round --global up to a multiple of --local` };
    }
  }
  const shared = throttle.kind === "lanes" ? kernel.sites.find(({ space }) => space === "local") : undefined;
  if (shared) {
    return {
      line: kernel.values[shared.value]!.line,
      reason:
        "its work-items share local memory with no barrier, and may rely on running in step. Use --throttle persistent",
    };
  }
  const mayDelay = throttle.kind === "lanes" || (throttle.kind !== "none" && !workload.independent);
  const wait = mayDelay ? kernel.loops.find((loop) => mayWait(kernel, loop)) : undefined;
  if (wait) {
    return {
      line: wait.line,
      reason:
        "this loop may wait for another work-item, which a throttle may keep from starting. " +
        "Run it as it is or, if no work-group waits for another, give --independent",
    };
  }
  if (throttle.kind !== "persistent") return undefined;
  const barrier = missedBarrier(workload);
  return barrier ? earlyReturn(barrier.line, "group", "barrier") : warpObstacle(workload);
}

/** A CUDA warp does not wait for lanes that have returned, but in a persistent group they have only gone ahead. */
export function warpObstacle(workload: Workload): Obstacle | undefined {
  const exchange = workload.kernel.language === "cuda" ? missedExchange(workload) : undefined;
  return exchange && earlyReturn(exchange.line, "warp", "exchange");
}

function earlyReturn(line: number, team: string, meeting: string): Obstacle {
  return {
    line,
    reason:
      `with some data or arguments, part of a ${team} may skip this ${meeting} or return before it, and would run into ` +
      `the next group's. Let all reach the ${meeting} and guard only their work, or use --throttle local-memory`,
  };
}

const ANSWERS: Partial<Record<LaunchQuery, string>> = {
  groupId: "its group's index",
  groupCount: "the number of groups",
  globalSize: "the global size",
  offset: "the global offset",
};

/** `probe` is the rewritten kernel, compiled with its place as arguments: any query left in it is not the entry's. */
export function unreplacedQuery(probe: Kernel, { launch }: Workload, throttle: Throttle): Obstacle | undefined {
  const changed: typeof ANSWERS = {
    ...ANSWERS,
    ...(throttle.kind === "lanes" && { localId: "its index in the group", lane: "its lane" }),
    ...(isRagged(launch) && { localSize: "its group's size" }),
  };
  const query = probe.values.find((value) => value.op === "launch" && value.query in changed);
  if (query?.op !== "launch") return undefined;
  return {
    line: query.line,
    reason:
      `it reads ${changed[query.query]} in a way that cannot be redirected, as through assembly, cooperative groups ` +
      `or a pasted name. Use ${probe.language === "cuda" ? "blockIdx, gridDim and threadIdx" : "get_group_id and the like"} by name`,
  };
}
