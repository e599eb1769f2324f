import type { Command } from "commander";
import { addExamples, addWorkloadOptions, type WorkloadFlags, workloadSpec } from "../../cli/options.js";
import { print } from "../../cli/output.js";
import { loadSubject } from "../subject.js";
import { features } from "./features.js";
import { featuresText } from "./text.js";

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
