import { fillBuffer } from "../../trace/memory.js";
import { bindingOf } from "../arguments.js";
import type { ChainStage, Turn } from "../chain-job.js";
import type { Binary, Device, DeviceFacts, DeviceKind, Program, Queue } from "../driver.js";
import { DRIVERS } from "../drivers.js";
import type { DeviceChoice, DeviceLaunch, Devices, Job, Language, Part, Runs, Sample } from "../job.js";
import { checkOutput, combinedCheck, mergeCopies, type OutputCheck } from "../outputs.js";
import { programOf } from "../programs.js";
import type { Trial, TrialTime } from "../trial.js";
import { Bench } from "./bench.js";
import { Chain } from "./chain.js";
import { chooseDevices } from "./choose-devices.js";
import { Link } from "./link.js";
import { Prober } from "./prober.js";
import { type Contents, Side } from "./side.js";

/** Repeats stop early once they have taken this long, but not before there are a few. */
const REPEAT_BUDGET_SECONDS = 3;
const LEAST_REPEATS = 3;
const HASTY_ELEMENTS = 2 ** 18;

/** Everything that touches a driver. It lives in a child process, and `DriverProcess` calls its methods. */
export class Rig {
  readonly #queues = new Map<string, Queue>();
  readonly #sides = new Map<DeviceKind, Side>();
  readonly #plainOutputs = new Map<DeviceKind, Contents>();
  #found?: Partial<Record<DeviceKind, Device>>;
  #bench?: Bench;
  #linkQueue?: Queue;
  #chain?: Chain;
  #prober?: { readonly queue: Queue; readonly prober: Prober };
  #loaded?: { readonly job: Job; readonly initial: Contents };

  constructor(private readonly choice: DeviceChoice & { readonly language?: Language }) {}

  // Found at first use, since a process that only compiles need not start a driver.
  get #cpu(): Device | undefined {
    return (this.#found ??= chooseDevices(this.choice)).cpu;
  }

  get #gpu(): Device | undefined {
    return (this.#found ??= chooseDevices(this.choice)).gpu;
  }

