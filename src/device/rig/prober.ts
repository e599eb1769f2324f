import { readFileSync } from "node:fs";
import { median } from "simple-statistics";
import { packageFile } from "../../support/package-files.js";
import { KiB, MiB } from "../../support/units.js";
import type { DeviceKind, Handle, KernelArgument, Queue, Range } from "../driver.js";

export type Arithmetic = "float" | "add" | "integer" | "double" | "special";

const ARITHMETIC: Record<Arithmetic, { type: string; step: string; instructions: number }> = {
  float: { type: "float", step: "x * p + q", instructions: 1 },
  add: { type: "float", step: "x + q", instructions: 1 },
  integer: { type: "uint", step: "(x ^ p) + q", instructions: 2 },
  double: { type: "double", step: "x * p + q", instructions: 1 },
  special: { type: "float", step: "native_cos(x)", instructions: 1 },
};

/** A CPU streams best with one wide work-item to a thread, a GPU with many narrow ones. */
const SHAPES = {
  cpu: { vector: "uint16", vectorBytes: 64, local: 1, groupsPerUnit: 1, lineBytes: 64 },
  gpu: { vector: "uint4", vectorBytes: 16, local: 256, groupsPerUnit: 8, lineBytes: 128 },
};

const ONE_ITEM: Range = { global: [1], local: [1] };
const LOADS_PER_STEP = 4;
const CHASE_WINDOW_BYTES = MiB;
const STATE_BYTES = KiB;
/** Long enough to dwarf a launch, short enough to escape most disturbances. */
const TRIAL_SECONDS = 0.01;
const TRIALS = 5;
const WAKING_GROUPS = 2048;
const LAUNCHES_TIMED = 200;
const MOST_RESIDENTS = 128;

const uint = (value: number): Uint32Array => Uint32Array.of(value);
const floorToPowerOfTwo = (value: number): number => 2 ** Math.floor(Math.log2(value));

/** Times the small kernels of data/probes.cl on one device. Each figure is the best of a few trials. */
export class Prober {
  readonly #text = readFileSync(packageFile("data", "probes.cl"), "utf8");
  readonly #shape: (typeof SHAPES)[DeviceKind];
  readonly #state: Handle;
  #data?: { readonly buffer: Handle; readonly bytes: number };

  constructor(
    private readonly queue: Queue,
    private readonly kind: DeviceKind,
  ) {
    this.#shape = SHAPES[kind];
    this.#state = queue.buffer(STATE_BYTES);
  }

  /** From one load to the next, in a chain of loads that goes round `bytes` at random. */
  loadLatency(bytes: number): number {
    const { lineBytes } = this.#shape;
    const lines = bytes / lineBytes;
    const words = this.#filled(bytes);
    const links = [words, uint(lines), uint(CHASE_WINDOW_BYTES / lineBytes), uint(lineBytes / 4)];
    this.#seconds("link_lines", links, { global: [lines], local: [16] });
    this.#resetState();
    return this.#secondsPerStep("chase", [words, this.#state], ONE_ITEM);
  }

  localLatency(): number {
    this.#resetState();
    return this.#secondsPerStep("chase_local", [this.#state], ONE_ITEM);
  }

  /** Bytes a second when the whole device reads the largest power of two in `bytes`, over and over. */
  cacheBandwidth(bytes: number, skipFirstLevel = false): number {
    const { args, range, bytesPerStep } = this.#stream(floorToPowerOfTwo(bytes));
    // A GPU does not keep volatile data in a unit's own cache.
    return (
      bytesPerStep / this.#secondsPerStep("stream", args, range, skipFirstLevel ? "#define SOURCE volatile\n" : "")
    );
  }

  /** One pass to a launch: in a second, fast groups would catch up with slow ones and hit what those had fetched. */
  memoryBandwidth(bytes: number): number {
    return this.#readOnce(bytes).bytes / this.#best(() => this.#readOnce(bytes).seconds);
  }

  /** Leaves the device's caches holding only clean lines of a buffer of at least `bytes`. */
  evictCaches(bytes: number): void {
    this.#readOnce(2 ** Math.ceil(Math.log2(bytes)));
  }

  cpuClock(): number {
    this.#resetState();
    return 2 / this.#secondsPerStep("count_cycles", [this.#state], ONE_ITEM);
  }

  /** From one instruction to the next, when each needs the one before. */
  completionSeconds(arithmetic: Arithmetic): number {
    this.#resetState();
    return this.#secondsPerStep("one_chain", [this.#state], ONE_ITEM, this.#arithmetic(arithmetic, 1)) / 16;
  }

  /** Scalar operations a second on the whole device. */
  issueRate(arithmetic: Arithmetic): number {
    const lanes = this.kind === "cpu" ? this.queue.facts.vectorFloats : 1;
    const range = this.#wholeDevice();
    this.#resetState();
    const seconds = this.#secondsPerStep("twelve_chains", [this.#state], range, this.#arithmetic(arithmetic, lanes));
    return (4 * 12 * ARITHMETIC[arithmetic].instructions * lanes * range.global[0]!) / seconds;
  }

