import type { Subject } from "../analysis.js";
import { accessFeatures } from "./access.js";
import type { Feature } from "./feature.js";
import { footprintFeatures, reuseFeatures } from "./footprint.js";
import { workFeatures } from "./work.js";

export const FEATURES: readonly Feature[] = [
  ...accessFeatures,
  ...workFeatures,
  ...footprintFeatures,
  ...reuseFeatures,
];

export function featureValues(subject: Subject, features: readonly Feature[] = FEATURES): Record<string, number> {
  return Object.fromEntries(features.map(({ name, of }) => [name, of(subject)]));
}
