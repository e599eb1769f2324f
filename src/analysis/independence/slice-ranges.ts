import type { Site } from "../../kernel/program.js";
import { addressRelevant } from "../../kernel/relevance.js";
import { memoized } from "../../support/memoized.js";
import { sum } from "../../support/sums.js";
import { groupCount, groupCounts, type GroupRange, type Size3 } from "../../workload/workload.js";
import type { Analysis, BufferFacts, MovedRange, WrittenRange } from "../analysis.js";
import { exactSites } from "../check-launch.js";
import { countLines } from "../counting/lattice.js";
import type { Extent } from "../counting/touched.js";
import { Footprints } from "../footprints.js";
import type { KernelModel } from "../symbolic/kernel-model.js";
import { equal, minus } from "./formula.js";
import { variableOf } from "./integers.js";
import type { Row } from "./omega.js";
import { type Access, accessesTo } from "./proof.js";
import { boundsIn, project } from "./solver.js";
import { regionStart, type WorkItem } from "./work-item.js";

/** The first and last group id in each dimension. */
type Box = readonly (readonly [number, number])[];

/** Inequalities between the offset of an access and the ids of the group that makes it. */
interface Reach {
  readonly rows: readonly Row[];
  readonly bytes: number;
}

/** With more lattices than this, a count of their bytes may be an estimate. */
const MOST_LATTICES = 64;
const NOTHING: Extent = { start: Infinity, end: -Infinity };

const isEmpty = ({ start, end }: Extent): boolean => end <= start;
const common = (a: Extent, b: Extent): Extent => ({ start: Math.max(a.start, b.start), end: Math.min(a.end, b.end) });
const hull = (parts: readonly Extent[]): Extent =>
  parts
    .filter((part) => !isEmpty(part))
    .reduce((a, b) => ({ start: Math.min(a.start, b.start), end: Math.max(a.end, b.end) }), NOTHING);

/** The bytes within which any run of groups reads and writes. Each buffer is solved once, so a call costs little. */
export function sliceRanges(
  item: WorkItem,
  model: KernelModel,
  executions: readonly number[],
  buffers: readonly BufferFacts[],
): Pick<Analysis, "writes" | "transfers"> {
  const { launch, kernel, buffers: bindings } = item.workload;
  const [counts, all] = [groupCounts(launch), groupCount(launch)];
  const extent = (reaches: readonly Reach[], first: number, end: number): Extent =>
    extentIn(reaches, boxesOf({ first, end }, counts));
  const reads = memoized(({ region }: BufferFacts) => reachesOf(item, region, "write"));
  const writes = memoized(({ region }: BufferFacts) => reachesOf(item, region, "read"));
  const isFilled = memoized((buffer: BufferFacts) => {
    const { start, end } = extent(writes(buffer), 0, all);
    return surelyWrittenBytes(model, executions, buffer.region) === end - start;
  });
  const whole = ({ region, name, bytes }: BufferFacts): Extent => {
    const contents = bindings.get(name)?.contents;
    return {
      start: 0,
      end: kernel.regions[region]!.bytes ?? (contents?.kind === "data" ? contents.bytes.length : bytes),
    };
  };
  /** Where these groups write, and the part of that in which others may write too. */
  const written = (buffer: BufferFacts, { first, end }: GroupRange): { own: Extent; shared: Extent } => {
    const own = extent(writes(buffer), first, end);
    const others = [extent(writes(buffer), 0, first), extent(writes(buffer), end, all)];
    return { own, shared: hull(others.map((other) => common(own, other))) };
  };
  const moved = (buffer: BufferFacts, groups: GroupRange): MovedRange[] => {
    const { own, shared } = written(buffer, groups);
    // What the groups may leave unwritten must be on the device beforehand, or copying back would overwrite it.
    const kept = isEmpty(own) || isFilled(buffer) ? shared : own;
    return [hull([extent(reads(buffer), groups.first, groups.end), kept]), own].flatMap((part, back) => {
      const { start, end } = common(part, whole(buffer));
      const range = { region: buffer.region, offset: start, bytes: end - start, toDevice: !back, fromDevice: !!back };
      return end > start ? [range] : [];
    });
  };
  return {
    writes: (groups) =>
      buffers.flatMap((buffer): WrittenRange[] => {
        const { own, shared } = written(buffer, groups);
        const { start, end } = common(own, whole(buffer));
        // The host lays an image out in its own way, and another driver's build may write elsewhere.
        const isImage = kernel.arguments.some(({ name }) => name === `${buffer.name}.width`);
        if (buffer.written && (isImage || kernel.driverObstacle)) {
          const { region, name, bytes } = buffer;
          return [{ region, name, offset: 0, bytes, toEnd: true, merge: "changed-bytes", filled: false }];
        }
        if (end <= start) return [];
        const range = {
          region: buffer.region,
          name: buffer.name,
          offset: start,
          bytes: end - start,
          toEnd: own.end > end,
        };
        const alone = isEmpty(shared);
        const isUnread = isEmpty(common(own, extent(reads(buffer), groups.first, groups.end)));
        return [{ ...range, merge: alone ? "copy" : "changed-bytes", filled: alone && isUnread && isFilled(buffer) }];
      }),
    transfers: (groups) => {
      const ranges = buffers.flatMap((buffer) => (kernel.regions[buffer.region]!.initial ? [] : moved(buffer, groups)));
      const bytes = (way: "toDevice" | "fromDevice"): number =>
        sum(ranges.map((range) => (range[way] ? range.bytes : 0)));
      return { toDeviceBytes: bytes("toDevice"), fromDeviceBytes: bytes("fromDevice"), copies: ranges.length, ranges };
    },
  };
}

