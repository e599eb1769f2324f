/**
 * A regression tree, its nodes in preorder, so that an inner node's left child comes next. A leaf has `right` 0.
 * Inner nodes keep a value too, which lets a prediction be attributed to the features along its path.
 */
export interface Tree {
  readonly feature: readonly number[];
  /** Inputs up to this go left. */
  readonly threshold: readonly number[];
  readonly right: readonly number[];
  readonly value: readonly number[];
}

/** Predicts `base` plus the sum of its trees. */
export interface Ensemble {
  readonly base: number;
  readonly trees: readonly Tree[];
}

export type Inputs = ArrayLike<number>;

function child(tree: Tree, node: number, inputs: Inputs): number {
  return inputs[tree.feature[node]!]! <= tree.threshold[node]! ? node + 1 : tree.right[node]!;
}

export function treeValue(tree: Tree, inputs: Inputs): number {
  let node = 0;
  while (tree.right[node] !== 0) node = child(tree, node, inputs);
  return tree.value[node]!;
}

export function ensembleValue({ base, trees }: Ensemble, inputs: Inputs): number {
  let total = base;
  for (const tree of trees) total += treeValue(tree, inputs);
  return total;
}

/** Per feature, how far its splits moved the prediction from the average one (Saabas's path attribution). */
export function contributions({ trees }: Ensemble, inputs: Inputs): number[] {
  const moved = new Array<number>(inputs.length).fill(0);
  for (const tree of trees) {
    for (let node = 0; tree.right[node] !== 0;) {
      const next = child(tree, node, inputs);
      moved[tree.feature[node]!]! += tree.value[next]! - tree.value[node]!;
      node = next;
    }
  }
  return moved;
}
