// The T1 input format of the Auto-Tuning Association, read as Kernel Tuner's `tune_kernel_T1` reads it.
import { z } from "zod";
import type { Document } from "../../support/document.js";
import { validate } from "../../support/schema.js";
import type { Scalar } from "./expression.js";

const scalar = z.union([z.number(), z.string(), z.boolean()]);
const sizes = z.object({ X: scalar, Y: scalar.optional(), Z: scalar.optional() });
const divisors = z.array(z.string()).optional();
const schema = z.object({
  ConfigurationSpace: z.object({
    TuningParameters: z.array(
      z.object({
        Name: z.string(),
        Values: z.union([z.string(), z.array(scalar)]),
        Default: z.union([scalar, z.array(scalar)]).optional(),
      }),
    ),
    Conditions: z.array(z.object({ Expression: z.string() })).default([]),
  }),
  KernelSpecification: z.object({
    KernelName: z.string(),
    KernelFile: z.string(),
    CompilerOptions: z.array(z.string()).default([]),
    GlobalSizeType: z.string().optional(),
    LocalSize: sizes,
    GlobalSize: sizes,
    ProblemSize: z.array(scalar).optional(),
    GridDivX: divisors,
    GridDivY: divisors,
    GridDivZ: divisors,
    SharedMemory: scalar.nullish(),
    Arguments: z
      .array(
        z.object({
          MemoryType: z.string(),
          MemType: z.string().optional(),
          FillType: z.string().optional(),
          FillValue: scalar.optional(),
          Size: scalar.optional(),
        }),
      )
      .default([]),
  }),
});

export interface T1Problem {
  readonly file: string;
  readonly kernel: string;
  readonly params: Record<string, string | (Scalar | boolean)[]>;
  readonly restrict: string[];
  readonly default: Record<string, Scalar | boolean>;
  readonly block: string[];
  readonly grid?: string[];
  readonly global?: string[];
  readonly shared?: string;
  readonly args: Record<string, string>;
  readonly defines: string[];
  readonly includes: string[];
  readonly fastMath: boolean;
}

export function fromT1({ data, placeOf }: Document): T1Problem {
  const { ConfigurationSpace: space, KernelSpecification: kernel } = validate(data, schema, placeOf);
  const { ProblemSize: problem = [], CompilerOptions: options } = kernel;
  const text = (expression: unknown): string =>
    String(expression).replace(/ProblemSize\[(\d)\]/g, (all, at: string) => String(problem[Number(at)] ?? all));
  const axes = ({ X, Y = 1, Z = 1 }: z.output<typeof sizes>): string[] => [X, Y, Z].map(text);
  const block = axes(kernel.LocalSize);
  const divided = [kernel.GridDivX, kernel.GridDivY, kernel.GridDivZ].map((by, axis) => {
    // A size with no divisors of its own and no threads along it, such as a product's depth, is not launched.
    const isLaunched = axis < 2 || by?.length || block[axis] !== "1";
    return isLaunched ? `(${problem[axis] ?? 1})/((${(by?.length ? by : [block[axis]]).join(")*(")}))` : "1";
  });
  const launch =
    problem.length > 0
      ? { grid: divided }
      : { [/opencl/i.test(kernel.GlobalSizeType ?? "") ? "global" : "grid"]: axes(kernel.GlobalSize) };
  const scalars = kernel.Arguments.flatMap(({ MemoryType, FillValue }, position) =>
    MemoryType === "Scalar" && FillValue !== undefined ? [[position, text(FillValue)]] : [],
  );
  const flagged = (flag: string): string[] =>
    options.flatMap((option) => (option.startsWith(flag) ? option.slice(2).trim() : []));
  return {
    file: kernel.KernelFile,
    kernel: kernel.KernelName,
    params: Object.fromEntries(space.TuningParameters.map(({ Name, Values }) => [Name, Values])),
    restrict: space.Conditions.map(({ Expression }) => text(Expression)),
    default: Object.fromEntries(
      space.TuningParameters.flatMap(({ Name, Default }) =>
        Default === undefined ? [] : [[Name, [Default].flat()[0]!]],
      ),
    ),
    block,
    ...launch,
    ...(kernel.SharedMemory && { shared: text(kernel.SharedMemory) }),
    args: Object.fromEntries(scalars),
    defines: ["kernel_tuner=1", ...flagged("-D")],
    includes: flagged("-I"),
    fastMath: options.some((option) => /use_fast_math|fast-relaxed-math/.test(option)),
  };
}
