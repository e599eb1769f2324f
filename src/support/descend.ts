/**
 * The positive figures near `start` with the least loss, by coordinate descent on their logarithms. No figure moves by
 * more than a factor of `reach`, or for a gain of under `least` of the loss.
 */
export async function descend(
  start: readonly number[],
  loss: (figures: readonly number[]) => number | Promise<number>,
  reach = 4,
  least = 1e-3,
): Promise<{ figures: readonly number[]; loss: number }> {
  let best = { figures: start, loss: await loss(start) };
  for (const step of [reach ** (1 / 2), reach ** (1 / 4), reach ** (1 / 8), reach ** (1 / 16)]) {
    for (const at of start.keys()) {
      for (const factor of [step, 1 / step]) {
        const before = best;
        for (
          let moved = best.figures[at]! * factor;
          Math.abs(Math.log(moved / start[at]!)) <= Math.log(reach) + 1e-9;
          moved *= factor
        ) {
          const figures = best.figures.with(at, moved);
          const tried = await loss(figures);
          if (!(tried < (1 - least) * best.loss)) break;
          best = { figures, loss: tried };
        }
        if (best !== before) break;
      }
    }
  }
  return best;
}
