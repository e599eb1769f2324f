/** Proves that no work-group touches a byte that another writes. */
import type { Site } from "../../kernel/program.js";
import {
  all,
  any,
  atLeast,
  atMost,
  FALSE,
  type Formula,
  greatest,
  minus,
  shapeOf,
  type Term,
  twin,
  twinTerm,
} from "./formula.js";
import { canHold } from "./solver.js";
import type { WorkItem } from "./work-item.js";

/** The work, in rows of inequalities, for one pair of accesses, and the pairs that one buffer may need. */
const WORK_PER_PAIR = 30_000;
const MOST_PAIRS = 2000;

/** Neighbouring bytes that a work-item touches under one condition. */
export interface Access {
  readonly site: number;
  readonly writes: boolean;
  readonly guard: Formula;
  readonly address: Term;
  readonly bytes: bigint;
  /** Equal for accesses that differ only by a constant offset. */
  readonly family: string;
}

/** Two sites, of which the first writes, at which different groups may meet. */
export interface Conflict {
  readonly region: number;
  readonly write: number;
  readonly other: number;
  /** Whether they surely do. */
  readonly certain: boolean;
}

/** The accesses that may reach a region, the writes first. */
export function accessesTo(item: WorkItem, region: number, leftOut?: Site["op"]): Access[] {
  const { sites, values } = item.workload.kernel;
  const guards = new Map<Formula, number>();
  const accesses = sites.flatMap(({ op, regions, value, bytes }, site): Access[] => {
    if (!regions.includes(region) || op === leftOut) return [];
    const guard = item.reaches(values[value]!.block);
    if (guard === FALSE) return [];
    if (!guards.has(guard)) guards.set(guard, guards.size);
    const address = item.term(values[value]!.operands[0]!);
    const family = `${shapeOf(address)} if ${guards.get(guard)}`;
    return [{ site, writes: op !== "read", guard, address, bytes: BigInt(bytes), family }];
  });
  const joined: Access[] = [];
  const start = ({ address }: Access): bigint => address.constant;
  const end = (access: Access): bigint => start(access) + access.bytes;
  for (const next of accesses.sort((a, b) => +b.writes - +a.writes || Number(start(a) - start(b)))) {
    const kin = joined.filter(({ family }) => family === next.family);
    // The read of `a[i] += x` meets another group's write only where two writes meet.
    if (kin.some((access) => start(access) <= start(next) && end(next) <= end(access))) continue;
    const before = kin.find((access) => access.writes === next.writes && start(next) <= end(access));
    if (before) joined[joined.indexOf(before)] = { ...before, bytes: greatest(end(before), end(next)) - start(before) };
    else joined.push(next);
  }
  return joined;
}

/** Whether two accesses can touch one byte under these conditions, when `a` starts `distance` beyond `b`. */
export function canMeet(
  a: Access,
  b: Access,
  distance: Term,
  conditions: readonly Formula[],
): ReturnType<typeof canHold> {
  const overlap = all([atLeast(distance, 1n - a.bytes), atMost(distance, b.bytes - 1n)]);
  return canHold([overlap, ...conditions], WORK_PER_PAIR);
}

/** Undefined when the groups are shown to keep apart in a region. */
export function findConflict(item: WorkItem, region: number): Conflict | undefined {
  const accesses = accessesTo(item, region);
  const differ = any(
    item.groupIds.flatMap((id) => [atLeast(minus(id, twinTerm(id)), 1n), atMost(minus(id, twinTerm(id)), -1n)]),
  );
  const shown = new Set<string>();
  for (const [index, write] of accesses.entries()) {
    for (const other of write.writes ? accesses.slice(index) : []) {
      const distance = item.integers.wrapped(minus(write.address, twinTerm(other.address)), 64, true);
      const key = [write.family, other.family, distance.constant, write.bytes, other.bytes].join(" ");
      if (shown.has(key)) continue;
      const conditions = [differ, write.guard, twin(other.guard)];
      const meets = shown.size < MOST_PAIRS ? canMeet(write, other, distance, conditions) : "perhaps";
      if (meets !== "no") return { region, write: write.site, other: other.site, certain: meets === "yes" };
      shown.add(key);
    }
  }
  return undefined;
}
