import clustering from "density-clustering";
import { mean } from "simple-statistics";
import type { Chip } from "../chip/chip.js";
import { bestClass, CLASSES, type ConfigClass } from "./config-class.js";
import { withoutUnits } from "./model-inputs.js";
import type { SweptWorkload } from "./swept-workload.js";
import { isHard } from "./validation.js";

/** Workloads that look alike to the model but want different configurations: a sign that a feature is missing. */
export interface MixedCluster {
  readonly size: number;
  readonly classes: Partial<Record<ConfigClass, number>>;
  /** One workload of each class. */
  readonly examples: readonly string[];
}

/** The root mean square difference of two neighbours' features, each as a rank from 0 to 1. */
const RADIUS = 0.1;
const LEAST_NEIGHBOURS = 3;
const MOST_REPORTED = 5;

/** DBSCAN (Ester, Kriegel, Sander and Xu, 1996) on the features of the whole chip in use. The largest come first. */
export function mixedClusters(workloads: readonly SweptWorkload[], chip: Chip): MixedCluster[] {
  const points = workloads.map(({ rows }) => withoutUnits(rows.at(-1)!.features));
  const columns = points[0]!.map((_, column) => points.map((point) => point[column]!).sort((a, b) => a - b));
  const ranked = points.map((point) => point.map((value, column) => columns[column]!.indexOf(value) / points.length));
  const distance = (a: number[], b: number[]): number =>
    Math.sqrt(mean(a.map((rank, column) => (rank - b[column]!) ** 2)));
  return new clustering.DBSCAN()
    .run(ranked, RADIUS, LEAST_NEIGHBOURS, distance)
    .map((members) => members.map((member) => workloads[member]!))
    .filter((members) => members.some(isHard))
    .map((members) => {
      const byClass = CLASSES.map(
        (name) => [name, members.filter((member) => bestClass(member, chip) === name)] as const,
      );
      const present = byClass.filter(([, some]) => some.length > 0);
      return {
        size: members.length,
        classes: Object.fromEntries(present.map(([name, some]) => [name, some.length])),
        examples: present.map(([, some]) => some[0]!.id),
      };
    })
    .filter(({ examples }) => examples.length > 1)
    .sort((a, b) => b.size - a.size)
    .slice(0, MOST_REPORTED);
}
