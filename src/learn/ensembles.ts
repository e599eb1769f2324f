import { median } from "simple-statistics";
import { seededRandom } from "../support/random.js";
import { binColumns, growTree, type TreeSettings } from "./grow-tree.js";
import { type Ensemble, ensembleOf, type Inputs, type Tree, treeValue } from "../support/trees.js";

export interface Example {
  readonly inputs: Inputs;
  readonly target: number;
}

export interface BoostingSettings extends TreeSettings {
  readonly trees: number;
  /** The fraction of the rows that each tree sees. */
  readonly rowShare: number;
  /** Residuals count as no larger than this (Huber's loss), so that a few wild examples do not lead. */
  readonly residualLimit: number;
}

/** Stochastic gradient boosting (Friedman, 2002). With no examples it predicts 0. */
export function boost(examples: readonly Example[], settings: BoostingSettings, seed: number): Ensemble {
  if (examples.length === 0) return ensembleOf(0, []);
  const random = seededRandom(seed);
  const columns = binColumns(examples.map(({ inputs }) => inputs));
  const base = median(examples.map(({ target }) => target));
  const residuals = Float64Array.from(examples, ({ target }) => target - base);
  const everyRow = Int32Array.from(examples.keys());
  const limit = settings.residualLimit;
  const trees: Tree[] = [];
  while (trees.length < settings.trees) {
    const gradients = residuals.map((residual) => Math.max(-limit, Math.min(limit, residual)));
    const sample = everyRow.filter(() => random() < settings.rowShare);
    const tree = growTree(columns, gradients, sample, settings, random);
    examples.forEach(({ inputs }, row) => (residuals[row]! -= treeValue(tree, inputs)));
    trees.push(tree);
  }
  return ensembleOf(base, trees);
}

const FOREST_TREES = 40;
const FOREST_TREE = { depth: 14, leafRows: 3, featureShare: 0.4, scale: 1 / FOREST_TREES };

function average(examples: readonly Example[], randomThresholds: boolean, seed: number): Ensemble {
  const random = seededRandom(seed);
  const columns = binColumns(examples.map(({ inputs }) => inputs));
  const targets = Float64Array.from(examples, ({ target }) => target);
  const trees = Array.from({ length: FOREST_TREES }, () => {
    const sample = Int32Array.from(examples, (_, row) => (randomThresholds ? row : random() * examples.length));
    return growTree(columns, targets, sample, { ...FOREST_TREE, randomThresholds }, random);
  });
  return ensembleOf(0, trees);
}

/** Deep trees on bootstrap samples (Breiman, 2001). */
export function randomForest(examples: readonly Example[], seed: number): Ensemble {
  return average(examples, false, seed);
}

/** Deep trees on all the rows, with random thresholds (Geurts, Ernst and Wehenkel, 2006). */
export function extraTrees(examples: readonly Example[], seed: number): Ensemble {
  return average(examples, true, seed);
}
