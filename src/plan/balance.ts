// Shen, Varbanescu and others, "Glinda": the static split under which all devices end together.
import { firstWhere } from "../support/bisect.js";
import type { GroupRange } from "../workload/workload.js";
import type { LinearTime } from "./device-time.js";

/** The shares at which all devices end together. One whose fixed time alone is longer than that gets none. */
export function balancedShares(devices: readonly LinearTime[]): number[] {
  const shares = devices.map(() => 0);
  const waiting = devices.map((device, index) => ({ ...device, index }));
  waiting.sort((a, b) => a.fixedSeconds - b.fixedSeconds);
  const working: typeof waiting = [];
  let left = 1;
  // Time runs from one device's start to the next one's, and those at work take what they can do meanwhile.
  for (const [position, device] of waiting.entries()) {
    working.push(device);
    const least = Math.min(...working.map(({ seconds }) => seconds));
    // Speeds relative to the fastest device stay in [0, 1], whatever the magnitudes.
    const speeds = working.map(({ seconds }) => (seconds === least ? 1 : least / seconds));
    const speed = speeds.reduce((sum, each) => sum + each);
    const interval = (waiting[position + 1]?.fixedSeconds ?? Infinity) - device.fixedSeconds;
    const done = interval > 0 ? Math.min(left, (interval / least) * speed) : 0;
    working.forEach(({ index }, at) => (shares[index] = Math.min(1, shares[index]! + (done * speeds[at]!) / speed)));
    left -= done;
    if (left <= 0) break;
  }
  return shares;
}

/** Consecutive parts of a range that come nearest to holding these shares of its work. */
export function rangesOf(
  shares: readonly number[],
  range: GroupRange,
  workShare: (groups: GroupRange) => number,
): GroupRange[] {
  const before = (end: number): number => workShare({ first: range.first, end });
  let [first, reached] = [range.first, 0];
  return shares.map((share, at) => {
    reached += share * before(range.end);
    const isLast = shares.slice(at + 1).every((later) => later === 0);
    const end = isLast ? range.end : firstWhere(first, range.end, (cut) => before(cut) + before(cut + 1) > 2 * reached);
    const part = { first, end };
    first = end;
    return part;
  });
}
