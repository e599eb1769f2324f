import { readFileSync } from "node:fs";
import { packageFile } from "../../src/support/package-files.js";
import type { WorkloadSpec } from "../../src/workload/workload-spec.js";
import { readRows } from "./files.js";

/** A launch that was timed on an H100. */
export interface Timed {
  readonly kernel: string;
  readonly spec: WorkloadSpec;
  readonly registers: number;
  readonly seconds: number;
}

export interface MeasuredSpace {
  readonly name: string;
  readonly parameters: Record<string, number[]>;
  readonly restrictions: string[];
  readonly default: Record<string, number>;
  readonly block: string[];
  readonly grid: string[];
  readonly args: Record<string, number>;
  readonly buffers: Record<string, { fill: string }>;
}

const measured = (...parts: string[]): string => packageFile("data", "measurements", ...parts);
const onDevice = { only: "gpu", dataOn: "device", warm: true, chip: "h100-host" } as const;

export function measuredSpaces(): MeasuredSpace[] {
  return JSON.parse(readFileSync(measured("tuning", "spaces.json"), "utf8")) as MeasuredSpace[];
}

export function specOfSpace({ name, args, buffers }: MeasuredSpace): WorkloadSpec {
  const contents = Object.entries(buffers).map(([buffer, { fill }]) => [buffer, fill]);
  return {
    file: measured("tuning", "kernels", `${name}.cu`),
    args,
    buffers: Object.fromEntries(contents),
    ...onDevice,
  };
}

export function timedConfigurations(gpu: "h100" | "h200" = "h100"): Timed[] {
  const spaces = measuredSpaces();
  type Row = {
    kernel: string;
    defines: string;
    block: string;
    grid: string;
    registers: number;
    h100_ms: number;
    h200_ms: number;
  };
  return readRows<Row>(measured("tuning", "times.csv")).map(({ kernel, defines, block, grid, registers, ...times }) => {
    const sizes = (text: string): number[] => String(text).split("x").map(Number);
    const spec = {
      ...specOfSpace(spaces.find(({ name }) => name === kernel)!),
      defines: defines.split(" "),
      block: sizes(block),
      grid: sizes(grid),
    };
    return {
      kernel,
      spec: gpu === "h200" ? { ...spec, chip: gpu } : spec,
      registers,
      seconds: times[`${gpu}_ms`] / 1e3,
    };
  });
}

export function timedPtx(): Timed[] {
  type Row = {
    file: string;
    grid: number[];
    block: number;
    shared: number;
    args: Record<string, number>;
    registers: number;
    h100_ms: number;
  };
  const rows = JSON.parse(readFileSync(measured("triton", "launches.json"), "utf8")) as Row[];
  return rows.map(({ file, registers, h100_ms, shared, ...launch }) => ({
    kernel: `${file.split("-")[0]}.ptx`,
    spec: { file: measured("triton", file), ...launch, ...(shared > 0 && { shared }), ...onDevice },
    registers,
    seconds: h100_ms / 1e3,
  }));
}
