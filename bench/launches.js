// Reads the launch lists of data/evaluation.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";

/** The workloads of a list, whose sources lie under `folder`. */
export function launchesOf(list, folder) {
  return parse(readFileSync(list, "utf8")).map((launch) => ({
    ...launch,
    file: join(folder, launch.file),
    includes: launch.includes?.map((path) => join(folder, path)),
  }));
}
