import { type Chip, sharesLastLevel } from "../chip/chip.js";
import { CpuDispatcher } from "./cpu.js";
import { GpuDispatcher } from "./gpu.js";
import { GpuMemory } from "./gpu-memory.js";
import type { Requester } from "./requester.js";
import { Timeline } from "./timeline.js";
import { type Scale, Uncore } from "./uncore.js";

export type Device = "cpu" | "gpu";

/** A chip, or a slice of one, wired up on one timeline. */
export class Hardware {
  readonly timeline = new Timeline();
  readonly #uncore: Uncore;
  #devices = 0;

  /** `coherent` lets each device read what the other's second level holds, for kernels that pass data on. */
  constructor(
    private readonly chip: Chip,
    private readonly scale: Scale,
    private readonly coherent = false,
  ) {
    this.#uncore = new Uncore(chip, scale);
  }

  buildCpu(cores: number, requester: Requester): CpuDispatcher {
    const uncore = this.#uncore;
    this.#connect();
    return new CpuDispatcher(
      this.chip,
      cores,
      uncore,
      requester,
      this.timeline,
      (l2) => this.coherent && uncore.peers.push(l2),
    );
  }

  #connect(): void {
    this.#uncore.dram.isShared = ++this.#devices > 1;
  }

  buildGpu(units: number, requester: Requester): GpuDispatcher {
    this.#connect();
    const memory = new GpuMemory(this.chip, this.#uncore, this.scale);
    if (this.coherent && sharesLastLevel(this.chip)) this.#uncore.peers.push(memory.l2);
    return new GpuDispatcher(this.chip.gpu, units, memory, requester, this.timeline);
  }
}
