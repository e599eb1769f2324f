import type { Command } from "commander";
import type { WorkloadFlags } from "../../cli/options.js";
import { print, withProgress } from "../../cli/output.js";
import { refuseFlags } from "../../cli/refuse-flags.js";
import { InputError } from "../../support/errors.js";
import { loadApplication } from "./load.js";
import { predictApplication } from "./rank.js";
import { applicationText } from "./text.js";

const APPLICATION_FLAGS = ["chip", "set", "seed", "json"];

/** What `predict` and `compare` do with an application file. */
export async function printApplication(
  command: Command,
  files: readonly string[],
  flags: WorkloadFlags & { readonly method?: string },
  rank = predictApplication,
): Promise<void> {
  if (files.length > 1) throw new InputError("An application is compared by itself. Name only its file.");
  const applies = (name: string): boolean =>
    APPLICATION_FLAGS.includes(name) || (name === "method" && flags.method === "analytic");
  refuseFlags(command, (name) => !applies(name), "does not go with an application. Only --chip, --set and --seed do.");
  const { chip, set, seed } = flags;
  const application = await loadApplication({ file: files[0]!, chip, set, seed });
  print(await withProgress((monitor) => rank(application, monitor)), flags, applicationText);
}
