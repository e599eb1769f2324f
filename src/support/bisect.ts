/** The first whole number from `low` up to `high` that passes a test which all later ones pass too; `high` if none before it does. */
export function firstWhere(low: number, high: number, passes: (value: number) => boolean): number {
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