  /** The work-groups of this size and this much local memory that the whole device holds at once. */
  residentGroups(groupSize: number, localBytes: number): number {
    const range = { global: [this.queue.facts.units * MOST_RESIDENTS * groupSize], local: [groupSize] };
    const counts = new Uint32Array(2);
    this.#resetState();
    this.#seconds("count_residents", [this.#state, { localBytes }], range);
    this.queue.read(this.#state, new Uint8Array(counts.buffer));
    this.queue.finish();
    return counts[1]!;
  }

  /** For an empty kernel, by the host's clock: when it waits for each launch, and when it queues them. */
  launchSeconds(): { waited: number; queued: number } {
    const launch = this.queue.prepare(this.#kernel("nothing"), [], {
      global: [this.queue.facts.units],
      local: [1],
    });
    const launchMany = (): void => {
      for (let count = 0; count < LAUNCHES_TIMED; count++) launch(false);
    };
    return {
      waited: this.#hostSeconds(LAUNCHES_TIMED, launch),
      queued: this.#hostSeconds(TRIALS, launchMany) / LAUNCHES_TIMED,
    };
  }

  /** What a queued launch adds once it is long enough to wake every thread, which an empty one is not. */
  wakeSeconds(): number {
    const timed = (launches: number): number => {
      const groups = (this.queue.facts.units * WAKING_GROUPS * LAUNCHES_TIMED) / launches;
      const launch = this.queue.prepare(this.#kernel("nothing"), [], { global: [groups], local: [1] });
      return this.#hostSeconds(TRIALS, () => {
        for (let count = 0; count < launches; count++) launch(false);
      });
    };
    return (timed(LAUNCHES_TIMED) - timed(1)) / (LAUNCHES_TIMED - 1);
  }

  dispatchSeconds(): number {
    const [groups, local] = [2 ** 20, 64];
    return this.#best(() => this.#seconds("nothing", [], { global: [groups * local], local: [local] })) / groups;
  }

  /** Copies from pinned host memory. */
  link(): { latency: number; bandwidth: number } {
    const [small, large] = [4 * KiB, 64 * MiB];
    const [host, buffer] = [this.queue.pinned(large), this.queue.buffer(large)];
    const latency = this.#hostSeconds(LAUNCHES_TIMED, () => this.queue.write(buffer, host.subarray(0, small)));
    return { latency, bandwidth: large / (this.#hostSeconds(TRIALS, () => this.queue.write(buffer, host)) - latency) };
  }

  #readOnce(footprint: number): { bytes: number; seconds: number } {
    const { args, range, bytesPerStep } = this.#stream(footprint);
    const steps = Math.ceil(footprint / bytesPerStep);
    return { bytes: steps * bytesPerStep, seconds: this.#seconds("stream", [...args, uint(steps)], range) };
  }

  #wholeDevice(): Range {
    const { local, groupsPerUnit } = this.#shape;
    return { global: [this.queue.facts.units * groupsPerUnit * local], local: [local] };
  }

  #stream(bytes: number): { args: KernelArgument[]; range: Range; bytesPerStep: number } {
    const { vectorBytes, local } = this.#shape;
    const range = this.#wholeDevice();
    const [vectors, groupStep] = [bytes / vectorBytes, LOADS_PER_STEP * local];
    const spacing = Math.ceil(vectors / (range.global[0]! / local) / groupStep) * groupStep;
    return {
      args: [this.#filled(Math.max(bytes, groupStep * vectorBytes)), this.#state, uint(vectors - 1), uint(spacing)],
      range,
      bytesPerStep: LOADS_PER_STEP * range.global[0]! * vectorBytes,
    };
  }

  /** A buffer of at least this size. It is written once, because untouched pages all map to one page of zeros. */
  #filled(bytes: number): Handle {
    if (!this.#data || this.#data.bytes < bytes) {
      const size = 2 ** Math.ceil(Math.log2(Math.max(bytes, MiB)));
      this.#data = { buffer: this.queue.buffer(size), bytes: size };
      this.#seconds("fill", [this.#data.buffer], { global: [size / this.#shape.vectorBytes], local: [64] });
    }
    return this.#data.buffer;
  }

  #resetState(): void {
    const zeros = new Uint8Array(STATE_BYTES);
    this.queue.write(this.#state, zeros);
    this.queue.finish();
  }

  #arithmetic(arithmetic: Arithmetic, lanes: number): string {
    const { type, step } = ARITHMETIC[arithmetic];
    const pragma = type === "double" ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "";
    return `${pragma}#define TYPE ${type}${lanes > 1 ? lanes : ""}\n#define STEP(x) (${step})\n`;
  }

  #kernel(name: string, defines = ""): Handle {
    return this.queue.kernel({
      language: "opencl",
      source: `${defines}#define VECTOR ${this.#shape.vector}\n${this.#text}`,
      kernel: name,
    });
  }

  #seconds(name: string, args: readonly KernelArgument[], range: Range, defines = ""): number {
    this.queue.prepare(this.#kernel(name, defines), args, range)();
    const { started, ended } = this.queue.finish().at(-1)!;
    return ended - started;
  }

  /** For a kernel whose last argument is its number of steps, which is raised until a trial is long enough. */
  #secondsPerStep(name: string, args: readonly KernelArgument[], range: Range, defines = ""): number {
    let steps = 64;
    const trial = (): number => this.#seconds(name, [...args, uint(steps)], range, defines);
    while (Math.min(trial(), trial()) < TRIAL_SECONDS && steps < 2 ** 30) steps *= 2;
    return this.#best(trial) / steps;
  }

  #best(trial: () => number): number {
    return Math.min(...Array.from({ length: TRIALS }, trial));
  }

  #hostSeconds(times: number, enqueue: () => void): number {
    const samples = Array.from({ length: times }, () => {
      const start = performance.now();
      enqueue();
      this.queue.wait();
      const seconds = (performance.now() - start) / 1000;
      this.queue.finish();
      return seconds;
    });
    return median(samples);
  }
}
