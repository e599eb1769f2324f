/** The first of the items that cost least. There must be one. */
export function leastBy<Item>(items: readonly Item[], cost: (item: Item) => number): Item {
  const costs = items.map(cost);
  return items[costs.reduce((least, each, index) => (each < costs[least]! ? index : least), 0)]!;
}
