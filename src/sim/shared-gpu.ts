import type { Subject } from "../analysis/analysis.js";
import { linkSeconds } from "../plan/link.js";
import { groupCount, type GroupRange } from "../workload/workload.js";
import { type Job, Machine, type Task } from "./machine.js";
import { launchCost } from "./sampling/effort.js";
import { SAMPLE_BUDGET, Simulation } from "./simulation.js";

/** Launches by each thread. The first only staggers the threads. */
const ROUNDS = 4;

/** A GPU on which CPU threads launch one kernel over and over, each waiting for its own. The caches are warm. */
export class SharedGpu {
  /** One launch with the GPU to itself, without its latency. */
  readonly kernelSeconds: number;
  readonly transferSeconds: number;
  readonly #groups: GroupRange;
  /** Absent for a kernel too long to simulate in full. */
  readonly #loaded?: { machine: Machine; task: Task };

  constructor(subject: Subject) {
    const { chip, workload } = subject;
    this.#groups = { first: 0, end: groupCount(workload.launch) };
    this.transferSeconds = linkSeconds(subject, "gpu", this.#groups);
    if (launchCost(subject) > 4 * SAMPLE_BUDGET) {
      const warm = { ...subject, workload: { ...workload, warm: true } };
      this.kernelSeconds = new Simulation(warm).gpuAlone().seconds - chip.gpu.launchLatency;
      return;
    }
    const machine = new Machine(chip);
    const task = machine.load(subject);
    const launch = (): number => {
      machine.submit({ task, device: "gpu", groups: this.#groups, launch: false });
      return machine.run().seconds;
    };
    launch();
    this.kernelSeconds = launch();
    this.#loaded = { machine, task };
  }

  /** From one of a thread's launches to its next, when each thread works for `hostSeconds` in between. */
  cycleSeconds(threads: number, hostSeconds: number): number {
    const away = hostSeconds + this.transferSeconds;
    const alone = away + this.kernelSeconds;
    const linkBusy = threads * this.transferSeconds;
    // Long kernels take turns.
    if (!this.#loaded || threads === 1) return Math.max(alone, linkBusy, threads * this.kernelSeconds);
    const { machine, task } = this.#loaded;
    const chains = Array.from({ length: threads }, (_, thread) => {
      const jobs: Job[] = [];
      for (let round = 0; round < ROUNDS; round++) {
        const launch = round === 0 ? (thread * alone) / threads : away;
        jobs.push(machine.submit({ task, device: "gpu", groups: this.#groups, after: jobs.slice(-1), launch }));
      }
      return jobs;
    });
    const { seconds } = machine.run();
    // The slower of a thread's own pace and the pace at which the GPU gets through all launches.
    const pace =
      chains.reduce((sum, jobs) => sum + jobs.at(-1)!.endedAt - jobs[0]!.endedAt, 0) / threads / (ROUNDS - 1);
    const drain = (seconds - ((threads - 1) * alone) / threads + away) / ROUNDS;
    return Math.max(pace, drain, linkBusy);
  }
}
