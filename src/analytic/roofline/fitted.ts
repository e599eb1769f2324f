/** The formulas' own coefficients. `npm run bench -- fit formulas` fits them to the simulator, changing them as it searches. */
export const FITTED = {
  /** Misses come in clumps, so of a core's in flight together only this fraction go to DRAM independently. */
  regularShare: 0.15,
  scatteredShare: 0.3,
  /** Of a unit's misses in flight, those that reach a level independently of each other. */
  regularMisses: 4,
  scatteredMisses: 16,
  /** The part of a L1 that holds the current step of a loop, since warps drift apart. */
  inStep: 0.8,
  /** How sharply a cache of one way loses its lines as it overfills, and the power of the ways by which that grows. */
  edge: 1.7,
  edgeByWays: 0.6,
};
