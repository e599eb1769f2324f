// Runs microbenchmarks once, untimed and on every core, so that cotune's compiler and the drivers have their builds cached.
import type { Chip } from "../../chip/chip.js";
import type { DriverOptions } from "../../device/driver-process.js";
import { Testbed } from "../../device/testbed.js";
import { InputError } from "../../support/errors.js";
import { microbenchmark, runDesign } from "./design.js";

export interface Rehearsal {
  readonly chip: Chip;
  readonly indices: readonly number[];
  readonly options: Omit<DriverOptions, "signal">;
}

export default function rehearse({ chip, indices, options }: Rehearsal): Promise<void> {
  return Testbed.using({ ...options, repeats: 1, repeatSeconds: 0 }, async (testbed) => {
    for (const index of indices) {
      try {
        await runDesign(testbed, (await microbenchmark(chip, index)).subject, index);
      } catch (error) {
        // The timed run meets the same refusal, and reports it.
        if (!(error instanceof InputError)) throw error;
      }
    }
  });
}
