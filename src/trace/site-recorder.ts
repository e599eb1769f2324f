import type { SiteSample } from "../analysis/analysis.js";
import { alignedLines, bankConflicts, intraEfficiency, iterationsPerLine } from "../analysis/requests.js";
import { type Chip, type Gpu, gpuLineBytes } from "../chip/chip.js";
import type { Site } from "../kernel/program.js";
import { sum } from "../support/sums.js";
import { type ActiveLanes, offsetOf } from "./observer.js";

/** Of each group's requests, the first ones are all measured, and then one in this many. */
const MEASURED_REQUESTS = 17;
/** Addresses kept of one group, so that a very long loop does not fill the memory. */
const MOST_KEPT = 2 ** 16;

interface GroupTouches {
  /** Ascending. */
  readonly offsets: Float64Array;
  /** The executions that each stands for, where loops were cut short. */
  readonly weight: number;
}

/** Gathers the addresses of one memory instruction over a sample of groups. */
export class SiteRecorder {
  readonly #site: Site;
  readonly #lineBytes: number;
  readonly #banks: Gpu["localMemory"];
  readonly #groups: GroupTouches[] = [];
  #offsets: number[] = [];
  #executions = 0;
  #requests = 0;
  readonly #measured = { requests: 0, lines: 0, efficiency: 0, conflicts: 0 };
  /** Successive addresses of one work-item. */
  #run = { item: -1, offsets: [] as number[] };
  readonly #runEfficiencies: number[] = [];

  constructor(site: Site, chip: Chip) {
    this.#site = site;
    this.#lineBytes = gpuLineBytes(chip);
    this.#banks = chip.gpu.localMemory;
  }

  request(pointers: Float64Array, { lanes, count }: ActiveLanes, warp: number, weight: number): void {
    this.#executions += count * weight;
    const first = this.#offsets.length;
    if (first > MOST_KEPT) return;
    for (let lane = 0; lane < count; lane++) this.#offsets.push(offsetOf(pointers[lane]!));
    this.#follow(warp * lanes.length + lanes[0]!, this.#offsets[first]!);
    if (this.#requests++ < MEASURED_REQUESTS || this.#requests % MEASURED_REQUESTS === 0) {
      this.#measure(
        this.#offsets.slice(first),
        this.#requests <= MEASURED_REQUESTS ? weight : weight * MEASURED_REQUESTS,
      );
    }
  }

  endGroup(): void {
    if (this.#offsets.length > 0) {
      this.#groups.push({
        offsets: Float64Array.from(this.#offsets).sort(),
        weight: this.#executions / this.#offsets.length,
      });
    }
    [this.#offsets, this.#executions, this.#requests] = [[], 0, 0];
    this.#endRun(-1);
  }

  summary(sampledGroups: number): SiteSample | undefined {
    if (this.#groups.length === 0) return undefined;
    const { bytes } = this.#site;
    const spans = this.#groups
      .map(({ offsets }) => ({ start: Math.max(0, offsets[0]!), end: Math.max(0, offsets.at(-1)!) + bytes }))
      .sort((a, b) => a.start - b.start);
    const { requests, lines, efficiency, conflicts } = this.#measured;
    const groupBytes = new Map<number, number>();
    return {
      linesPerRequest: lines / requests,
      interEfficiency: efficiency / lines,
      intraEfficiency: this.#runEfficiencies.length > 0 ? sum(this.#runEfficiencies) / this.#runEfficiencies.length : 1,
      bankConflicts: conflicts / requests,
      start: spans[0]!.start,
      end: Math.max(...spans.map(({ end }) => end)),
      groupSpan: sum(spans.map(({ start, end }) => end - start)) / spans.length,
      groupBytes: (lineBytes) => {
        if (!groupBytes.has(lineBytes)) {
          const lineCounts = this.#groups.map(
            ({ offsets, weight }) => alignedLines(offsets, bytes, lineBytes) * weight,
          );
          groupBytes.set(lineBytes, (sum(lineCounts) * lineBytes) / sampledGroups);
        }
        return groupBytes.get(lineBytes)!;
      },
    };
  }

  #measure(offsets: readonly number[], weight: number): void {
    const { bytes, space } = this.#site;
    const lines = alignedLines(offsets, bytes, this.#lineBytes);
    this.#measured.requests += weight;
    this.#measured.lines += weight * lines;
    this.#measured.efficiency += weight * Math.min(lines, (offsets.length * bytes) / this.#lineBytes);
    this.#measured.conflicts += weight * (space === "local" ? bankConflicts(offsets, bytes, this.#banks) : 1);
  }

  #follow(item: number, offset: number): void {
    if (item !== this.#run.item || this.#run.offsets.length === iterationsPerLine(this.#site.bytes, this.#lineBytes))
      this.#endRun(item);
    this.#run.offsets.push(offset);
  }

  /** A run that is too short to fill a line would flatter the access, so it counts only while there is no other. */
  #endRun(nextItem: number): void {
    const { offsets } = this.#run;
    const isWhole = offsets.length === iterationsPerLine(this.#site.bytes, this.#lineBytes);
    if (isWhole || (offsets.length > 1 && this.#runEfficiencies.length === 0)) {
      this.#runEfficiencies.push(intraEfficiency(offsets, this.#site.bytes, this.#lineBytes));
    }
    this.#run = { item: nextItem, offsets: [] };
  }
}
