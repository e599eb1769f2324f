import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../..", import.meta.url));

/** The path of a file that ships with cotune, such as `packageFile("data", "chips")`. */
export function packageFile(...parts: string[]): string {
  return join(root, ...parts);
}
