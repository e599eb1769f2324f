import { createHash } from "node:crypto";
import { failureOf } from "../support/errors.js";
import type { Subject } from "../analysis/analysis.js";
import { addressRelevant } from "../kernel/relevance.js";
import type { BufferContents } from "../workload/workload.js";
import { argumentsOf, bindingOf, rangeOf } from "./arguments.js";
import type { DeviceFacts, Program } from "./driver.js";
import type { Job, Language } from "./job.js";
import { planJob } from "./plan.js";
import { programOf } from "./programs.js";
import { type Build, type TrialOptions, TrialRunner } from "./trial-runner.js";
import type { KeptBuffer, Trial, TrialFailure, TrialTime } from "./trial.js";

export interface TimeOptions {
  /** The first launch that is timed with this is the reference, and the outputs of later ones are compared with its. */
  readonly check?: boolean;
  /** The buffers that are left out of that. */
  readonly scratch?: readonly string[];
  readonly budgetSeconds?: number;
}

type TrialJob = Job & { readonly scratch: readonly string[] };

/** Times many launches on one device alone: warm, with their data on it. Await each before the next, and close it when done. */
export class Trials {
  readonly #builds = new Map<string, Promise<Build>>();
  #reference?: { readonly job: TrialJob; readonly buffers: ReadonlyMap<string, KeptBuffer> };
  #holdsReference = false;

  private constructor(private readonly runner: TrialRunner) {}

  static async open(options: TrialOptions, language: Language): Promise<Trials> {
    return new Trials(await TrialRunner.open(options, language));
  }

  get device(): DeviceFacts {
    return this.runner.device;
  }

  /** Begins to compile these on all cores, and returns at once. */
  prepare(subjects: readonly Subject[]): void {
    // Whatever goes wrong here goes wrong again in `time`, which reports it.
    for (const subject of subjects)
      planJob(subject)
        .then((job) => this.#build(programOf(job.workload, job.plain)))
        .catch(() => undefined);
  }

  async time(
    subject: Subject,
    { check = false, scratch = [], budgetSeconds }: TimeOptions = {},
  ): Promise<TrialTime | TrialFailure> {
    try {
      const job = { ...(await planJob(subject)), scratch };
      this.#holdsReference &&= this.runner.isIntact;
      if (!check) return await this.#run(job, undefined, budgetSeconds);
      if (!this.#reference) {
        const time = await this.#run(job, "keep", budgetSeconds);
        if ("failure" in time) return time;
        this.#reference = {
          job,
          buffers: new Map([...this.#buffersOf(job).values()].map((buffer) => [buffer.region.name, buffer])),
        };
        this.#holdsReference = true;
        return time;
      }
      // Its outputs were lost with the process that held them.
      if (!this.#holdsReference) {
        const again = await this.#run(this.#reference.job, "keep", 0);
        if ("failure" in again) return { failure: `The reference launch did not run again. ${again.failure}` };
        this.#holdsReference = true;
      }
      return await this.#run(job, "compare", budgetSeconds);
    } catch (error) {
      return failureOf(error);
    }
  }

  close(): void {
    this.runner.close();
  }

  #build(program: Program): Promise<Build> {
    const key = digestOf(JSON.stringify(program));
    if (!this.#builds.has(key)) this.#builds.set(key, this.runner.build(program));
    return this.#builds.get(key)!;
  }

  async #run(job: TrialJob, outputs: Trial["outputs"], budgetSeconds?: number): Promise<TrialTime | TrialFailure> {
    const program = programOf(job.workload, job.plain);
    const build = this.#build(program);
    const held = await this.runner.heldBuffers();
    const buffers = this.#buffersOf(job, outputs === "compare");
    for (const [region, buffer] of buffers) {
      if ((held.get(buffer.key) ?? -1) >= buffer.bytes) buffers.set(region, { ...buffer, contents: undefined });
    }
    const [range, args] = [rangeOf(job, job.plain), argumentsOf(job, job.plain)];
    return this.runner.time(
      { program, range, args, buffers, outputs, runsOnce: steersItself(job) },
      build,
      budgetSeconds,
    );
  }

  /** What is assumed of a buffer may follow the launch, so one that is compared takes the reference's contents and extent. */
  #buffersOf({ workload, buffers, scratch }: TrialJob, likeReference = false): Map<number, KeptBuffer> {
    return new Map(
      buffers.map(({ region: index, bytes, written: isWritten }) => {
        const region = workload.kernel.regions[index]!;
        const written = isWritten && !scratch.includes(region.name);
        const twin = likeReference ? this.#reference!.buffers.get(region.name) : undefined;
        if (twin) return [index, { ...twin, bytes: Math.max(bytes, twin.bytes), written }];
        const [{ contents }, { seed }] = [bindingOf(workload, region), workload];
        const key = digestOf(JSON.stringify([region.name, region.parameter, region.element, seed, describe(contents)]));
        return [index, { key, bytes, region, contents, seed, written }];
      }),
    );
  }
}

const digests = new WeakMap<Uint8Array, string>();

function digestOf(data: string | Uint8Array): string {
  return createHash("sha256").update(data).digest("base64");
}

function describe(contents: BufferContents): string {
  if (contents.kind !== "data") return Object.values(contents).join();
  if (!digests.has(contents.bytes)) digests.set(contents.bytes, digestOf(contents.bytes));
  return digests.get(contents.bytes)!;
}

/** Whether an address or a branch depends on a buffer that the launch writes. */
function steersItself({ workload, buffers }: Job): boolean {
  const { values, sites } = workload.kernel;
  const written = new Set(buffers.flatMap(({ region, written }) => (written ? region : [])));
  const relevant = addressRelevant(workload.kernel);
  return values.some(
    (value, id) =>
      relevant[id] &&
      "site" in value &&
      (value.op === "load" || value.op === "atomic") &&
      sites[value.site]!.regions.some((region) => written.has(region)),
  );
}
