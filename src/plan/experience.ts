// Timings of one kernel correct any source's times for it: a Gaussian process on the logarithm of their ratio.
import { inverse } from "ml-matrix";
import type { DeviceTime, SplitProblem, TimeEstimate } from "./device-time.js";

/** One part of one run: what the source predicted, and what it took. */
export interface Lesson {
  /** `link` is either side's transfers. */
  readonly what: "cpu" | "gpu" | "link";
  readonly setting: number;
  readonly isSplit: boolean;
  readonly predicted: number;
  readonly measured: number;
}

type Place = Omit<Lesson, "what" | "measured">;

/** The shares of an error's variance: the kernel's own, that of launches of about one length, of a setting, and of splitting. */
const SHARES = { kernel: 0.5, length: 0.3, setting: 0.12, split: 0.08 };
/** Lengths that differ by this in their logarithm have little more in common than the kernel. */
const LENGTH_SCALE = 1.2;
/** The variance between two timings of one run, over that of an error. */
const NOISE = 0.02;

function correlation(a: Place, b: Place): number {
  const near = Math.exp(-((Math.log(a.predicted / b.predicted) / LENGTH_SCALE) ** 2) / 2);
  const alike = SHARES.setting * Number(a.setting === b.setting) + SHARES.split * Number(a.isSplit === b.isSplit);
  return SHARES.kernel + near * SHARES.length + alike;
}

/** For any part: the factor on its time, and that on its spread. */
function posterior(lessons: readonly Lesson[]): (place: Place) => { factor: number; doubt: number } {
  if (lessons.length === 0) return () => ({ factor: 1, doubt: 1 });
  const inverted = inverse(
    lessons.map((a) => lessons.map((b) => correlation(a, b) + (a === b ? NOISE : 0))),
  ).to2DArray();
  const dot = (a: readonly number[], b: readonly number[]): number => a.reduce((total, x, at) => total + x * b[at]!, 0);
  const errors = lessons.map(({ measured, predicted }) => Math.log(measured / predicted));
  return (place) => {
    if (place.predicted === 0) return { factor: 1, doubt: 1 };
    const known = lessons.map((lesson) => correlation(place, lesson));
    const weights = inverted.map((row) => dot(row, known));
    return { factor: Math.exp(dot(weights, errors)), doubt: Math.sqrt(Math.max(NOISE, 1 - dot(weights, known))) };
  };
}

/** A part's time as a lesson counts it. A CPU's part of a split pays for the join. */
export function busySeconds(
  { joinSeconds = 0 }: SplitProblem,
  what: "cpu" | "gpu",
  time: TimeEstimate,
  isSplit: boolean,
): number {
  return time.launchSeconds + time.runningSeconds + (isSplit && what === "cpu" ? joinSeconds : 0);
}

export function withLessons(problem: SplitProblem, lessons: readonly Lesson[]): SplitProblem {
  const [cpu, gpu, link] = (["cpu", "gpu", "link"] as const).map((what) =>
    posterior(lessons.filter((lesson) => lesson.what === what)),
  );
  const corrected = (device: DeviceTime, what: "cpu" | "gpu"): DeviceTime => ({
    seconds(groups, setting, beside) {
      const isSplit = groups.end - groups.first < problem.groups;
      const [alone, time] = [device.seconds(groups, setting), device.seconds(groups, setting, beside)];
      const predicted = busySeconds(problem, what, alone, isSplit);
      const { factor, doubt } = (what === "cpu" ? cpu : gpu)!({ setting, isSplit, predicted });
      // A timing of a split has its contention in it.
      const hasSeenSplit = lessons.some((lesson) => lesson.what === what && lesson.isSplit);
      const join = predicted - alone.launchSeconds - alone.runningSeconds;
      return {
        ...time,
        launchSeconds: factor * (time.launchSeconds + join) - join,
        runningSeconds: factor * (hasSeenSplit ? alone : time).runningSeconds,
        transferSeconds: time.transferSeconds * link!({ setting: 0, isSplit, predicted: time.transferSeconds }).factor,
        spread: doubt * time.spread,
      };
    },
  });
  return {
    ...problem,
    cpu: corrected(problem.cpu, "cpu"),
    gpus: problem.gpus.with(0, corrected(problem.gpus[0]!, "gpu")),
  };
}
