import { availableParallelism } from "node:os";
import { failureOf, InputError } from "../support/errors.js";
import { type DriverOptions, DriverProcess } from "./driver-process.js";
import type { Binary, DeviceFacts, DeviceKind, Program } from "./driver.js";
import type { Language } from "./job.js";
import { checkSides } from "./testbed.js";
import type { Trial, TrialFailure, TrialTime } from "./trial.js";

export interface TrialOptions extends DriverOptions {
  /** The GPU unless given, or the CPU if there is no GPU. */
  readonly device?: DeviceKind;
  /** About how long the timed runs of one launch may take together; 0.05 unless given. */
  readonly budgetSeconds?: number;
}

export type Build = { readonly binary?: Binary } | TrialFailure;

const DEFAULT_BUDGET_SECONDS = 0.05;
/** Each compiler may take a gigabyte. */
const MOST_BUILDERS = 32;

/** A process that times launches on one device, and one for each core that compiles for it. */
export class TrialRunner {
  readonly #builders: DriverProcess[];
  readonly #idle: DriverProcess[];
  readonly #waiting: ((builder: DriverProcess) => void)[] = [];
  readonly #building = new Set<Promise<Build>>();
  #isClosed = false;

  private constructor(
    private readonly timer: DriverProcess,
    private readonly side: DeviceKind,
    readonly device: DeviceFacts,
    private readonly options: TrialOptions,
  ) {
    const count = Math.min(MOST_BUILDERS, availableParallelism());
    this.#builders = Array.from({ length: count }, () => new DriverProcess(options, timer.language));
    this.#idle = [...this.#builders];
  }

  static async open(options: TrialOptions, language: Language): Promise<TrialRunner> {
    const timer = new DriverProcess(options, language);
    try {
      const devices = await timer.call("devices");
      const side = options.device ?? (devices.gpu ? "gpu" : "cpu");
      checkSides(devices, { cpuThreads: Number(side === "cpu"), gpuLevel: 0 }, language);
      const device = devices[side];
      if (!device)
        throw new InputError("No driver lists a GPU. Install its vendor's, or use the CPU.", { code: "DEVICE" });
      return new TrialRunner(timer, side, device, options);
    } catch (error) {
      timer.close();
      throw error;
    }
  }

  /** Whether the device still has what earlier trials left there. */
  get isIntact(): boolean {
    return this.timer.running;
  }

  /** Builds are begun in the order in which they are asked for. One that is never awaited does no harm. */
  build(program: Program): Promise<Build> {
    const build = this.#build(program);
    const forget = (): boolean => this.#building.delete(build);
    this.#building.add(build);
    build.then(forget, forget);
    return build;
  }

  heldBuffers(): Promise<Map<string, number>> {
    return this.timer.call("heldBuffers");
  }

  async time(
    trial: Omit<Trial, "binary" | "budgetSeconds">,
    pending: Promise<Build>,
    budgetSeconds = this.options.budgetSeconds ?? DEFAULT_BUDGET_SECONDS,
  ): Promise<TrialTime | TrialFailure> {
    const build = await pending;
    if ("failure" in build) return build;
    // Only CUDA's batches are proof against a busy host.
    if (this.device.api !== "cuda") await Promise.allSettled(this.#building);
    return this.timer.call("trial", this.side, { ...trial, ...build, budgetSeconds }).catch(failureOf);
  }

  close(): void {
    this.#isClosed = true;
    for (const process of [this.timer, ...this.#builders]) process.close();
  }

  async #build(program: Program): Promise<Build> {
    const builder = this.#idle.pop() ?? (await new Promise<DriverProcess>((resolve) => this.#waiting.push(resolve)));
    try {
      if (this.#isClosed) return { failure: "The trials were closed before it was built." };
      return await builder.call("build", program, this.device, this.side).then((binary) => ({ binary }), failureOf);
    } finally {
      const next = this.#waiting.shift();
      if (next) next(builder);
      else this.#idle.push(builder);
    }
  }
}
