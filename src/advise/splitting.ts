// The library's partitioning and scheduling. What needs the simulator is loaded on first use.
import type { Timing } from "./partition/next-share.js";
import type * as applications from "./application/load.js";
import type * as rankings from "./application/rank.js";
import type * as kernels from "./partition/from-kernel.js";
import type * as schedules from "./schedule.js";

export type { Timing };
export {
  type Schedule,
  SCHEDULE_ALGORITHMS,
  scheduleGroups,
  type ScheduleProblem,
} from "../analytic/schedule/schedule.js";
export type { LoadedApplication } from "./application/load.js";
export type { ApplicationRanking } from "./application/rank.js";
export { writePartitionOrder, writeScheduleOrder } from "./group-order.js";
export type { KernelPartition, PartitionOptions } from "./partition/from-kernel.js";
export { type OwnTimings, partitionFromTimings, type TimedPartition } from "./partition/from-timings.js";
export { parseSizes, readSizes } from "./read-sizes.js";
export type { KernelSchedule, ScheduleOptions } from "./schedule.js";

export const readTimings = async (path: string): Promise<Timing[]> =>
  (await import("./partition/read-timings.js")).readTimings(path);

export const partition: typeof kernels.partition = async (...args) =>
  (await import("./partition/from-kernel.js")).partition(...args);

export const schedule: typeof schedules.schedule = async (...args) => (await import("./schedule.js")).schedule(...args);

export const loadApplication: typeof applications.loadApplication = async (...args) =>
  (await import("./application/load.js")).loadApplication(...args);

export const predictApplication: typeof rankings.predictApplication = async (...args) =>
  (await import("./application/rank.js")).predictApplication(...args);

export const compareApplication: typeof rankings.compareApplication = async (...args) =>
  (await import("./application/rank.js")).compareApplication(...args);
