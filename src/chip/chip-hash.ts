import { createHash } from "node:crypto";
import { isMapping } from "../support/schema.js";
import type { Chip } from "./chip.js";

/** Identifies a chip by its parameters: its name, description, sources and the order of its fields play no part. */
export function chipHash(chip: Chip): string {
  const parameters = { ...chip, name: undefined, description: undefined, sources: undefined };
  return createHash("sha256").update(JSON.stringify(parameters, canonical)).digest("hex").slice(0, 16);
}

function canonical(_key: string, value: unknown): unknown {
  if (typeof value === "number") return Number(value.toPrecision(12));
  return isMapping(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}
