import type { Sample, Subject } from "../analysis/analysis.js";
import { instructionsIn } from "../analysis/executions.js";
import { randomAt } from "../support/random.js";
import { sum } from "../support/sums.js";
import { groupCount, volume } from "../workload/workload.js";
import type { ActiveLanes, TraceObserver } from "./observer.js";
import { SiteRecorder } from "./site-recorder.js";
import { Tracer } from "./tracer.js";

/** One group is taken from each of this many equal parts of the launch, as far as the budget goes. */
const PARTS = 64;
const LEAST_GROUPS = 4;
/** Instructions of work-items that a sample may run. A count, so that the sample does not depend on the machine. */
const BUDGET = 1_000_000;
/** Countable loops are cut to a window when one group alone would take more than this. */
const GROUP_BUDGET = BUDGET / 4;
const LEAST_WINDOW = 8;
/** For a loop whose length is not known beforehand. */
const LONGEST_WINDOW = 1024;
/** A kernel that surely ends is stopped here. Any other runs on, so that an endless loop is reported. */
const LIMIT = 30 * BUDGET;
/** A group that may never end is watched only this far until it is known to: it runs many times faster unwatched. */
const SUSPICIOUS = BUDGET;

class SampleTooLong extends Error {}

/** Runs groups spread over the launch, until the budget is spent. Undefined when a group is too long. */
export function takeSample(subject: Subject): Sample | undefined {
  const { workload, chip, analysis } = subject;
  const tracer = new Tracer(workload, {
    mode: "address",
    warpWidth: chip.gpu.warpWidth,
    loopWindows: loopWindows(subject),
  });
  if (analysis.surelyEnds) return visitGroups(subject, tracer, new Recorder(subject, { inAll: LIMIT }));
  return (
    visitGroups(subject, tracer, new Recorder(subject, { inGroup: SUSPICIOUS })) ??
    visitGroups(subject, tracer, new Recorder(subject, {}), (group) => tracer.runGroup(group))
  );
}

function visitGroups(
  subject: Subject,
  tracer: Tracer,
  recorder: Recorder,
  before?: (group: number) => void,
): Sample | undefined {
  const { workload } = subject;
  const groups = groupCount(workload.launch);
  const parts = Math.min(PARTS, groups);
  const visits: Visit[] = [];
  for (const part of spreadOrder(parts)) {
    if (recorder.spent > BUDGET * (visits.length < LEAST_GROUPS ? LEAST_GROUPS : 1)) break;
    // The first and last groups give the ends of the ranges that are walked in order.
    const place = part === 0 ? 0 : (part + randomAt(workload.seed, part)) / parts;
    const group = parts === groups ? part : part === parts - 1 ? groups - 1 : Math.floor(place * groups);
    before?.(group);
    try {
      tracer.runGroup(group, recorder);
    } catch (error) {
      // The groups that came before it are the short ones, and would misrepresent the launch.
      if (error instanceof SampleTooLong) return undefined;
      throw error;
    }
    visits.push({ part, ...recorder.endGroup() });
  }
  return summarize(subject, visits, parts, recorder);
}

/** Both ends, then the middle, then the middles of the halves, and so on. */
function spreadOrder(count: number): number[] {
  const order = new Set([0, count - 1]);
  for (let pieces = 2; order.size < count; pieces *= 2) {
    for (let piece = 1; piece < pieces; piece += 2) order.add(Math.floor((piece * count) / pieces));
  }
  return [...order];
}

function loopWindows({ workload, analysis }: Subject): number[] {
  const { kernel, launch } = workload;
  const windows = analysis.loopTrips.map((trips) => Math.max(1, trips));
  const cost = (): number =>
    volume(launch.local) *
    sum(
      analysis.blockExecutions.map((executions, block) =>
        kernel.loops.reduce(
          (work, { header, latch }, loop) =>
            block >= header && block <= latch ? (work * windows[loop]!) / Math.max(1, analysis.loopTrips[loop]!) : work,
          executions * instructionsIn(kernel, block),
        ),
      ),
    );
  while (cost() > GROUP_BUDGET && Math.max(...windows) > LEAST_WINDOW)
    windows[windows.indexOf(Math.max(...windows))]! /= 2;
  return windows.map((window, loop) => (window < analysis.loopTrips[loop]! ? Math.ceil(window) : LONGEST_WINDOW));
}

