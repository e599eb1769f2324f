// Halos are estimates. This proves, for every cut and all data that was not given, that a lag keeps two stages in order.
import { place } from "../../analysis/faults.js";
import {
  atLeast,
  atMost,
  type Formula,
  gcd,
  minus,
  plus,
  scaled,
  type Term,
} from "../../analysis/independence/formula.js";
import { type Access, accessesTo, canMeet } from "../../analysis/independence/proof.js";
import { fixedWarpWidth, regionStart, WorkItem } from "../../analysis/independence/work-item.js";
import { slowestDimension } from "../../analysis/launch-box.js";
import { firstWhere } from "../../support/bisect.js";
import { InputError } from "../../support/errors.js";
import { groupCount } from "../../workload/workload.js";
import { groupsPerRow, rowCount, type Step } from "./pipeline.js";

/** Any one work-item of a stage. */
export class StageItem {
  readonly item: WorkItem;

  /** What the user gave of a buffer that some stage writes does not hold for long. */
  constructor(
    readonly step: Step,
    written: ReadonlySet<string>,
  ) {
    const { workload, chip } = step.subject;
    const { kernel } = workload;
    const buffers = new Map(
      [...workload.buffers].map(([name, binding]) => [
        name,
        written.has(this.#shared(name)) ? { ...binding, assumed: true } : binding,
      ]),
    );
    this.item = new WorkItem({ ...workload, buffers }, fixedWarpWidth(kernel, chip.gpu.warpWidth));
    const isLoose = kernel.sites.some(({ space, regions }) => space === "global" && regions.length === 0);
    const obstacle = kernel.driverObstacle ?? (isLoose && "it follows a pointer that is kept in memory");
    if (obstacle)
      throw new InputError(`${workload.source.path}: ${step.name} cannot be pipelined: ${obstacle}.`, {
        code: "UNSAFE",
      });
  }

  /** With addresses from the buffer's start. */
  accesses(buffer: string): Access[] {
    return this.item.workload.kernel.regions.flatMap(({ name, parameter, space }, region) =>
      parameter === undefined || space === "local" || space === "private" || this.#shared(name) !== buffer
        ? []
        : accessesTo(this.item, region).map((access) => ({
            ...access,
            address: minus(this.item.integers.wrapped(access.address, 64, true), regionStart(region)),
          })),
    );
  }

  /** Not negative once this work-item has run, when the stage has come to `position` of the pipeline's `groups`. */
  progress(position: Term, groups: number): Term {
    const { launch } = this.item.workload;
    const [rows, whole] = [BigInt(rowCount(launch)), BigInt(groups)];
    const common = gcd(rows, whole);
    const end = plus(this.item.groupIds[slowestDimension(launch)]!, 1n);
    return minus(scaled(position, rows / common), scaled(end, whole / common));
  }

  where({ site }: Access): string {
    const { workload } = this.item;
    return place(workload, workload.kernel.values[workload.kernel.sites[site]!.value]!.line);
  }

  #shared(name: string): string {
    return this.step.names.get(name) ?? name;
  }
}

/** The least lag from `estimate` on at which the consumer is shown never to overtake the producer in this buffer. */
export function provenLag(
  [producer, consumer]: readonly [StageItem, StageItem],
  buffer: string,
  producerLag: number,
  estimate: number,
  first: Step,
): number {
  const { launch } = first.subject.workload;
  const [groups, row] = [groupCount(launch), groupsPerRow(launch)];
  if (groups === row) return estimate;
  const cut = scaled(consumer.item.integers.variable(1n, BigInt(groups / row - 1), {}), BigInt(row));
  const isPending = atMost(producer.progress(minus(cut, BigInt(producerLag)), groups), -1n);
  const hasRun = (lag: number): Formula => atLeast(consumer.progress(minus(cut, BigInt(lag)), groups), 0n);
  const most = Math.max(estimate, producerLag + row * Math.floor(groups / 2 / row));
  const produced = producer.accesses(buffer);
  let lag = estimate;
  for (const mine of consumer.accesses(buffer)) {
    for (const theirs of produced.filter(({ writes }) => writes || mine.writes)) {
      const distance = minus(mine.address, theirs.address);
      const isSafe = (each: number): boolean =>
        canMeet(mine, theirs, distance, [isPending, hasRun(each), mine.guard, theirs.guard]) === "no";
      if (isSafe(lag)) continue;
      if (!isSafe(most)) {
        const verb = ({ writes }: Access): string => (writes ? "writes" : "reads");
        throw new InputError(
          `${consumer.where(mine)}: ${consumer.step.name} cannot be pipelined, because it may need most of ${producer.step.name} to be done. ` +
            `It ${verb(mine)} ${buffer} here, which ${producer.where(theirs)} ${verb(theirs)}, and nothing that was given bounds how far ahead. ` +
            "Give the data that does, end the pipeline before this stage, or take the estimated halo on trust with `independent: true`.",
          { code: "UNSAFE" },
        );
      }
      const from = lag;
      lag += row * firstWhere(1, (most - lag) / row, (rows) => isSafe(from + rows * row));
    }
  }
  return lag;
}
