import type { Subject } from "../analysis/analysis.js";
import { groupCount } from "../kernel/workload.js";
import { sum } from "../support/sums.js";
import { SLOT_BYTES } from "./addresses.js";
import { CpuRecorder, type ThreadTrace, visitCpuLines } from "./cpu-recorder.js";
import { LEAST_ALLOWANCE, TraceCost } from "./effort.js";
import { NANOSECONDS } from "./queue.js";
import {
  DISPLACEMENT,
  groupAtWork,
  groupShare,
  heaviestEnd,
  type PartTime,
  type PieceTime,
  type Slice,
} from "./slice.js";

/** Neighbouring work-items share lines, so a sample holds whole runs of as many as a line has floats. */
const ITEMS_PER_RUN = 16;
const MOST_ENTRIES_PER_RUN = 2 ** 18;
/** Tracing a block or a lane, in the units of `TraceCost`. */
const EVENT_COST = 0.1;
/** Where in the launch's work each sampled thread starts. */
const STARTS = [4, 2, 6, 1, 5, 3, 7, 0].map((eighths) => eighths / 8);
const STAGGER = 1 / 1009;
/** A sample whose work is this many times off the analysis' has fallen on the edge of a triangle, or the like. */
const UNTYPICAL = 3;
/** How far on such a sample is taken again: no whole number of any likely planes. */
const SECOND_TRY = 0.0723;

interface ThreadSample {
  readonly trace: ThreadTrace;
  readonly share: number;
  readonly measuredShare: number;
}

export interface CpuSlice extends Slice {
  readonly threads: number;
  /** The seconds that one of these threads would need for the whole launch. */
  serialSeconds(times: readonly PieceTime[]): number;
}

/** Traces a stretch of consecutive work-items for each thread of one core, or of the cores that share a cache. */
export class CpuSampler {
  readonly #recorder: CpuRecorder;
  readonly #samples: ThreadSample[] = [];
  readonly #windows: readonly number[];
  readonly #vectorsPerGroup: number;
  readonly #vectorsPerRun: number;

