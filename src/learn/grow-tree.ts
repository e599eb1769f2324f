import { firstWhere } from "../support/bisect.js";
import type { Inputs, Tree, TreeNode } from "../support/trees.js";

const MOST_BINS = 48;

/** One feature of every row, as the number of the quantile that it falls in. */
export interface BinnedColumn {
  readonly feature: number;
  /** A value is in the first bin whose edge it does not exceed; the last bin has no edge. */
  readonly edges: readonly number[];
  readonly bins: Uint8Array;
}

export interface TreeSettings {
  readonly depth: number;
  /** The fewest rows in a leaf. */
  readonly leafRows: number;
  /** The fraction of the features that each split may choose from. */
  readonly featureShare: number;
  /** Draws each feature's threshold instead of searching for it, as extra trees do. */
  readonly randomThresholds: boolean;
  /** Multiplies the values: boosting's learning rate, or one over a forest's size. */
  readonly scale: number;
}

/** Leaves out features that never vary. */
export function binColumns(rows: readonly Inputs[]): BinnedColumn[] {
  return Array.from({ length: rows[0]?.length ?? 0 }, (_, feature) => {
    const values = new Float64Array(rows.map((row) => row[feature]!));
    const sorted = values.toSorted();
    const found = new Set<number>();
    for (let bin = 0; bin < MOST_BINS - 1; bin++) {
      const below = sorted[Math.floor((bin * sorted.length) / (MOST_BINS - 1))]!;
      const above = sorted[firstWhere(0, sorted.length, (at) => sorted[at]! > below)];
      if (above !== undefined) found.add(Math.fround((below + above) / 2));
    }
    const edges = [...found];
    const bins = new Uint8Array(values.map((value) => firstWhere(0, edges.length, (bin) => value <= edges[bin]!)));
    return { feature, edges, bins };
  }).filter(({ edges }) => edges.length > 0);
}

interface Split {
  readonly column: BinnedColumn;
  readonly bin: number;
}

const sums = new Float64Array(MOST_BINS);
const counts = new Int32Array(MOST_BINS);

/** The split that most reduces the squared error, found from one histogram per feature. */
function bestSplit(
  columns: readonly BinnedColumn[],
  targets: Float64Array,
  rows: Int32Array,
  total: number,
  settings: TreeSettings,
  random: () => number,
): Split | undefined {
  let best: Split | undefined;
  let bestScore = total ** 2 / rows.length + 1e-9;
  for (const column of columns) {
    if (random() >= settings.featureShare) continue;
    const { bins, edges } = column;
    sums.fill(0);
    counts.fill(0);
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at]!;
      sums[bins[row]!]! += targets[row]!;
      counts[bins[row]!]!++;
    }
    // The bin of a random row is a threshold drawn from the node's own distribution.
    const only = settings.randomThresholds ? bins[rows[Math.floor(random() * rows.length)]!] : undefined;
    for (let bin = 0, leftSum = 0, leftCount = 0; bin < edges.length; bin++) {
      leftSum += sums[bin]!;
      leftCount += counts[bin]!;
      const rightCount = rows.length - leftCount;
      if ((only ?? bin) !== bin || Math.min(leftCount, rightCount) < settings.leafRows) continue;
      const score = (leftSum * leftSum) / leftCount + ((total - leftSum) * (total - leftSum)) / rightCount;
      if (score > bestScore) [best, bestScore] = [{ column, bin }, score];
    }
  }
  return best;
}

/** Fits one tree to the `sample` of the rows. Boosting, forests and extra trees all grow theirs here. */
export function growTree(
  columns: readonly BinnedColumn[],
  targets: Float64Array,
  sample: Int32Array,
  settings: TreeSettings,
  random: () => number,
): Tree {
  const tree: TreeNode[] = [];
  const grow = (rows: Int32Array, depth: number): void => {
    const total = rows.reduce((sum, row) => sum + targets[row]!, 0);
    const splittable = depth < settings.depth && rows.length >= 2 * settings.leafRows;
    const among = (featureShare: number): Split | undefined =>
      bestSplit(columns, targets, rows, total, { ...settings, featureShare }, random);
    // An unlucky draw of features must not end a branch.
    const split = splittable ? (among(settings.featureShare) ?? among(1)) : undefined;
    const value = Math.fround((settings.scale * total) / Math.max(1, rows.length));
    const at = tree.push({ feature: 0, threshold: 0, right: 0, value }) - 1;
    if (!split) return;
    const leftRows = partition(rows, split);
    grow(rows.subarray(0, leftRows), depth + 1);
    const { feature, edges } = split.column;
    tree[at] = { feature, threshold: edges[split.bin]!, right: tree.length - at, value };
    grow(rows.subarray(leftRows), depth + 1);
  };
  grow(sample.slice(), 0);
  return tree;
}

/** Moves the rows that go left to the front, and counts them. */
function partition(rows: Int32Array, { column, bin }: Split): number {
  let left = 0;
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at]!;
    if (column.bins[row]! > bin) continue;
    rows[at] = rows[left]!;
    rows[left++] = row;
  }
  return left;
}
