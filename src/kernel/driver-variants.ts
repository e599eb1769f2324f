import { extname } from "node:path";
import { InputError } from "../support/errors.js";
import { fingerprint } from "./fingerprint.js";
import type { Kernel } from "./program.js";
import type { KernelSource } from "./source.js";
import { driverChoices, RULED_OUT } from "./text/driver-branches.js";
import { standaloneText } from "./text/standalone.js";

/** Two devices have two drivers, so a split is safe only if every branch that one may take touches the same memory. */
export async function driverObstacle(
  source: KernelSource,
  kernel: Kernel,
  compile: (variant: KernelSource) => Promise<Kernel>,
): Promise<string | undefined> {
  const remedy = "; settle the condition with -D";
  try {
    const text = standaloneText(source);
    for (const { description, apply } of driverChoices(text, /(\w+)(?:<.*)?$/.exec(kernel.name)![1]!)) {
      const path = `variant${extname(source.path)}`;
      const variant = await compile({ path, text: apply(text), defines: [], includeFolders: [] }).catch((error) => {
        if (!(error instanceof InputError)) throw error;
        // A driver that cannot build the source runs no slice of it.
        return error.message.includes(RULED_OUT) || / (defines|has) no kernel/.test(error.message) ? kernel : undefined;
      });
      if (!variant || fingerprint(variant) !== fingerprint(kernel))
        return `it may touch other memory with a driver for which ${description}${remedy}`;
    }
    return undefined;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return error.message;
  }
}