  constructor(
    private readonly subject: Subject,
    slots: readonly number[],
    private readonly budget: number,
  ) {
    this.#recorder = new CpuRecorder(subject, slots);
    const { code, tracer } = this.#recorder;
    this.#vectorsPerGroup = this.#recorder.vectorsPerGroup;
    this.#vectorsPerRun = tracer.hasBarriers ? this.#vectorsPerGroup : Math.ceil(ITEMS_PER_RUN / code.itemsPerVector);
    // A shortened loop would seem to fit caches that the whole one overflows, so loops get more than the budget.
    this.#windows = new TraceCost(subject, "cpu", tracer.skippable).windowsWithin((4 * budget) / this.#vectorsPerRun);
    tracer.warpAllowance = Math.max(LEAST_ALLOWANCE, (4 * budget) / EVENT_COST / this.#vectorsPerRun);
  }

  slice(wanted: number): CpuSlice {
    const { cpu } = this.subject.chip;
    const threads = Math.min(wanted, groupCount(this.subject.workload.launch));
    const active = Math.min(threads, cpu.cores);
    const cores = Math.min(active, Math.max(Math.min(cpu.l2.sharedByCores, 4), threads % active === 0 ? 1 : 2));
    const samples = Array.from(
      { length: Math.round((threads * cores) / active) },
      (_, thread) => (this.#samples[thread] ??= this.#sample(thread)),
    );
    const measuredShare = sum(samples.map((sample) => sample.measuredShare));
    return {
      device: "cpu",
      copies: threads / samples.length,
      active,
      threads,
      concurrentItems: threads,
      share: sum(samples.map(({ share }) => share)),
      measuredShare,
      visitLines: (visit) => samples.forEach(({ trace }) => visitCpuLines(trace, visit)),
      start: (hardware, requester, repeats, now, ended) => {
        const times: PieceTime[] = [];
        hardware.buildCpu(cores, requester).start(
          {
            count: samples.length * repeats,
            width: samples.length,
            trace: (piece) => samples[piece % samples.length]!.trace,
            weight: () => 1 / repeats,
            displacement: (piece) => DISPLACEMENT * (1 + Math.floor(piece / samples.length)),
            pieceEnded: (piece, elapsed, stretch) => (times[piece] = { elapsed, stretch }),
            ended: (time) => ended(time, times),
          },
          now,
        );
      },
      serialSeconds: (times) =>
        sum(times.map(({ elapsed, stretch }) => elapsed * stretch)) / NANOSECONDS / measuredShare,
    };
  }

  #sample(thread: number, shift = 0): ThreadSample {
    const { subject } = this;
    const recorder = this.#recorder;
    const all = groupCount(subject.workload.launch);
    // A buffer larger than its slot wraps round, and threads that are whole slots apart would meet on the same lines.
    const wraps = subject.analysis.buffers.some(({ bytes }) => bytes > SLOT_BYTES);
    const first = groupAtWork(subject, STARTS[thread % STARTS.length]! + shift + (wraps ? thread * STAGGER : 0));
    const end = Math.min(all, first + Math.ceil(all / STARTS.length));
    const spent = (): boolean => recorder.entries + recorder.events * EVENT_COST >= this.budget;
    const runs: { group: number; work: number; entries: number; share?: number }[] = [];
    const groupWork = new Map<number, number>();
    recorder.tracer.setLoopWindows(this.#windows);
    let vector = 0;
    for (let group = first; group < end && !spent(); group++) {
      // Only the first group can be too long to finish.
      const step = group === first ? this.#vectorsPerRun : this.#vectorsPerGroup;
      for (vector = 0; vector < this.#vectorsPerGroup && (vector === 0 || !spent()); vector += step) {
        const work = recorder.record(group, MOST_ENTRIES_PER_RUN, vector, vector + step);
        runs.push({ group, work, entries: recorder.entries, share: recorder.share });
        groupWork.set(group, (groupWork.get(group) ?? 0) + work);
      }
    }
    const warmUp = runs.length < 3 ? 0 : runs.findIndex(({ entries }) => entries > recorder.entries / 4);
    const trace = recorder.take(runs[warmUp - 1]?.entries);
    if (vector < this.#vectorsPerGroup) groupWork.set(first, groupWork.get(first)! + this.#workFrom(first, vector));
    const expected = runs.map(({ group, work }) => (groupShare(subject, group) * work) / groupWork.get(group)!);
    const traced = runs.map(({ share }, run) => share ?? expected[run]!);
    const { dependsOnData } = subject.analysis;
    const isTypical = Math.abs(Math.log(sum(traced) / sum(expected))) < Math.log(UNTYPICAL);
    if (!isTypical && !dependsOnData && shift === 0) return this.#sample(thread, SECOND_TRY);
    const shares = dependsOnData || !isTypical || shift > 0 ? traced : expected;
    return { trace, share: sum(shares), measuredShare: sum(shares.slice(warmUp)) };
  }

  /** The instructions of the rest of a group, counted over the shortest windows. */
  #workFrom(group: number, vector: number): number {
    const recorder = this.#recorder;
    const { tracer } = recorder;
    const { warpAllowance } = tracer;
    tracer.setLoopWindows(this.#windows.map(() => 2));
    tracer.warpAllowance = LEAST_ALLOWANCE;
    const work = recorder.record(group, 0, vector);
    tracer.warpAllowance = warpAllowance;
    recorder.take();
    return work;
  }
}

/** Threads take groups from a queue, so the last round may leave some of them idle. */
export function cpuPartTime(subject: Subject, threads: number, serialSeconds: number): PartTime {
  return (groups) => {
    const count = groups.end - groups.first;
    const perThread = (subject.analysis.workShare(groups) / count) * Math.ceil(count / threads);
    return serialSeconds * Math.max(perThread, heaviestEnd(subject, groups));
  };
}
