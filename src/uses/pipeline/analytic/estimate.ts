import { AnalyticForecast } from "../../../analytic/forecast.js";
import { dramJoules, dramSeconds, type DramWork, softMaximum } from "../../../analytic/roofline/side-estimate.js";
import { type Bytes, hardwareThreads, type Joules, type Seconds } from "../../../chip/chip.js";
import { FULL_GPU } from "../../../chip/configuration.js";
import { sum } from "../../../support/sums.js";
import { groupCount } from "../../../workload/workload.js";
import { bufferUses } from "../join.js";
import { type LinkCost, linkCosts } from "../link.js";
import { type Pipeline, type Share, type Stage, syncSeconds } from "../pipeline.js";
import { passedOnChip } from "./passage.js";

export type PipelineObjective = "time" | "energy";

export interface DistanceEstimate extends Readonly<Record<PipelineObjective, number>> {
  readonly time: Seconds;
  /** Of DRAM. */
  readonly energy: Joules;
  readonly dramBytes: Bytes;
  readonly dramSeconds: Seconds;
  /** Per device: its stages' computing, in chunks that may leave part of it idle. */
  readonly busy: Readonly<Record<Stage["device"], Seconds>>;
  readonly syncSeconds: Seconds;
  /** Of the shared bytes, the fraction that passes on chip. */
  readonly passed: number;
}

/** Of the roofline's corner. */
const SHARPNESS = 4;

/** The whole of one stage, alone and with cold caches. */
interface StageWork {
  readonly readBytes: Bytes;
  readonly writeBytes: Bytes;
  readonly issueSeconds: Seconds;
  /** The same if each core or unit waited for its own misses, as it does when too few are at work to fill DRAM. */
  readonly ownSeconds: Seconds;
  /** The pipeline's groups that give each thread or unit one of the stage's own. */
  readonly wave: number;
}

/** A pipeline's time and DRAM energy by formulas that know the private caches, the kind of sharing and the cost of a launch. */
export class PipelineEstimate {
  readonly #work: readonly StageWork[];
  readonly #links: readonly LinkCost[];

  /** `latencyScale` lengthens the round trips to memory with which each chunk begins and ends. */
  constructor(
    readonly pipeline: Pipeline,
    private readonly latencyScale = 1,
  ) {
    const { chip, groups, stages } = pipeline;
    this.#links = linkCosts(pipeline);
    this.#work = stages.map((stage) => {
      const onCpu = stage.device === "cpu";
      const estimate = new AnalyticForecast(stage.subject);
      const { limits } = onCpu ? estimate.cpuAlone(hardwareThreads(chip)) : estimate.gpuAlone(FULL_GPU);
      const uses = [...bufferUses(stage).values()];
      return {
        // A CPU fetches a line before it writes to it.
        readBytes: sum(uses.map(({ read, bytes }) => (read || onCpu ? bytes : 0))),
        writeBytes: sum(uses.map(({ written, bytes }) => (written ? bytes : 0))),
        issueSeconds: limits.issue,
        ownSeconds: Math.max(limits.issue, limits.misses, limits.latency),
        wave: ((onCpu ? chip.cpu.cores : chip.gpu.units) * groups) / groupCount(stage.subject.workload.launch),
      };
    });
  }

  at(distance: number): DistanceEstimate {
    const { chip, groups, groupSize, mode, stages } = this.pipeline;
    const chunks = Math.ceil(groups / distance);
    const roundTrip = 2 * this.latencyScale * (chip.dram.latency + chip.gpu.l2.latency);
    const parts = stages.map((stage, index) => {
      const { readBytes, writeBytes, issueSeconds, ownSeconds, wave } = this.#work[index]!;
      const { perChunk, perGroup } = this.#links[index]!;
      const spared = (counts: (share: Share) => boolean): Bytes =>
        groups *
        groupSize *
        sum(
          stage.shares
            .filter(counts)
            .map((share) => share.bytesPerItem * passedOnChip(this.pipeline, share, index, distance)),
        );
      const reads = Math.max(0, readBytes - spared(({ order }) => order[1] === "R" || stage.device === "cpu"));
      const writes = Math.max(0, writeBytes - spared(({ order }) => order === "WW"));
      return {
        device: stage.device,
        dram: { readBytes: reads, writeBytes: writes, rowsOpened: (reads + writes) / chip.dram.row },
        passedBytes: spared(() => true),
        busy: issueSeconds + ownSeconds * ((Math.ceil(distance / wave) * wave) / distance - 1),
        sync:
          chip[stage.device].launchLatency +
          (chunks - 1) * syncSeconds(this.pipeline, stage) +
          chunks * (perChunk + roundTrip) +
          groups * perGroup,
      };
    });
    const total = (field: keyof DramWork): number => sum(parts.map(({ dram }) => dram[field]));
    const dram = { readBytes: total("readBytes"), writeBytes: total("writeBytes"), rowsOpened: total("rowsOpened") };
    const busyOn = (device: Stage["device"]): Seconds =>
      sum(parts.map((part) => (part.device === device ? part.busy : 0)));
    const syncs = parts.map(({ sync }) => sync);
    const inTurns = sum(
      parts.map((part) => part.sync + softMaximum([part.busy, dramSeconds(chip.dram, part.dram)], SHARPNESS)),
    );
    const lanes = parts.map(({ device, sync }) => sync + busyOn(device));
    const overlapped = softMaximum([Math.max(...lanes), Math.min(...syncs) + dramSeconds(chip.dram, dram)], SHARPNESS);
    // Filling and draining the pipeline together take as long as one chunk does in turns.
    const time = mode === "serial" ? inTurns : (inTurns + (chunks - 1) * overlapped) / chunks;
    const sharedBytes =
      groups * groupSize * sum(stages.flatMap(({ shares }) => shares.map((share) => share.bytesPerItem)));
    return {
      time,
      energy: dramJoules(chip.dram, dram) + chip.dram.backgroundPower * time,
      dramBytes: dram.readBytes + dram.writeBytes,
      dramSeconds: dramSeconds(chip.dram, dram),
      busy: { cpu: busyOn("cpu"), gpu: busyOn("gpu") },
      syncSeconds: sum(syncs),
      passed: sum(parts.map(({ passedBytes }) => passedBytes)) / (sharedBytes || 1),
    };
  }
}
