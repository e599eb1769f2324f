/** Reuse that the efficiency of a single request does not show. */
import type { Launch } from "../workload/workload.js";
import type { AccessFacts } from "./analysis.js";
import { greatestCommonDivisor } from "./counting/lattice.js";
import { isConstant, subtract } from "./symbolic/expression.js";
import type { KernelModel } from "./symbolic/kernel-model.js";

type Strides = Pick<AccessFacts, "site" | "idStrides" | "loopStrides">;

/** How many work-items or iterations away a neighbour can be. */
const NEIGHBOURHOOD = 2;
/** The earlier sites that are compared, which keeps long unrolled kernels cheap. */
const LOOK_BACK = 64;

export function sharesLines(
  { workload, addresses }: KernelModel,
  { site, idStrides, loopStrides }: Strides,
  lineBytes: number,
): boolean {
  const { sites } = workload.kernel;
  const strides = [...idStrides, ...loopStrides].filter((stride): stride is number => Boolean(stride));
  for (let earlier = Math.max(0, site - LOOK_BACK); earlier < site; earlier++) {
    if (sites[earlier]!.regions[0] !== sites[site]!.regions[0]) continue;
    const apart = subtract(addresses[site]!, addresses[earlier]!);
    if (!isConstant(apart)) continue;
    const isNear = (stride: number): boolean => {
      const steps = Math.round(apart.constant / stride);
      return Math.abs(steps) <= NEIGHBOURHOOD && Math.abs(apart.constant - steps * stride) < lineBytes;
    };
    if (Math.abs(apart.constant) < lineBytes || strides.some(isNear)) return true;
  }
  return false;
}

/** In `a[i + k]`, work-item `i` reads in iteration 1 what its neighbour read in iteration 0: a lag of 1. */
export function reuseLag(
  { idStrides, loopStrides }: Strides,
  { local }: Launch,
  trips: readonly number[],
): number | null {
  const lags = loopStrides.flatMap((loopStride, depth) =>
    idStrides.flatMap((idStride, dimension) => {
      if (!idStride || !loopStride || !Number.isInteger(idStride) || !Number.isInteger(loopStride)) return [];
      const unit = greatestCommonDivisor(Math.abs(idStride), Math.abs(loopStride));
      const [iterations, items] = [Math.abs(idStride) / unit, Math.abs(loopStride) / unit];
      if (iterations >= trips[depth]! || items >= local[dimension]!) return [];
      return trips.slice(depth + 1).reduce((lag, inner) => lag * inner, iterations);
    }),
  );
  return lags.length > 0 ? Math.min(...lags) : null;
}
