import { extentOf, joinTouched, type Touched, touchedBy, touchedBytes } from "../../analysis/counting/touched.js";
import { place } from "../../analysis/faults.js";
import { Footprints } from "../../analysis/footprints.js";
import { executionsIn, type LaunchBox, slowestDimension, wholeLaunch } from "../../analysis/launch-box.js";
import { Certainty } from "../../analysis/symbolic/expression.js";
import { type KernelModel, modelKernel } from "../../analysis/symbolic/kernel-model.js";
import { groupSlot } from "../../analysis/symbolic/slots.js";
import { firstWhere } from "../../support/bisect.js";
import { InputError } from "../../support/errors.js";
import { groupCount } from "../../workload/workload.js";
import { rowCount, type Step } from "./pipeline.js";

/** Where along the consumer's launch its needs are worked out, beside its first two rows. */
const PROBES = [1 / 4, 1 / 2, 3 / 4];
const LISTED_ROWS = 128;

/** What any run of a stage's rows touches, by the pipeline's names for its buffers. */
export class StageFootprints {
  readonly rows: number;
  readonly #model: KernelModel;
  readonly #footprints: Footprints;

  constructor(readonly step: Step) {
    const { workload, chip, analysis } = step.subject;
    this.rows = rowCount(workload.launch);
    this.#model = modelKernel(workload, chip.gpu.warpWidth, analysis.dependsOnData ? analysis.loopTrips : undefined);
    this.#footprints = new Footprints(this.#model, undefined);
  }

  touched(buffer: string, first: number, end: number, op?: "write"): Touched {
    const box = this.#box(first, end);
    return joinTouched(this.#regions(buffer).map((region) => this.#footprints.touched(region, box, op)));
  }

  /** The same for each access on its own. */
  accesses(buffer: string, first: number, end: number): Access[] {
    const model = this.#model;
    const wanted = this.#regions(buffer);
    return model.sites.flatMap(({ regions, value, op, bytes }, site) => {
      if (!regions.some((region) => wanted.includes(region))) return [];
      const { block, line } = model.workload.kernel.values[value]!;
      const address = model.addresses[site]!;
      const piece = executionsIn(model, block, this.#box(first, end), address);
      const touched = touchedBy(piece, [{ offset: 0, bytes }], LISTED_ROWS);
      return { line, writes: op !== "read", onData: address.certainty === Certainty.data, touched };
    });
  }

  #regions(buffer: string): number[] {
    const { subject, names } = this.step;
    return subject.analysis.buffers.flatMap(({ name, region }) => ((names.get(name) ?? name) === buffer ? region : []));
  }

  #box(first: number, end: number): LaunchBox {
    const { launch } = this.#model.workload;
    const { starts, counts } = wholeLaunch(launch);
    const slot = groupSlot(slowestDimension(launch));
    return { starts: starts.with(slot, first), counts: counts.with(slot, end - first) };
  }
}

interface Access {
  readonly line: number;
  readonly writes: boolean;
  readonly onData: boolean;
  readonly touched: Touched;
}

/** Whatever is not known exactly is taken to touch all of its range. */
function meet(a: Touched, b: Touched): boolean {
  const [first, second] = [extentOf(a), extentOf(b)];
  if (first.end <= second.start || second.end <= first.start) return false;
  const both = joinTouched([a, b]);
  if (both.scatters.length > 0 || both.lattices.some(({ rough }) => rough)) return true;
  return touchedBytes(both, 1) < touchedBytes(a, 1) + touchedBytes(b, 1);
}

/**
 * How far beyond its own place in the launch the consumer needs the producer to be, in groups of the first stage: until
 * no later group of the producer writes what it touches of the buffer, or touches what it writes.
 */
export function haloOf(producer: StageFootprints, consumer: StageFootprints, buffer: string, first: Step): number {
  const groups = groupCount(first.subject.workload.launch);
  const position = (stage: StageFootprints, rows: number): number => Math.ceil((rows * groups) / stage.rows);
  const probes = [1, 2, ...PROBES.map((part) => Math.ceil(part * consumer.rows))].filter(
    (rows) => rows <= consumer.rows,
  );
  const halos = [...new Set(probes)].map((rows) => {
    const [touched, written] = [consumer.touched(buffer, 0, rows), consumer.touched(buffer, 0, rows, "write")];
    const conflicts = (from: number): boolean =>
      meet(touched, producer.touched(buffer, from, producer.rows, "write")) ||
      meet(written, producer.touched(buffer, from, producer.rows));
    const needed = firstWhere(0, producer.rows, (from) => !conflicts(from));
    const halo = position(producer, needed) - position(consumer, rows);
    const needsAll = halo > groups / 2 || (rows === 1 && needed === producer.rows && groups > 1);
    if (needsAll) throw refusal(producer, consumer, buffer, rows, needed);
    return halo;
  });
  return Math.max(0, ...halos);
}

function refusal(
  producer: StageFootprints,
  consumer: StageFootprints,
  buffer: string,
  rows: number,
  needed: number,
): InputError {
  const late = producer.accesses(buffer, needed - 1, producer.rows);
  const pairs = consumer
    .accesses(buffer, 0, rows)
    .flatMap((mine) => late.map((theirs) => ({ mine, theirs })))
    .filter(({ mine, theirs }) => mine.writes || theirs.writes);
  const { mine, theirs } = pairs.find(({ mine, theirs }) => meet(mine.touched, theirs.touched)) ?? pairs[0]!;
  const where = ({ step }: StageFootprints, { line }: Access): string => place(step.subject.workload, line);
  const verb = ({ writes }: Access): string => (writes ? "writes" : "reads");
  const reach =
    mine.onData || theirs.onData
      ? "Data decides the addresses, so any of its work-groups may wait for the last"
      : "Its early work-groups wait for the late ones";
  return new InputError(
    `${where(consumer, mine)}: ${consumer.step.name} cannot be pipelined, because it needs all of ${producer.step.name} ` +
      `to be done. It ${verb(mine)} ${buffer} here, which ${where(producer, theirs)} ${verb(theirs)}. ${reach}. ` +
      `End the pipeline before this stage.`,
    { code: "UNSAFE" },
  );
}
