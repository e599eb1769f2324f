import type { Timing } from "../../src/index.js";

/** Measured times, sorted by share, that reach from 0 to 1. */
export type ShareCurve = readonly Timing[];

/** Linear between the shares that were measured. */
export function secondsAt(curve: ShareCurve, gpuShare: number): number {
  const after = curve.findIndex((timing, index) => index > 0 && timing.gpuShare >= gpuShare);
  const [left, right] = [curve[after - 1]!, curve[after]!];
  const along = (gpuShare - left.gpuShare) / (right.gpuShare - left.gpuShare);
  return left.seconds + along * (right.seconds - left.seconds);
}

export function ofBest(curve: ShareCurve, gpuShare: number): number {
  return Math.min(...curve.map(({ seconds }) => seconds)) / secondsAt(curve, gpuShare);
}
