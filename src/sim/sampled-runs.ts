import type { Subject } from "../analysis/analysis.js";
import type { Slowdowns } from "../plan/co-run.js";
import { sharesLastLevel } from "../chip/chip.js";
import { residentGroups } from "../chip/configuration.js";

import { sum } from "../support/sums.js";
import { AddressSpace, log2 } from "./addresses.js";
import { Backdrop } from "./backdrop.js";
import { cpuPartTime, CpuSampler } from "./cpu-sampler.js";
import { gpuPartTime, GpuSampler } from "./gpu-sampler.js";
import { type Device, Hardware } from "./hardware.js";
import { LineTable } from "./line-table.js";
import { Requester } from "./requester.js";
import type { PartTime, Slice, SliceRun } from "./slice.js";
import { Surroundings } from "./surroundings.js";
import type { Tally } from "./tally.js";

/** One device alone on the launch, at its nominal clock. */
export interface SoloRun extends SliceRun {
  readonly slice: Slice;
  readonly surroundings: Surroundings;

  readonly partTime: PartTime;
}

export interface CoRun {
  readonly slowdowns: Slowdowns;
  readonly tallies: Readonly<Record<Device, Tally>>;
}

interface Entrant {
  readonly slice: Slice;
  readonly surroundings: Surroundings;
  readonly llcShare: number;
  readonly repeats: number;
  readonly startAt: number;
}

const MOST_REPEATS = 3;
const MOST_LOST = 0.98;
/** A cache this many times a sample's lines evicts none of them, so a larger one need not be built. */
const AMPLE = 4;

/** Simulates slices of the devices on samples of the launch, alone and together. Traces are made once. */
export class SampledRuns {
  readonly #slots: readonly number[];
  readonly #tables = { cpu: new LineTable(), gpu: new LineTable() };
  #cpu: CpuSampler | undefined;
  #gpu: GpuSampler | undefined;
  #loneGroupSeconds: number | undefined;

  constructor(
    private readonly subject: Subject,
    private readonly budget: number,
  ) {
    this.#slots = new AddressSpace().slotsOf(subject.workload.kernel);
  }

  cpu(threads: number): SoloRun {
    const slice = (this.#cpu ??= new CpuSampler(this.subject, this.#slots, this.budget / 3)).slice(threads);
    const run = this.#alone(slice);
    return { ...run, partTime: cpuPartTime(this.subject, slice.threads, slice.serialSeconds(run.times)) };
  }

  gpu(level: number): SoloRun {
    const { chip, analysis } = this.subject;
    const sampler = (this.#gpu ??= new GpuSampler(this.subject, this.#slots, this.budget));
    const slice = sampler.slice(residentGroups(level, chip.gpu.units, analysis.occupancy.groupsPerUnit));
    const run = this.#alone(slice);
    if (this.#loneGroupSeconds === undefined) {
      const lone = sampler.slice(1, 1);

      this.#loneGroupSeconds = lone.waveSeconds(this.#alone(lone)).wave;
    }
    const pace = slice.waveSeconds(run);
    return {
      ...run,
      partTime: gpuPartTime(this.subject, slice.resident, pace, this.#loneGroupSeconds),
    };
  }

  /** Both samples in one timeline. The shorter repeats, and sits in the middle of the longer. */
  together(cpu: SoloRun, gpu: SoloRun): CoRun {
    const runs = [cpu, gpu];
    const longest = Math.max(cpu.makespan, gpu.makespan);
    // Under LRU each side holds the cache in proportion to the rate at which it brings lines in.
    const fillRates = runs.map(({ surroundings, makespan }) => surroundings.deviceBytes / makespan + Number.MIN_VALUE);
    const { chip, analysis } = this.subject;
    const competes = sharesLastLevel(chip) && analysis.footprintBytes > chip.llc!.size;
    const entrants = runs.map((run, side): Entrant => {
      const repeats = Math.min(MOST_REPEATS, Math.max(1, Math.round(longest / run.makespan)));
      const llcShare = competes ? Math.ceil((8 * fillRates[side]!) / (fillRates[0]! + fillRates[1]!)) / 8 : 1;
      return { ...run, llcShare, repeats, startAt: Math.max(0, longest - repeats * run.makespan) / 2 };
    });
    const outcomes = this.#run(entrants);
    const overlap =
      Math.min(...outcomes.map(({ makespan }) => makespan)) - Math.max(...entrants.map(({ startAt }) => startAt));
    const [onCpu, onGpu] = entrants.map((entrant, side) => {
      const alone = entrant.repeats * runs[side]!.makespan;
      // Having less of the cache slows all of a run, and must not be put down to a brief overlap.
      const confined = overlap < alone / 2 ? this.#run(entrants, [entrant])[0]!.makespan - entrant.startAt : alone;
      const lost = outcomes[side]!.makespan - entrant.startAt - confined;
      return Math.max(1, confined / alone / (1 - Math.min(MOST_LOST, Math.max(0, lost / overlap))));
    });
    return { slowdowns: { cpu: onCpu!, gpu: onGpu! }, tallies: { cpu: outcomes[0]!.tally, gpu: outcomes[1]!.tally } };
  }

  #alone(slice: Slice): Omit<SoloRun, "partTime"> {
    const surroundings = new Surroundings(this.subject, this.#slots, slice, this.#tables[slice.device]);
    return { slice, surroundings, ...this.#run([{ slice, surroundings, llcShare: 1, repeats: 1, startAt: 0 }])[0]! };
  }

  /** Builds the hardware for all the entrants, and starts those that are `running`. */
  #run(entrants: readonly Entrant[], running = entrants): SliceRun[] {
    const { chip } = this.subject;
    // Slices get the part of a shared cache that their lines are of all lines in use: all of it, for data that all share.
    const cachePart = (size: number, users: readonly Entrant[]): number => {
      const sampled = sum(users.map(({ surroundings, repeats }) => surroundings.sampleBytes * repeats));
      const inUse = sum(users.map(({ surroundings, repeats }) => surroundings.deviceBytes * repeats));
      return sampled * Math.min(AMPLE, size / Math.max(1, inUse));
    };
    const copies = entrants.map(({ slice }) => slice.copies);
    const gpuL2Bytes = cachePart(
      chip.gpu.l2.size,
      entrants.filter(({ slice }) => slice.device === "gpu"),
    );
    const hardware = new Hardware(chip, {
      copies: Math.max(...copies),
      fewestCopies: Math.min(...copies),
      llcBytes: cachePart(
        chip.llc?.size ?? 0,
        entrants.filter(({ slice }) => slice.device === "cpu" || sharesLastLevel(chip)),
      ),
      gpuL2Bytes,
    });
    const outcomes: SliceRun[] = [];
    running.forEach(({ slice, surroundings, llcShare, repeats, startAt }, side) => {
      const backdrop = new Backdrop(
        surroundings.odds(llcShare),
        31 - log2(surroundings.lineBytes),
        this.#tables[slice.device],
        surroundings.keptByOthers(gpuL2Bytes),
      );
      const requester = new Requester(slice.copies, backdrop);
      hardware.timeline.once(startAt, (now) =>
        slice.start(hardware, requester, repeats, now, (makespan, times) => {
          outcomes[side] = { makespan, times, tally: requester.tally.scaled(1 / slice.measuredShare) };
        }),
      );
    });
    hardware.timeline.run();
    return outcomes;
  }
}
