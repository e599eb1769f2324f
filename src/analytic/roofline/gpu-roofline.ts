import type { Subject } from "../../analysis/analysis.js";
import { gpuBlockCosts } from "../../analysis/instruction-costs.js";
import { gpuLineBytes } from "../../chip/chip.js";
import { residentGroups } from "../../chip/configuration.js";
import { TAGS_PER_CYCLE } from "../../chip/mechanisms.js";
import { groupCount } from "../../kernel/workload.js";
import { sum } from "../../support/sums.js";
import { waves } from "../forecast.js";
import { cacheTraffic, type ItemRun, requestedBytes } from "./cache-traffic.js";
import { groupInRequests, groupsApart } from "./item-order.js";
import { type RoundTrip, roundTrips } from "./round-trips.js";
import {
  activeWatts,
  dramJoules,
  dramSeconds,
  type DramWork,
  filtered,
  type SideEstimate,
  softMaximum,
  writtenBack,
} from "./side-estimate.js";
import { heaviestGroup, type Stream, warpExecutions } from "./streams.js";

const SHARPNESS = 4;

/** One level of the GPU's memory: what reaches it from each stream, and what reaching it adds to a load's latency. */
interface Level {
  readonly bytes: readonly number[];
  readonly latency: number;
}

/**
 * The occupancy roofline (Lemeire's pipeline model): resident warps overlap their latencies until a unit's pipes, a
 * cache or DRAM is full. More of them also share the caches, which is why a lower level can be faster.
 */
export class GpuRoofline {
  readonly #groups: number;
  readonly #warps: number;
  readonly #heaviest: number;
  readonly #request: readonly ItemRun[];
  readonly #restOfGroup: readonly ItemRun[];
  readonly #requested: readonly number[];
  readonly #roundTrips: readonly RoundTrip[];
  /** For one warp, in seconds. */
  readonly #issue: number;
  readonly #chain: number;
  readonly #loadStore: number;

