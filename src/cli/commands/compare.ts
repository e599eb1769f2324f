import type { Command } from "commander";
import { compare, compareMany, loadSubject, resolveSpec, type Subject } from "../../index.js";
import { comparisonTableText, comparisonText } from "../../report/comparison.js";
import { addModelOptions, type ModelFlags, modelOptions } from "../model-options.js";
import { addExamples, addWorkloadOptions, type WorkloadFlags, workloadSpec } from "../options.js";
import { print, withProgress } from "../output.js";

type CompareFlags = WorkloadFlags & ModelFlags;

async function compareKernels(files: readonly string[], flags: CompareFlags): Promise<void> {
  const specs = files.map((file) => resolveSpec(workloadSpec(file, flags)));
  const subjects: Subject[] = [];
  for (const spec of specs) subjects.push(await loadSubject(spec));
  const options = modelOptions(flags, specs[0]!);
  if (subjects.length === 1)
    print(await withProgress((monitor) => compare(subjects[0]!, { ...options, ...monitor })), flags, comparisonText);
  else
    print(
      await withProgress((monitor) => compareMany(subjects, { ...options, ...monitor })),
      flags,
      comparisonTableText,
    );
}

export function define(command: Command): void {
  command
    .description("set the learned and analytic advice and three baselines against the best of the grid")
    .argument("<files...>", "kernels or workload files");
  addExamples(
    addWorkloadOptions(addModelOptions(command)),
    "cotune compare data/examples/heat.yaml data/examples/matmul.yaml --chip picasso",
  );
  command.action(async (files: string[], flags: CompareFlags) => {
    await compareKernels(files, flags);
  });
}
