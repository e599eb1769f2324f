import type { Command } from "commander";
import { features, loadSubject } from "../../index.js";
import { featuresText } from "../../report/features.js";
import { addExamples, addWorkloadOptions, type WorkloadFlags, workloadSpec } from "../options.js";
import { print } from "../output.js";

export function define(command: Command): void {
  command.description("explain a kernel's use of memory line by line, and what would help most");
  addWorkloadOptions(command.argument("<file>", "a kernel or a workload file"));
  addExamples(
    command,
    "cotune features data/examples/nearest.yaml",
    "cotune features gemm.cl --global 1024,1024 --local 16,16 --arg n=1024 --chip h100-host",
  );
  command.action(async (file: string, flags: WorkloadFlags) => {
    print(features(await loadSubject(workloadSpec(file, flags))), flags, featuresText);
  });
}
