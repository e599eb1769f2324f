import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseQuantity } from "../../support/units.js";

export interface SystemCache {
  readonly size: number;
  readonly line: number;
  readonly ways: number;
  /** The hardware threads that share it. */
  readonly threads: number;
}

const CACHES = "/sys/devices/system/cpu/cpu0/cache";

/** The first core's data caches, first level first, as Linux describes them; none on another system. */
export function systemCaches(): SystemCache[] {
  const folders = existsSync(CACHES) ? readdirSync(CACHES).filter((name) => name.startsWith("index")) : [];
  return folders.sort().flatMap((folder) => {
    const field = (name: string): string => {
      const path = join(CACHES, folder, name);
      return existsSync(path) ? readFileSync(path, "utf8").trim() : "";
    };
    const sharers = BigInt(`0x0${field("shared_cpu_map").replaceAll(",", "")}`).toString(2);
    const cache = {
      size: parseQuantity(field("size"), "size") ?? 0,
      line: Number(field("coherency_line_size")),
      ways: Number(field("ways_of_associativity")),
      threads: sharers.replaceAll("0", "").length,
    };
    return field("type") !== "Instruction" && Object.values(cache).every((value) => value > 0) ? [cache] : [];
  });
}
