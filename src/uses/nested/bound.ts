/**
 * The most that parallel threads gain by also offloading their inner loops: Amdahl's law for the loops, which take
 * `share` of the time, times the threads' own speed-up. It ignores launch latency and that the threads share one GPU.
 * Gerzhoy, Ph.D. thesis, University of Maryland.
 */
export function nestedBound(threadSpeedUp: number, loopSpeedUp: number, share: number): number {
  return threadSpeedUp / (1 - share + share / loopSpeedUp);
}

const MOST_TRIPS = 2 ** 22;
/** This many fill a GPU, so a loss that is still growing will go on growing. */
const FILLING_TRIPS = 2 ** 17;

/**
 * The trip count from which the GPU is quicker, given that its time never falls as trips grow; undefined if there is
 * none up to four million. It doubles the count, then interpolates.
 */
export function breakEvenTrips(
  cpuSecondsPerTrip: number,
  offloadSeconds: (trips: number) => number,
): number | undefined {
  const loss = (trips: number): number => offloadSeconds(trips) - trips * cpuSecondsPerTrip;
  let low = { trips: 1, loss: loss(1) };
  if (low.loss <= 0) return 1;
  // No count pays before the CPU has spent what the shortest launch costs.
  for (let trips = Math.ceil(1 + low.loss / cpuSecondsPerTrip); trips <= MOST_TRIPS; trips *= 2) {
    const high = { trips, loss: loss(trips) };
    if (high.loss <= 0) return Math.ceil(low.trips + ((trips - low.trips) * low.loss) / (low.loss - high.loss));
    if (trips >= FILLING_TRIPS && low.trips > 1 && high.loss > low.loss) break;
    low = high;
  }
  return undefined;
}