/** Accesses that differ by a constant offset are taken as one, from the first to the last. */
function reachesOf(item: WorkItem, region: number, leftOut: Site["op"]): Reach[] {
  const families = new Map<string, Access[]>();
  for (const access of accessesTo(item, region, leftOut)) {
    families.set(access.family, [...(families.get(access.family) ?? []), access]);
  }
  return [...families.values()].flatMap((family) => {
    const { address, guard } = family.reduce((a, b) => (a.address.constant <= b.address.constant ? a : b));
    const bytes = Math.max(...family.map((each) => Number(each.address.constant + each.bytes - address.constant)));
    const offset = minus(item.integers.wrapped(address, 64, true), regionStart(region));
    // With no room at all, the equation would be left out as trivial.
    const copy = item.integers.variable(offset.low - 1n, offset.high + 1n, {});
    return project([equal(copy, offset), guard], [copy, ...item.groupIds].map(variableOf)).map((rows) => ({
      rows,
      bytes,
    }));
  });
}

function extentIn(reaches: readonly Reach[], boxes: readonly Box[]): Extent {
  let [start, end] = [Infinity, -Infinity];
  for (const { rows, bytes } of reaches) {
    for (const box of boxes) {
      const bounds = boundsIn(rows, box);
      if (bounds) [start, end] = [Math.min(start, bounds[0]), Math.max(end, bounds[1] + bytes)];
    }
  }
  return { start, end };
}

/** A run of groups as the end of a row, whole rows, whole planes, whole rows and the start of a row. */
function boxesOf({ first, end }: GroupRange, counts: Size3): Box[] {
  const units = [1, counts[0], counts[0] * counts[1]];
  const boxes: Box[] = [];
  for (let at = first; at < end;) {
    const axis = units.findLastIndex((unit) => at % unit === 0 && at + unit <= end);
    const ids = units.map((unit, dimension) => Math.floor(at / unit) % counts[dimension]!);
    const steps = Math.min(counts[axis]! - ids[axis]!, Math.floor((end - at) / units[axis]!));
    boxes.push(
      ids.map((id, dimension) => [id, id - 1 + (dimension < axis ? counts[dimension]! : dimension > axis ? 1 : steps)]),
    );
    at += steps * units[axis]!;
  }
  return boxes;
}

/** The bytes of a region that the launch writes whatever the data. */
function surelyWrittenBytes(model: KernelModel, executions: readonly number[], region: number): number {
  const { kernel, assumedArguments } = model.workload;
  const relevant = addressRelevant(kernel);
  const guessed = kernel.values.some(
    (value, id) =>
      value.op === "argument" && relevant[id] && assumedArguments.includes(kernel.arguments[value.argument]!.name),
  );
  if (guessed) return 0;
  const sure = new Set(exactSites(model, executions).map(({ site }) => site));
  const sites = model.sites.map((site, index) => (sure.has(index) ? site : { ...site, regions: [] }));
  const footprints = new Footprints({ ...model, sites }, undefined);
  const lattices = footprints.touched(region, footprints.launch, "write").lattices.filter(({ rough }) => !rough);
  return lattices.length > MOST_LATTICES ? 0 : countLines(lattices, 1);
}
