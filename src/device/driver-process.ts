import { type ChildProcess, fork } from "node:child_process";
import { InputError, LimitError } from "../support/errors.js";
import type { DeviceChoice, Language } from "./job.js";
import type { Rig } from "./rig/rig.js";

export interface Request {
  readonly choice: DeviceChoice & { readonly language: Language };
  readonly method: keyof Rig;
  readonly args: readonly unknown[];
}

export type Reply =
  { readonly value: unknown } | { readonly refusal: string; readonly harmless: boolean } | { readonly fault: Error };

export interface DriverOptions extends DeviceChoice {
  /** Seconds that one configuration or probe may take, building and repeats included. */
  readonly timeLimit?: number;
  readonly signal?: AbortSignal;
}

const DEFAULT_TIME_LIMIT = 60;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Calls a `Rig` in a child process, since drivers hang and crash. After a failure that may have left it unsound, the next call starts a new one. */
export class DriverProcess {
  #child?: ChildProcess;

  /** The devices are those that run kernels in `language`. */
  constructor(
    private readonly options: DriverOptions = {},
    readonly language: Language = "opencl",
  ) {}

  get running(): boolean {
    return this.#child?.connected ?? false;
  }

  async call<M extends keyof Rig>(method: M, ...args: Parameters<Rig[M]>): Promise<Awaited<ReturnType<Rig[M]>>> {
    const { cpuDevice, gpuDevice, platform } = this.options;
    const choice = { cpuDevice, gpuDevice, platform, language: this.language };
    const reply = await this.#exchange({ choice, method, args }).catch((fault: Error): Reply => ({ fault }));
    if ("value" in reply) return reply.value as Awaited<ReturnType<Rig[M]>>;
    if (!("refusal" in reply && reply.harmless)) this.close();
    throw "refusal" in reply ? new InputError(reply.refusal, { code: "DEVICE" }) : reply.fault;
  }

  close(): void {
    this.#child?.kill("SIGKILL");
    this.#child = undefined;
  }

  #exchange(request: Request): Promise<Reply> {
    const { timeLimit = DEFAULT_TIME_LIMIT, signal } = this.options;
    signal?.throwIfAborted();
    // What a kernel prints, and what a driver warns of, must not get into the results on stdout.
    const child = (this.#child ??= fork(new URL("./driver-child.js", import.meta.url), {
      serialization: "advanced",
      stdio: ["ignore", "ignore", "ignore", "ipc"],
      execArgv: [],
    }));
    return new Promise((resolve, reject) => {
      const settle = <T>(how: (outcome: T) => void, outcome: T): void => {
        clearTimeout(timer);
        child.removeAllListeners("message").removeAllListeners("exit");
        signal?.removeEventListener("abort", abort);
        how(outcome);
      };
      const abort = (): void => settle(reject, signal!.reason);
      const timer = setTimeout(() => settle(reject, overTime(timeLimit)), Math.min(timeLimit * 1000, LONGEST_TIMER_MS));
      signal?.addEventListener("abort", abort);
      child.once("message", (reply: Reply) => settle(resolve, reply));
      child.once("exit", (status, killedBy) => settle(reject, crashed(request, killedBy ?? `status ${status}`)));
      child.send(request, (error) => error && settle(reject, crashed(request, error.message)));
    });
  }
}

function overTime(seconds: number): LimitError {
  return new LimitError(
    `The device had not finished after ${seconds} s, and was stopped. ` +
      "If the kernel does end on this data, raise --time-limit or make the launch smaller.",
  );
}

function crashed({ method, choice }: Request, how: string): InputError {
  const [driver, tool] = [choice.language, choice.platform].includes("cuda")
    ? ["CUDA", "nvidia-smi"]
    : ["OpenCL", "clinfo"];
  if (!["run", "outputsOf", "loadChain", "runChain", "trial"].includes(method)) {
    return new InputError(
      `The ${driver} driver crashed (${how}), with no kernel of yours running. Check its installation with ${tool}.`,
      { code: "DEVICE" },
    );
  }
  return new InputError(
    `The ${driver} driver crashed (${how}). A kernel that leaves its buffers does that: check the arguments, ` +
      "and give real data with --buffer for every buffer that holds indices.",
    { code: "DEVICE" },
  );
}