  constructor(
    private readonly subject: Subject,
    private readonly streams: readonly Stream[],
  ) {
    const { workload, chip, analysis } = subject;
    const { gpu } = chip;
    const costs = gpuBlockCosts(workload.kernel, gpu);
    const perWarp = (cycles: "issueCycles" | "chainCycles"): number =>
      sum(costs.map((cost, block) => cost[cycles] * warpExecutions(subject, block))) / gpu.clock;
    this.#groups = groupCount(workload.launch);
    this.#warps = this.#groups * analysis.occupancy.warpsPerGroup;
    ({ request: this.#request, rest: this.#restOfGroup } = groupInRequests(workload.launch, gpu.warpWidth));
    this.#roundTrips = roundTrips(subject, streams);
    this.#requested = requestedBytes(subject, streams, this.#request, gpuLineBytes(chip)).map(
      (bytes, at) => bytes * this.#unmerged(at),
    );
    this.#heaviest = heaviestGroup(subject);
    this.#issue = perWarp("issueCycles");
    this.#chain = perWarp("chainCycles");
    this.#loadStore = this.#loadStoreCycles() / gpu.clock;
  }

  at(level: number): SideEstimate {
    const { workload, chip, analysis } = this.subject;
    const { gpu, llc } = chip;
    const dram = gpu.discrete?.dram ?? chip.dram;
    const slots = Math.min(this.#groups, residentGroups(level, gpu.units, analysis.occupancy.groupsPerUnit));
    const units = Math.min(gpu.units, slots);
    const { levels, caches } = this.#memory(slots, units);
    const toL2 = levels[gpu.l1 ? 1 : 0]!.bytes;
    const work = this.#dramWork(levels.at(-1)!.bytes);

    const groupSeconds = this.#chain + this.#waiting(levels) + gpu.groupTurnover;
    const onBusiestUnit = Math.max(this.#heaviest, Math.ceil(this.#groups / units)) * analysis.occupancy.warpsPerGroup;
    const outstanding = sum(levels.slice(gpu.l1 ? 1 : 0).map(({ bytes, latency }) => sum(bytes) * latency));
    const limits = {
      issue: onBusiestUnit * Math.max(this.#issue, this.#loadStore),
      latency: Math.max(
        Math.max(this.#heaviest, Math.ceil(this.#groups / slots)) * groupSeconds,
        this.#groups * gpu.dispatchInterval,
      ),
      misses: (outstanding + sum(toL2) * (gpu.l1?.latency ?? 0)) / gpu.l2.line / (units * gpu.missesInFlight),
      cache: Math.max(sum(toL2) / gpu.l2.bandwidth, this.#usesLlc() ? sum(levels.at(-2)!.bytes) / llc!.bandwidth : 0),
      dram: dramSeconds(dram, work),
    };
    const { latency, issue, ...memory } = limits;
    const running = softMaximum([latency, issue, Math.max(...Object.values(memory))], SHARPNESS);
    const alone = Math.max(groupSeconds, (issue * analysis.occupancy.warpsPerGroup) / onBusiestUnit);
    const loneGroupShare = Math.min(1, alone / (running / waves(this.#groups, { slots, loneGroupShare: 0 })));
    const launchSeconds = workload.warm && workload.dataOn === "device" ? gpu.queuedLaunchLatency : gpu.launchLatency;
    const seconds = launchSeconds + running;
    const coreWatts = activeWatts(units * gpu.activePowerPerUnit, (onBusiestUnit * this.#issue) / running);
    const watts = (coreWatts * running + dramJoules(dram, work)) / seconds;
    const dramBytes = work.readBytes + work.writeBytes;
    return { seconds, launchSeconds, watts, coreWatts, slots, loneGroupShare, spread: 0, limits, caches, dramBytes };
  }

  /** The part of a stream's requests that is left once those for one line within a round trip have merged. */
  #unmerged(stream: number): number {
    const copies = Math.max(1, ...this.#roundTrips.map(({ loads }) => loads.filter((at) => at === stream).length));
    const moves = Math.min(1, (this.streams[stream]!.loops[0]?.stride ?? 0) / gpuLineBytes(this.subject.chip));
    return (1 + (copies - 1) * moves) / copies;
  }

  #usesLlc(): boolean {
    const { gpu, llc } = this.subject.chip;
    return !gpu.discrete && llc !== undefined && llc.gpu !== "none";
  }

  /** The caches from the unit outwards, and then DRAM. */
  #memory(slots: number, units: number): Pick<SideEstimate, "caches"> & { levels: Level[] } {
    const { subject, streams } = this;
    const { workload, chip, analysis } = subject;
    const { gpu, llc } = chip;
    const through = (bytes: number, groups: ItemRun[]): ReturnType<typeof cacheTraffic> => {
      const order = { request: this.#request, abreast: [...this.#restOfGroup, ...groups], inTurn: [] };
      return cacheTraffic(subject, streams, { bytes, lineBytes: gpuLineBytes(chip), ...order });
    };
    const resident = groupsApart(workload.launch, slots, 1);
    const path = [{ traffic: through(gpu.l2.size, resident), latency: gpu.l2.latency - (gpu.l1?.latency ?? 0) }];
    if (this.#usesLlc()) {
      const traffic = llc!.gpu === "read-inclusive" ? through(llc!.size, resident) : path[0]!.traffic;
      path.push({ traffic, latency: llc!.latency });
    }
    if (gpu.l1) {
      const carved = gpu.localMemory.carvedFromL1 ? (slots / units) * analysis.localBytes : 0;
      const own = through(
        Math.max(gpu.l1.line, gpu.l1.size - carved),
        groupsApart(workload.launch, slots / units, units),
      );
      // Stores go through, and a unit's cache lacks whatever the shared one does.
      const missBytes = streams.map(({ access }, at) =>
        access.op === "write" ? this.#requested[at]! : Math.max(own.missBytes[at]!, path[0]!.traffic.missBytes[at]!),
      );
      path.unshift({ traffic: { ...own, missBytes }, latency: gpu.l1.latency });
    }
    const { missBytes, caches } = filtered(
      this.#requested,
      path.map(({ traffic }) => traffic),
    );
    const latencies = [...path.map(({ latency }) => latency), (gpu.discrete?.dram ?? chip.dram).latency];
    return { caches, levels: [this.#requested, ...missBytes].map((bytes, at) => ({ bytes, latency: latencies[at]! })) };
  }

  /** The time that one warp waits for loads. A round trip lasts as long as its furthest load. */
  #waiting(levels: readonly Level[]): number {
    const lineBytes = gpuLineBytes(this.subject.chip);
    return sum(
      this.#roundTrips.flatMap(({ loads, count }) =>
        levels.map(({ bytes, latency }) => {
          const lines = sum(loads.map((at) => bytes[at]! / lineBytes / (this.#warps * this.streams[at]!.issued)));
          return count * latency * Math.min(1, lines);
        }),
      ),
    );
  }

  #dramWork(missBytes: readonly number[]): DramWork {
    const { chip } = this.subject;
    const { row, burst } = chip.gpu.discrete?.dram ?? chip.dram;
    // A store that fills its sectors needs none of their old contents.
    const fetched = this.streams.map(({ access }, at) =>
      access.op === "write" && access.interEfficiency > 0.9 ? 0 : missBytes[at]!,
    );
    const rows = this.streams.map(
      ({ idStrides }, at) => (missBytes[at]! / burst) * Math.min(1, Math.max(burst, idStrides[0]!) / row),
    );
    return { readBytes: sum(fetched), writeBytes: writtenBack(this.streams, missBytes), rowsOpened: sum(rows) };
  }

  /** The cycles for which one warp holds its unit's load-store pipe. */
  #loadStoreCycles(): number {
    const { workload, chip, analysis } = this.subject;
    const { warpWidth, localMemory, l1, clock } = chip.gpu;
    const { sites, values } = workload.kernel;
    return sum(
      analysis.accesses.map(({ site, space, bytes, bankConflicts, linesPerRequest, interStride }) => {
        const turns = interStride === 0 ? 1 : Math.ceil((warpWidth * bytes) / (4 * localMemory.banks));
        const cached = localMemory.carvedFromL1
          ? Math.max(turns, linesPerRequest / TAGS_PER_CYCLE)
          : Math.max(linesPerRequest, l1 ? (warpWidth * bytes * clock) / l1.bandwidth : 0);
        return (
          warpExecutions(this.subject, values[sites[site]!.value]!.block) *
          (space === "local" ? turns * bankConflicts : cached)
        );
      }),
    );
  }
}
