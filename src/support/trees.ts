import { memoized } from "../support/memoized.js";

/**
 * A node of a regression tree. Nodes are kept in preorder, so that an inner node's left child comes next. Inner nodes
 * keep a value too, which lets a prediction be attributed to the features along its path.
 */
export interface TreeNode {
  readonly feature: number;
  /** Inputs up to this go left. */
  readonly threshold: number;
  /** How many nodes further on the right child is; 0 in a leaf. */
  readonly right: number;
  readonly value: number;
}

export type Tree = readonly TreeNode[];

/** Predicts `base` plus the sum of its trees. */
export interface Ensemble {
  readonly base: number;
  /** Their nodes in base64, since parsing so many numbers would take longer than a prediction does. */
  readonly trees: string;
}

export type Inputs = ArrayLike<number>;

/** A node is three words: the threshold and the value as floats, and `right` above `feature`. */
const WORDS = 3;

interface Nodes {
  readonly floats: Float32Array;
  readonly words: Int32Array;
  /** In words. */
  readonly roots: readonly number[];
}

export function treeValue(tree: Tree, inputs: Inputs): number {
  let [at, node] = [0, tree[0]!];
  while (node.right !== 0) node = tree[(at += inputs[node.feature]! <= node.threshold ? 1 : node.right)]!;
  return node.value;
}

export function ensembleOf(base: number, trees: readonly Tree[]): Ensemble {
  const nodes = trees.flat();
  const floats = new Float32Array(WORDS * nodes.length);
  const words = new Int32Array(floats.buffer);
  nodes.forEach(({ feature, threshold, right, value }, at) => {
    floats.set([threshold, value], WORDS * at);
    words[WORDS * at + 2] = (right << 16) | feature;
  });
  return { base, trees: Buffer.from(floats.buffer).toString("base64") };
}

/** A node's bytes are a multiple of three, so base64 texts join without padding. */
export function sumOf(first: Ensemble, second: Ensemble): Ensemble {
  return { base: first.base + second.base, trees: first.trees + second.trees };
}

const nodesOf = memoized((ensemble: Ensemble): Nodes => {
  const { buffer, length } = new Uint8Array(Buffer.from(ensemble.trees, "base64"));
  const words = new Int32Array(buffer, 0, length >> 2);
  const roots: number[] = [];
  // A tree ends at its rightmost leaf.
  for (let node = 0; node < words.length; node += WORDS) {
    roots.push(node);
    while (words[node + 2]! >>> 16 !== 0) node += WORDS * (words[node + 2]! >>> 16);
  }
  return { floats: new Float32Array(buffer, 0, words.length), words, roots };
});

/** Whether every walk stays inside the trees and their `inputs`, and ends at a sane value. */
export function isSound(ensemble: Ensemble, inputs: number): boolean {
  const { floats, words } = nodesOf(ensemble);
  for (let node = 0; node < words.length; node += WORDS) {
    const link = words[node + 2]!;
    const isInside = node + WORDS * (link >>> 16) + 2 < words.length && (link & 0xffff) < inputs;
    if (!isInside || !(Math.abs(floats[node + 1]!) < 100)) return false;
  }
  return true;
}

/** The distance in words from an inner node to the child that the inputs lead to. */
function stepFrom(threshold: number, link: number, inputs: Inputs): number {
  return inputs[link & 0xffff]! <= threshold ? WORDS : WORDS * (link >>> 16);
}

export function ensembleValue(ensemble: Ensemble, inputs: Inputs): number {
  const { floats, words, roots } = nodesOf(ensemble);
  let total = ensemble.base;
  for (let tree = 0; tree < roots.length; tree++) {
    let node = roots[tree]!;
    for (let link; (link = words[node + 2]!) >>> 16 !== 0;) node += stepFrom(floats[node]!, link, inputs);
    total += floats[node + 1]!;
  }
  return total;
}

/** Per feature, how far its splits moved the prediction from the average one (Saabas's path attribution). */
export function contributions(ensemble: Ensemble, inputs: Inputs): number[] {
  const { floats, words, roots } = nodesOf(ensemble);
  const moved = new Array<number>(inputs.length).fill(0);
  for (let node of roots) {
    for (let link; (link = words[node + 2]!) >>> 16 !== 0;) {
      const next = node + stepFrom(floats[node]!, link, inputs);
      moved[link & 0xffff]! += floats[next + 1]! - floats[node + 1]!;
      node = next;
    }
  }
  return moved;
}
