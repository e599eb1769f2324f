import { sum } from "../../support/sums.js";
import type { AccessFacts, Subject } from "../analysis.js";

/** Declared once; vectors, columns and documentation derive from it. */
export interface Feature {
  readonly name: string;
  readonly unit: "count" | "bytes" | "fraction" | "ratio";
  readonly meaning: string;
  /** One of those in J. Park's M.S. thesis (Seoul National University, 2021). */
  readonly published?: true;
  of(subject: Subject): number;
}

/** The accesses to global and constant memory that the launch makes. */
export function globalAccesses({ analysis }: Subject): AccessFacts[] {
  return analysis.accesses.filter(({ space, executionsPerItem }) => space !== "local" && executionsPerItem > 0);
}

/** The mean of a figure over every execution of these accesses; `otherwise` when there is none. */
export function meanOver(
  accesses: readonly AccessFacts[],
  figure: (access: AccessFacts) => number,
  otherwise: number,
): number {
  const executions = sum(accesses.map(({ executionsPerItem }) => executionsPerItem));
  return executions > 0
    ? sum(accesses.map((access) => access.executionsPerItem * figure(access))) / executions
    : otherwise;
}

/** 0 when there is nothing to divide by. */
export function ratio(numerator: number, denominator: number): number {
  return denominator > 0 ? numerator / denominator : 0;
}
