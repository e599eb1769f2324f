import type { Subject } from "../analysis/analysis.js";
import { waves as wavesOf } from "../plan/group-costs.js";
import { groupCount, volume } from "../kernel/workload.js";
import { sum } from "../support/sums.js";
import { LEAST_ALLOWANCE, TraceCost, WARP_COST } from "./effort.js";
import { GpuRecorder } from "./gpu-recorder.js";
import { type GroupTrace, visitGpuLines } from "./gpu-trace.js";
import { NANOSECONDS } from "./queue.js";
import {
  DISPLACEMENT,
  groupAtWork,
  groupShare,
  heaviestEnd,
  type PartTime,
  type PieceTime,
  type Slice,
  type SliceRun,
} from "./slice.js";

const MOST_WAVES = 24;
/** Beside a group with this many times the mean work, the others say nothing of its pace. */
const OUTSIZED = 16;
const MOST_WORDS_PER_GROUP = 2 ** 19;

export interface GpuSlice extends Slice {
  /** Groups resident on the whole GPU. */
  readonly resident: number;
  /** The seconds that one wave of groups of mean work takes, and what filling and draining the GPU adds once. */
  waveSeconds(run: SliceRun): { wave: number; ramp: number };
}

/** Chooses and traces the groups that one or two units would be dealt over a few waves in mid-launch. */
export class GpuSampler {
  readonly #recorder: GpuRecorder;
  readonly #traces = new Map<number, GroupTrace>();
  readonly #groupCost: number;
  readonly #middle: number;