  devices(): Devices {
    const standInThreads = this.#cpu && !this.#gpu ? Math.ceil(this.#cpu.facts.units / 2) : undefined;
    return { cpu: this.#cpu?.facts, gpu: this.#gpu?.facts, standInThreads };
  }

  /** In haste, a buffer whose contents decide nothing repeats its first part. */
  load(job: Job, hasty = false): void {
    for (const { queue } of this.#sides.values()) queue.release();
    this.#sides.clear();
    this.#plainOutputs.clear();
    const { kernel, seed } = job.workload;
    const initial = new Map<number, Uint8Array>();
    for (const { region: index, bytes } of job.buffers) {
      const region = kernel.regions[index]!;
      const { contents, assumed } = bindingOf(job.workload, region);
      const drawn =
        hasty && assumed && contents.kind === "random" ? Math.min(bytes, HASTY_ELEMENTS * region.element.bytes) : bytes;
      const filled = fillBuffer(region, contents, drawn, seed);
      initial.set(index, drawn < bytes ? Buffer.allocUnsafeSlow(bytes).fill(filled) : filled);
    }
    this.#loaded = { job, initial };
  }

  /** What a launch on the whole CPU, or else on the GPU, leaves in the buffers that it writes. */
  outputsOf(launch: DeviceLaunch): Contents {
    return this.#side({ side: this.#cpu ? "cpu" : "gpu" }).outputsOf(launch);
  }

  /** Checks the parts' outputs, which also warms the drivers up, and then times them running at once. */
  async run(parts: readonly Part[], repeats: number, hastySeconds?: number): Promise<Runs> {
    const { workload } = this.#loaded!.job;
    for (const part of parts) await this.#side(part).queue.cachedKernel(programOf(workload, part.launch));
    const outputs = hastySeconds === undefined ? this.#check(parts) : { identical: false };
    const borrowed = parts.at(-1)!.borrowed;
    const link = borrowed && new Link((this.#linkQueue ??= this.#device("gpu", undefined).openQueue()), borrowed);
    return { samples: repeated(() => this.#time(parts, link), repeats, hastySeconds), outputs };
  }

  loadChain(stages: readonly ChainStage[], plain: readonly Turn[]): void {
    this.#chain = new Chain(stages, new Map(stages.map(({ side }) => [side, this.#queue(side, undefined)])), plain);
  }

  runChain(turns: readonly Turn[], repeats: number): { seconds: number[]; outputs: OutputCheck } {
    const outputs = this.#chain!.check(turns);
    return { seconds: repeated(() => this.#chain!.seconds(turns), repeats), outputs };
  }

  probe(side: DeviceKind, threads: number | undefined, name: keyof Prober, args: readonly unknown[]): unknown {
    const queue = this.#queue(side, threads);
    if (this.#prober?.queue !== queue) {
      this.#prober?.queue.release();
      this.#prober = { queue, prober: new Prober(queue, side) };
    }
    return Reflect.apply(this.#prober.prober[name], this.#prober.prober, args);
  }

  /** Compiles for another process's trials. A driver that gives no binary has the build in its own cache afterwards. */
  build(program: Program, device: DeviceFacts, side: DeviceKind): Binary | undefined {
    const { compile } = DRIVERS[device.api];
    if (compile) return compile(program, device);
    const queue = this.#queue(side, undefined);
    queue.release([queue.kernel(program)]);
    return undefined;
  }

  trial(side: DeviceKind, trial: Trial): TrialTime {
    return (this.#bench ??= new Bench(this.#queue(side, undefined))).time(trial);
  }

  /** By key, the sizes of the buffers that earlier trials left on the device. */
  heldBuffers(): Map<string, number> {
    return this.#bench?.held() ?? new Map();
  }

  #check(parts: readonly Part[]): OutputCheck {
    const { job, initial } = this.#loaded!;
    const references = parts.map((part) => {
      if (!this.#plainOutputs.has(part.side)) this.#plainOutputs.set(part.side, this.#side(part).outputsOf(job.plain));
      return this.#plainOutputs.get(part.side)!;
    });
    const copies = parts.map((part) => this.#side(part).outputsOf(part.launch));
    const checks = [...copies[0]!.keys()].map((region) => {
      const of = (contents: Contents): Uint8Array => contents.get(region)!;
      const slices = parts.map(({ writes }, at) => ({
        copy: of(copies[at]!),
        range: writes?.find((range) => range.region === region),
      }));
      const merged = parts.length === 1 ? slices[0]!.copy : mergeCopies(of(initial), slices);
      return checkOutput(job.workload.kernel.regions[region]!, merged, references.map(of));
    });
    return combinedCheck(checks);
  }

  /** The CPU's part comes last, and is waited for first: waiting for a GPU can keep a core spinning. */
  #time(parts: readonly Part[], link: Link | undefined): Sample {
    const starts = parts.map((part) => this.#side(part).ready(part));
    const queues = parts.map((part) => this.#side(part).queue);
    const startedAt = performance.now();
    for (const start of starts.slice(0, -1)) start();
    const fetchSeconds = link?.fetch() ?? 0;
    starts.at(-1)!();
    queues.at(-1)!.wait();
    const returnSeconds = link?.giveBack() ?? 0;
    for (const queue of queues.slice(0, -1)) queue.wait();
    const seconds = (performance.now() - startedAt) / 1000;
    const { cpu, gpu } = Object.fromEntries(parts.map((part) => [part.side, this.#side(part).finish(part)]));
    return {
      seconds,
      cpuSeconds: cpu?.kernelSeconds ?? 0,
      gpuSeconds: gpu?.kernelSeconds ?? 0,
      transferSeconds: (gpu?.transferSeconds ?? 0) + fetchSeconds + returnSeconds,
    };
  }

  #side({ side, threads }: Pick<Part, "side" | "threads">): Side {
    const queue = this.#queue(side, threads);
    if (this.#sides.get(side)?.queue !== queue) {
      this.#sides.get(side)?.queue.release();
      const { job, initial } = this.#loaded!;
      this.#sides.set(side, new Side(queue, this.#gpu ? side : "cpu", job, initial));
    }
    return this.#sides.get(side)!;
  }

  #queue(side: DeviceKind, threads: number | undefined): Queue {
    const key = `${side} ${threads}`;
    if (!this.#queues.has(key)) this.#queues.set(key, this.#device(side, threads).openQueue());
    return this.#queues.get(key)!;
  }

  #device(side: DeviceKind, threads: number | undefined): Device {
    if (side === "gpu" && this.#gpu) return this.#gpu;
    const { units } = this.#cpu!.facts;
    const { standInThreads = 0 } = this.devices();
    const counts = side === "cpu" ? [threads ?? units] : [units - standInThreads, standInThreads].filter(Boolean);
    return this.#cpu!.divide!(counts).at(-1)!;
  }
}

/** After a run that warms up. */
function repeated<Time>(time: () => Time, repeats: number, budgetSeconds = REPEAT_BUDGET_SECONDS): Time[] {
  time();
  const samples: Time[] = [];
  const deadline = performance.now() + budgetSeconds * 1000;
  while (samples.length < repeats && (samples.length < LEAST_REPEATS || performance.now() < deadline))
    samples.push(time());
  return samples;
}
