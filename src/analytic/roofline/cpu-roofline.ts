import type { Subject } from "../../analysis/analysis.js";
import { type CpuCode, cpuCode } from "../../analysis/cpu-code.js";
import type { BlockCost } from "../../analysis/instruction-costs.js";
import { loadsFeeding } from "../../analysis/instructions.js";
import { groupCount, volume } from "../../kernel/workload.js";
import { sum } from "../../support/sums.js";
import { cacheTraffic, type CacheUse, requestedBytes, type Traffic } from "./cache-traffic.js";
import { groupInRequests } from "./item-order.js";
import {
  activeWatts,
  dramJoules,
  dramSeconds,
  filtered,
  type SideEstimate,
  softMaximum,
  writtenBack,
} from "./side-estimate.js";
import { heaviestGroup, type Stream, warpExecutions } from "./streams.js";

const SHARPNESS = 3;
/** The longest step, in lines, that a stream prefetcher follows. */
const PREFETCHED_STEP = 2;

/** Threads that compute while their misses are out, as far as the reorder window and the prefetcher let them. */
export class CpuRoofline {
  readonly #code: CpuCode;
  readonly #heaviest: number;
  readonly #order: Pick<CacheUse, "request" | "abreast" | "inTurn">;
  readonly #requested: readonly number[];
  /** Per stream: whether the prefetcher follows it, and whether each load needs the one before. */
  readonly #prefetched: readonly boolean[];
  readonly #chased: readonly boolean[];
  readonly #traffic = new Map<string, Traffic>();