interface GroupCounts {
  /** Per block: executions by work-items, and the lanes that the warps running it had. */
  readonly executions: Float64Array;
  readonly lanes: Float64Array;
  readonly entries: Float64Array;
}

interface Visit extends GroupCounts {
  readonly part: number;
}

class Recorder implements TraceObserver {
  readonly sites: SiteRecorder[];
  spent = 0;
  readonly #instructions: number[];
  /** Per block, the loop that it is the header of, or -1. */
  readonly #headed: number[];
  readonly #latches: number[];
  readonly #width: number;
  readonly #limits: { readonly inAll: number; readonly inGroup: number };
  #limit = 0;
  #counts: GroupCounts;
  #weight = 1;
  #warp = 0;
  /** Per warp, the last block that it ran. */
  readonly #previous: number[] = [];

  constructor({ workload: { kernel, launch }, chip }: Subject, { inAll = Infinity, inGroup = Infinity }) {
    this.#limits = { inAll, inGroup };
    this.sites = kernel.sites.map((site) => new SiteRecorder(site, chip));
    this.#instructions = kernel.blocks.map((_, block) => instructionsIn(kernel, block));
    this.#headed = kernel.blocks.map((_, block) => kernel.loops.findIndex(({ header }) => header === block));
    this.#latches = kernel.loops.map(({ latch }) => latch);
    this.#width = Math.min(chip.gpu.warpWidth, volume(launch.local));
    this.#counts = this.#startGroup();
  }

  warp(index: number): void {
    this.#warp = index;
    this.#weight = 1;
  }

  block(block: number, { count }: ActiveLanes): void {
    this.#counts.executions[block]! += count * this.#weight;
    this.#counts.lanes[block]! += this.#width * this.#weight;
    this.spent += count * this.#instructions[block]!;
    if (this.spent > this.#limit) throw new SampleTooLong();
    const loop = this.#headed[block]!;
    if (loop >= 0 && this.#previous[this.#warp]! < block) this.#counts.entries[loop]! += count * this.#weight;
    this.#previous[this.#warp] = block;
  }

  access(site: number, pointers: Float64Array, active: ActiveLanes): void {
    this.sites[site]!.request(pointers, active, this.#warp, this.#weight);
  }

  barrier(): void {}

  weigh(weight: number): void {
    this.#weight = weight;
  }

  endGroup(): GroupCounts {
    const counts = this.#counts;
    this.#counts = this.#startGroup();
    for (const site of this.sites) site.endGroup();
    return counts;
  }

  #startGroup(): GroupCounts {
    this.#limit = Math.min(this.#limits.inAll, this.spent + this.#limits.inGroup);
    const blocks = this.#instructions.length;
    return {
      executions: new Float64Array(blocks),
      lanes: new Float64Array(blocks),
      entries: new Float64Array(this.#latches.length),
    };
  }
}

/** Each part of the launch is taken to be like the nearest one that was visited. */
function summarize(
  { workload: { kernel, launch } }: Subject,
  visits: readonly Visit[],
  parts: number,
  recorder: Recorder,
): Sample {
  const nearest = Array.from({ length: parts }, (_, part) =>
    visits.reduce((best, visit) => (Math.abs(visit.part - part) < Math.abs(best.part - part) ? visit : best)),
  );
  const total = (counts: keyof GroupCounts, index: number): number =>
    sum(nearest.map((visit) => visit[counts][index]!));
  const items = (parts * volume(launch.global)) / groupCount(launch);
  return {
    groups: visits.length,
    blockExecutions: kernel.blocks.map((_, block) => total("executions", block) / items),
    activeLanes: kernel.blocks.map((_, block) => total("executions", block) / total("lanes", block) || 1),
    loopTrips: kernel.loops.map(
      ({ header }, loop) => total("executions", header) / Math.max(1, total("entries", loop)),
    ),
    sites: recorder.sites.map((site) => site.summary(visits.length)),
    work: nearest.map(({ executions }) =>
      sum(kernel.blocks.map((_, block) => executions[block]! * instructionsIn(kernel, block))),
    ),
  };
}
