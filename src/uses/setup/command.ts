import type { Command } from "commander";
import { addDeviceOptions, type DeviceFlags, deviceOptions } from "../../cli/device-options.js";
import { addExamples, addJsonOption, type JsonFlag, seconds, wholeNumber } from "../../cli/options.js";
import { print, withProgress } from "../../cli/output.js";
import { formatPercent, paragraphs } from "../../report/format.js";
import { table } from "../../report/table.js";
import { THIS_MACHINE } from "../../support/home.js";
import { setup, type SetupOptions, type SetupReport } from "./setup.js";

type Flags = DeviceFlags & JsonFlag & Pick<SetupOptions, "microbenchmarks" | "fresh" | "like"> & { budget?: number };

function setupText({ folder, description, only, workloads, runs, validation }: SetupReport): string {
  const { learned, formulas } = validation.timeError;
  const errors = (only ? [only] : (["cpu", "gpu"] as const)).map((device) => [
    device.toUpperCase(),
    ...[formulas, learned].map((error) => formatPercent(error[device] - 1)),
  ]);
  return paragraphs(
    `Measured ${workloads} microbenchmarks in ${runs} runs on ${description}.`,
    only &&
      `OpenCL lists no ${only === "cpu" ? "GPU" : "CPU"}, so the advice will use the ${only.toUpperCase()} alone.`,
    table(["Median error in time", "fitted formulas", "model, on kernel families held out"], errors),
    `The chip ${THIS_MACHINE} and its model are now the default. They are in ${folder}.`,
  );
}

export function define(command: Command): void {
  command
    .description("measure this machine for a few minutes, and make it the default chip")
    .option("--budget <time>", "begin no microbenchmark after this long (default: 170s)", seconds)
    .option("--microbenchmarks <n>", "the most to try (default: 672)", wholeNumber(1, 20_000))
    .option("--fresh", "drop what an earlier run measured")
    .option("--like <name|file>", "the chip that gives what cannot be probed (default: one from the same vendor)");
  addExamples(addJsonOption(addDeviceOptions(command)), "cotune setup");
  command.action(async (flags: Flags) => {
    const { microbenchmarks, budget: budgetSeconds, fresh, like } = flags;
    const options = { ...deviceOptions(flags), microbenchmarks, budgetSeconds, fresh, like };
    print(await withProgress((monitor) => setup({ ...options, ...monitor })), flags, setupText);
  });
}
