/**
 * What an OpenCL runtime's code costs a core, in cycles for each time that a work-item does it. The defaults are those
 * that `cotune setup` fitted to PoCL 5 on a Xeon of the Emerald Rapids family.
 */
export const RUNTIME_COSTS = {
  integer: [0.37, "An integer operation or a choice"],
  address: [0.1, "One that a loop replaces by a step"],
  float: [0.5, "A floating-point operation"],
  minimum: [1.3, "fmin or fmax, which must mind NaNs"],
  divide: [1, "A division or a square root"],
  integerDivide: [7, "By a number that is not known to the compiler"],
  exp: [28, "An exponential"],
  log: [70, "A logarithm"],
  sine: [80, "A sine or a cosine"],
  power: [400, "pow"],
  library: [70, "Any other function of the library"],
  load: [0.25, "From the first cache"],
  store: [1, "To the first cache"],
  atomic: [100, "On global memory"],
  localAtomic: [25, "On local memory"],
  branch: [0.4, "A branch or the end of an iteration"],
  mispredict: [25, "A branch that data sends the other way"],
  region: [1, "A turn of the loop over work-items between two barriers"],
  saved: [1, "A value that is kept in memory across a barrier"],
  group: [30, "Handing a work-group to a thread"],
} as const;

export type RuntimeWork = keyof typeof RUNTIME_COSTS;

/** The code that an OpenCL runtime such as PoCL makes: loops over a group's work-items, cut at its barriers. */
export interface Runtime {
  readonly cycles: Readonly<Record<RuntimeWork, number>>;
  /** How many times faster the plain operations are where a loop could be vectorised; 1 if the runtime never does. */
  readonly itemVectorGain: number;
  readonly loopVectorGain: number;
  /** A chain of dependent instructions takes this many times the sum of their latencies. */
  readonly chainStretch: number;
}