  constructor(
    private readonly subject: Subject,
    private readonly streams: readonly Stream[],
  ) {
    const { kernel, launch } = subject.workload;
    const { l1, prefetchLines } = subject.chip.cpu;
    const feeding = loadsFeeding(kernel);
    this.#code = cpuCode(subject);
    this.#heaviest = heaviestGroup(subject);
    const { request, rest } = groupInRequests(launch, this.#code.itemsPerVector);
    // Between barriers a thread runs all of a group's work-items, so to a loop they seem to run side by side.
    const abreast = kernel.values.some(({ op }) => op === "barrier");
    this.#order = { request, abreast: abreast ? rest : [], inTurn: abreast ? [] : rest };
    this.#requested = requestedBytes(subject, streams, request, l1.line);
    this.#chased = streams.map(({ access: { site } }) => feeding[kernel.sites[site]!.value]!.has(site));
    this.#prefetched = streams.map(({ loops, idStrides }) => {
      const moving = abreast ? undefined : loops.find(({ stride, trips }) => stride > 0 && trips > prefetchLines);
      return prefetchLines > 0 && (moving?.stride ?? idStrides[0]!) <= PREFETCHED_STEP * l1.line;
    });
  }

  at(wanted: number): SideEstimate {
    const { workload, chip } = this.subject;
    const { cpu, llc, dram } = chip;
    const groups = groupCount(workload.launch);
    const threads = Math.min(wanted, groups);
    const cores = Math.min(threads, cpu.cores);
    const perCore = threads / cores;
    const onBusiestThread = Math.max(this.#heaviest, Math.ceil(groups / threads)) / groups;

    const { missBytes, caches } = filtered(this.#requested, this.#caches(threads, cores));
    const [fromL2, fromLlc, fromDram] = [missBytes[0]!, missBytes[1]!, missBytes.at(-1)!];
    const rows = fromDram.map((bytes, at) => bytes / (this.#prefetched[at] ? dram.row : dram.burst));
    const work = { readBytes: sum(fromDram), writeBytes: writtenBack(this.streams, fromDram), rowsOpened: sum(rows) };
    const beyondL2 = this.streams.map(
      (_, at) =>
        (fromLlc[at]! * (llc?.latency ?? cpu.l2.latency) +
          fromDram[at]! * (dram.latency + (this.#prefetched[at] ? 0 : dram.rowMissLatency))) /
        cpu.l1.line,
    );
    const demanded = fromL2.map(
      (bytes, at) => (bytes / cpu.l1.line) * cpu.l2.latency + (this.#prefetched[at] ? 0 : beyondL2[at]!),
    );
    const prefetched = sum(beyondL2.filter((_, at) => this.#prefetched[at]));

    const issue = this.#total(({ issueCycles }) => issueCycles * perCore) / cpu.clock;
    const computing =
      this.#total(({ issueCycles, chainCycles }) => Math.max(issueCycles * perCore, chainCycles)) / cpu.clock;
    const limits = {
      issue: onBusiestThread * issue,
      latency: onBusiestThread * softMaximum([computing, this.#stalled(demanded, fromLlc, perCore)], SHARPNESS),
      misses:
        onBusiestThread * perCore * Math.max(sum(demanded) / cpu.missesInFlight, prefetched / (cpu.prefetchLines || 1)),
      cache: Math.max(
        (onBusiestThread * perCore * sum(fromL2)) / cpu.l2.bandwidth,
        llc ? sum(fromLlc) / llc.bandwidth : 0,
      ),
      dram: dramSeconds(dram, work),
    };
    const inCore = softMaximum([limits.latency, Math.max(limits.misses, limits.cache)], SHARPNESS);
    const running = softMaximum([inCore, limits.dram], SHARPNESS);
    const seconds = cpu.launchLatency + running;
    const coreWatts = activeWatts(cores * cpu.activePowerPerCore, limits.issue / running);
    return {
      seconds,
      launchSeconds: cpu.launchLatency,
      watts: (coreWatts * running + dramJoules(dram, work)) / seconds,
      coreWatts,
      slots: threads,
      loneGroupShare: 1,
      spread: 0,
      limits,
      caches,
      dramBytes: work.readBytes + work.writeBytes,
    };
  }

  /** A cost of the blocks, over the whole launch. */
  #total(cost: (block: BlockCost) => number): number {
    const { workload, analysis } = this.subject;
    const { blocks, itemsPerVector } = this.#code;
    const executions = (block: number): number =>
      itemsPerVector > 1 ? warpExecutions(this.subject, block) : analysis.blockExecutions[block]!;
    return (
      (volume(workload.launch.global) / itemsPerVector) * sum(blocks.map((block, at) => cost(block) * executions(at)))
    );
  }

  /** Loads overlap only with those that fit in the reorder window behind them, and a chased pointer with none. */
  #stalled(demanded: readonly number[], fromLlc: readonly number[], perCore: number): number {
    const { cpu } = this.subject.chip;
    const waits = (at: number): boolean => this.streams[at]!.access.op === "read";
    const farLoads = sum(fromLlc.filter((_, at) => waits(at) && !this.#prefetched[at])) / cpu.l1.line;
    const inWindow = ((cpu.reorderWindow / perCore) * farLoads) / this.#total(({ instructions }) => instructions);
    const overlap = (at: number): number => {
      if (this.#chased[at]) return this.#code.itemsPerVector;
      return this.#prefetched[at] ? Infinity : 1 + inWindow;
    };
    return sum(demanded.map((seconds, at) => (waits(at) ? seconds / overlap(at) : 0)));
  }

  #caches(threads: number, cores: number): Traffic[] {
    const { cpu, llc } = this.subject.chip;
    const secondLevels = Math.ceil(cores / cpu.l2.sharedByCores);
    const through = (bytes: number, ways?: number): Traffic => {
      const key = `${bytes} ${ways}`;
      const use = { bytes, ways, lineBytes: cpu.l1.line, ...this.#order };
      if (!this.#traffic.has(key)) this.#traffic.set(key, cacheTraffic(this.subject, this.streams, use));
      return this.#traffic.get(key)!;
    };
    const part = ({ size, ways }: { size: number; ways: number }, users: number): Traffic =>
      through(size / users, ways / users);
    const levels = [part(cpu.l1, threads / cores), part(cpu.l2, threads / secondLevels)];
    if (!llc) return levels;
    return [...levels, through(llc.size + (llc.policy === "victim" ? secondLevels * cpu.l2.size : 0))];
  }
}