  constructor(
    private readonly subject: Subject,
    slots: readonly number[],
    private readonly budget: number,
  ) {
    const { groupsPerUnit, warpsPerGroup } = subject.analysis.occupancy;
    const { tracer } = (this.#recorder = new GpuRecorder(subject, slots));
    const cost = new TraceCost(subject, "gpu", tracer.skippable);
    const dealt = Math.ceil(groupCount(subject.workload.launch) / subject.chip.gpu.units);
    const perWarp = budget / (Math.min(groupsPerUnit, dealt) * warpsPerGroup);
    const windows = cost.windowsWithin(perWarp);
    this.#groupCost = warpsPerGroup * (cost.of(windows) + WARP_COST);
    tracer.setLoopWindows(windows);
    tracer.warpAllowance = Math.max(LEAST_ALLOWANCE, 3 * perWarp);
    this.#middle = groupAtWork(subject, 0.5);
  }

  slice(room: number, mostWaves = MOST_WAVES): GpuSlice {
    const { subject } = this;
    const all = groupCount(subject.workload.launch);
    const resident = Math.min(room, all);
    const active = Math.min(subject.chip.gpu.units, resident);
    const units = resident % active === 0 ? 1 : 2;
    // A single wave lasts as long as its fullest unit does.
    const width = (resident === all ? Math.ceil : Math.round)((resident * units) / active);
    const waves = Math.max(
      1,
      Math.min(mostWaves, Math.floor(all / resident), Math.floor(this.budget / (width * this.#groupCost))),
    );
    const groups = this.#dealt(width * waves, units, active);
    // With enough waves, the first only warms up and the last only keeps the units full.
    const weight = (piece: number): number => Number(waves < 4 || (piece >= width && piece < groups.length - width));
    const shares = groups.map((group) => this.#trace(group).share ?? groupShare(subject, group));
    const share = sum(shares);
    const measuredShare = sum(shares.map((part, piece) => part * weight(piece)));
    const { occupancy, localBytes } = subject.analysis;

    return {
      device: "gpu",
      copies: resident === all ? Math.max(1, 1 / share) : resident / width,
      active,
      resident,
      concurrentItems: resident * volume(subject.workload.launch.local),
      share,
      measuredShare,
      visitLines: (visit) =>
        groups.forEach((group, piece) => {
          const trace = this.#trace(group);
          visitGpuLines(trace, (line, sectors, stepWeight) =>
            visit(line, sectors, stepWeight * trace.overrun * weight(piece)),
          );
        }),
      start: (hardware, requester, repeats, now, ended) => {
        const times: PieceTime[] = [];
        hardware.buildGpu(units, requester).start(
          {
            count: groups.length * repeats,
            width,
            groupsPerUnit: occupancy.groupsPerUnit,
            localBytes,
            persistent: room < occupancy.groupsPerUnit * subject.chip.gpu.units,
            trace: (piece) => this.#trace(groups[piece % groups.length]!),
            weight: (piece) => weight(piece % groups.length) / repeats,
            displacement: (piece) => -DISPLACEMENT * Math.floor(piece / groups.length),
            pieceEnded: (piece, elapsed, stretch) => (times[piece] = { elapsed, stretch }),
            ended: (time) => ended(time, times),
          },
          now,
        );
      },
      waveSeconds: ({ makespan, times, tally }) => {
        const lasted = times.map(({ elapsed, stretch }) => elapsed * stretch);
        const whole = Math.max((makespan * sum(lasted)) / sum(times.map(({ elapsed }) => elapsed)), ...lasted);
        // Some of the queueing that a loop's window causes falls on steps outside it, and is not scaled up with it.
        const unitBusy = (Math.max(tally.issueBusy, tally.l1Busy) * resident) / all;
        const sharedBusy = (Math.max(tally.l2Busy, tally.llcBusy, tally.dramBusy, tally.activateBusy) * resident) / all;
        const atLeastBusy = (time: number): number => Math.max(time, unitBusy / active, sharedBusy) / NANOSECONDS;
        if (resident === all) return { wave: atLeastBusy(whole), ramp: 0 };
        // Little's law: each place that a group can take turns out work at its own rate.
        const wave =
          waves === 1
            ? width / all / sum(lasted.map((time, piece) => shares[piece]! / time))
            : sum(lasted.map((time, piece) => time * weight(piece))) / (measuredShare * all);
        const ramp = waves < 4 ? 0 : Math.max(0, whole - (wave * share * all) / width);
        // The slice's copies may add up to a few more or fewer units than there are, which tells as far as they are busy.
        const built = (units * resident) / width;
        const busy = Math.min(1, unitBusy / (built * wave));
        return { wave: atLeastBusy(wave * (1 + busy * (built / active - 1))), ramp: ramp / NANOSECONDS };
      },
    };
  }

  /** Groups go to units in turn, so a unit's are `active` apart. Takes the unit that is dealt the most work. */
  #dealt(count: number, units: number, active: number): number[] {
    const all = groupCount(this.subject.workload.launch);
    const span = Math.ceil(count / units) * active;
    const start = Math.max(0, Math.min(this.#middle - (this.#middle % active), all - span));
    const dealtTo = (unit: number): number[] =>
      Array.from(
        { length: count },
        (_, piece) => (start + unit + Math.floor(piece / units) * active + (piece % units)) % all,
      );
    if (span < all) return dealtTo(this.#middle % active);
    const work = (unit: number): number => sum(dealtTo(unit).map((group) => groupShare(this.subject, group)));
    const works = Array.from({ length: active }, (_, unit) => work(unit));
    return dealtTo(works.findIndex((amount) => amount >= Math.max(...works) * 0.999));
  }

  #trace(group: number): GroupTrace {
    let trace = this.#traces.get(group);
    if (!trace) this.#traces.set(group, (trace = this.#recorder.record(group, MOST_WORDS_PER_GROUP)));
    return trace;
  }
}

/**
 * Whole waves, then a last one that is only partly full: it cannot beat `lone`, the time of one mean group with the GPU
 * to itself, and nears a whole wave's time as it fills.
 */
export function gpuPartTime(
  subject: Subject,
  resident: number,
  { wave, ramp }: { wave: number; ramp: number },
  lone: number,
): PartTime {
  const all = groupCount(subject.workload.launch);
  return (groups) => {
    const count = groups.end - groups.first;
    if (count === all && resident === all) return wave;
    const inWaves = wavesOf(count, { slots: resident, loneGroupShare: Math.min(1, lone / wave) });
    const heaviness = Math.max(1e-3, (subject.analysis.workShare(groups) * all) / count);
    const heaviest = heaviestEnd(subject, groups) * all;
    return Math.max(
      inWaves * wave * heaviness + (count >= resident ? ramp : 0),
      (heaviest > OUTSIZED ? lone : Math.min(lone, wave)) * heaviest,
    );
  };
}
