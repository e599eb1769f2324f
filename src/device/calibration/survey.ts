import type { CacheSpec, Chip, Dram } from "../../chip/chip.js";
import { checkpoint, type Monitor } from "../../support/progress.js";
import { MiB } from "../../support/units.js";
import type { DriverProcess } from "../driver-process.js";
import type { DeviceFacts, DeviceKind } from "../driver.js";
import type { Prober } from "../rig/prober.js";
import { footprints, type LatencyPoint } from "./cache-levels.js";

/** `reported` comes from the driver or the operating system. A field with no finding is assumed. */
export type Origin = "reported" | "probed";

export interface Finding {
  /** As in `--set`, such as `cpu.l1.size`. */
  readonly field: string;
  readonly value: number | string | boolean;
  readonly origin: Origin;
}

const LEAST_FOOTPRINT = 4096;
const MOST_FOOTPRINT = 512 * MiB;
const SIGNIFICANT_DIGITS = 3;
/** Besides those of the latency curve; for the progress bar. */
const OTHER_PROBES = 14;

/** What is found out about one device, on top of a chip that gives everything else. */
export class Survey {
  readonly findings: Finding[] = [];
  readonly additions: { readonly field: string; readonly value: object }[] = [];
  readonly memoryFootprint: number;
  readonly #footprints: number[];
  #probesDone = 0;

  constructor(
    private readonly driver: DriverProcess,
    private readonly side: DeviceKind,
    readonly facts: DeviceFacts,
    readonly base: Chip,
    private readonly monitor: Monitor,
  ) {
    this.#footprints = footprints(LEAST_FOOTPRINT, Math.min(MOST_FOOTPRINT, facts.largestBufferBytes));
    this.memoryFootprint = this.#footprints.at(-1)!;
  }

  /** Runs a probe on the whole device, or on this many threads of a CPU. */
  async probe<Name extends keyof Prober>(
    name: Name,
    args: Parameters<Prober[Name]>,
    threads?: number,
  ): Promise<ReturnType<Prober[Name]>> {
    const total = Math.max(this.#probesDone + 1, this.#footprints.length + OTHER_PROBES);
    await checkpoint(this.monitor, { task: `Probing the ${this.side.toUpperCase()}`, done: this.#probesDone++, total });
    return (await this.driver.call("probe", this.side, threads, name, args)) as ReturnType<Prober[Name]>;
  }

  async latencyCurve(threads?: number): Promise<LatencyPoint[]> {
    const curve = [];
    // Largest first, so that one buffer serves for all.
    for (const bytes of this.#footprints.toReversed()) {
      curve.unshift({ bytes, seconds: await this.probe("loadLatency", [bytes], threads) });
    }
    return curve;
  }

  reported(field: string, value: Finding["value"]): void {
    this.findings.push({ field, value, origin: "reported" });
  }

  /** A part that the base chip lacks. */
  assumed(field: string, value: object): void {
    this.additions.push({ field, value });
  }

  /** Counts stay whole, and other figures get no more digits than a probe can give. */
  probed(field: string, value: number | string): void {
    const rounded =
      typeof value === "string" || Number.isInteger(value) ? value : Number(value.toPrecision(SIGNIFICANT_DIGITS));
    this.findings.push({ field, value: rounded, origin: "probed" });
  }

  probedCacheSize(cache: string, bytes: number, { line, ways }: Pick<CacheSpec, "line" | "ways">): void {
    this.probed(`${cache}.size`, Math.ceil(bytes / (line * ways)) * line * ways);
  }

  /** A chip states the peak, which no stream reaches, and the latency of an open row, which a random load seldom finds. */
  probedDram(dram: string, base: Dram, readBandwidth: number, missSeconds: number): void {
    const peak = readBandwidth / (1 - base.busOverhead);
    this.probed(`${dram}.bandwidth`, peak);
    this.probed(`${dram}.channels`, Math.ceil((base.channels * peak) / base.bandwidth));
    this.probed(`${dram}.latency`, Math.max(0, missSeconds - base.rowMissLatency));
  }
}

/** For quantities that hardware has in powers of two, and a probe slightly underestimates. */
export function nearestPowerOfTwo(value: number): number {
  return 2 ** Math.max(-3, Math.round(Math.log2(value)));
}
