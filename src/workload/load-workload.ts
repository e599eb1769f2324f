import { mostSourceBytes } from "../kernel/clang/sources.js";
import { compileKernel } from "../kernel/compile.js";
import type { Kernel } from "../kernel/program.js";
import { addressRelevant } from "../kernel/relevance.js";
import type { KernelSource } from "../kernel/source.js";
import { InputError } from "../support/errors.js";
import { readText } from "../support/files.js";
import { countAssumptions } from "../support/units.js";
import { listed } from "../support/wording.js";
import { bindArguments, bindLocalBytes, givenArguments, missingArguments } from "./arguments.js";
import { bindBuffers } from "./buffers/bind.js";
import { withBuildFlags } from "./compilation-database.js";
import { ASSUMED_LOCAL_SIZE, bindLaunch, checkLocalSize, launchWarnings, type Notes, padded } from "./launch.js";
import { DEFAULT_SEED, resolveSpec, type WorkloadSpec } from "./workload-spec.js";
import type { Workload } from "./workload.js";

const COMPILERS: Readonly<Record<Kernel["compiler"]["name"], string>> = {
  embedded: "The embedded clang compiled the kernel (--compiler).",
  nvcc: "The toolkit's nvcc compiled the kernel (--compiler).",
  ptx: "The kernel is read as PTX.",
};

/** Reads and compiles the kernel that a spec or its workload file names, and binds its launch. */
export async function loadWorkload(given: WorkloadSpec, architecture?: string): Promise<Workload> {
  const spec = resolveSpec(given);
  const source = { ...readSource(spec), architecture };
  return bindWorkload(await compileKernel(source, spec.kernel), source, spec);
}

export function readSource(spec: WorkloadSpec): KernelSource {
  const { file, text, defines = [], includes = [], sources = [], fastMath } = spec;
  return withBuildFlags({
    compiler: spec.compiler,
    ...(fastMath && { fastMath }),
    path: file,
    text: text ?? readText(file, "kernel source", mostSourceBytes),
    defines,
    includeFolders: includes,
    linked: sources,
  });
}

/** Gives a compiled kernel its launch, arguments and buffers, and lists whatever had to be assumed. */
export function bindWorkload(kernel: Kernel, source: KernelSource, written: Partial<WorkloadSpec>): Workload {
  const spec = { ...written, args: byName(kernel, written.args), buffers: byName(kernel, written.buffers) };
  const relevant = addressRelevant(kernel);
  const given = givenArguments(kernel, spec);
  const hasSize = (spec.global ?? spec.grid) !== undefined;
  refuseIfIncomplete(kernel, hasSize, missingArguments(kernel, given, relevant));

  const notes: Notes = { assumptions: [...(kernel.assumptions ?? [])], warnings: [...(kernel.warnings ?? [])] };
  notes.assumptions.unshift(...(source.assumptions ?? []));
  notes.assumptions.push(...countAssumptions(writtenCounts(kernel, spec)));
  if (kernel.language === "cuda") notes.assumptions.push(COMPILERS[kernel.compiler.name]);
  const launch = bindLaunch(kernel, spec, notes);
  return {
    name: spec.name ?? kernel.name,
    source,
    kernel,
    launch,
    argumentValues: bindArguments(kernel, given, launch, notes),
    assumedArguments: kernel.arguments.map(({ name }) => name).filter((name) => !given.has(name)),
    buffers: bindBuffers({ kernel, launch, relevant }, spec.buffers ?? {}, notes),
    localBytes: bindLocalBytes(kernel, given, spec),
    registers: spec.registers,
    warm: spec.warm ?? false,
    dataOn: spec.dataOn ?? "host",
    only: spec.only,
    independent: spec.independent ?? false,
    seed: spec.seed ?? DEFAULT_SEED,
    ...notes,
  };
}

/** A number stands for the parameter at that position, counted from 0. */
function byName<Given>({ parameters }: Kernel, given: Readonly<Record<string, Given>> = {}): Record<string, Given> {
  const named = (key: string): string =>
    key.replace(/^\d+/, (position) => parameters[Number(position)]?.name ?? position);
  return Object.fromEntries(Object.entries(given).map(([key, value]) => [named(key), value]));
}

function writtenCounts({ parameters }: Kernel, spec: Partial<WorkloadSpec>): unknown[] {
  const { global, local, grid, block, offset, args = {}, buffers = {} } = spec;
  const isBytes = (name: string): boolean => parameters.some((each) => each.name === name && each.kind === "local");
  const scalars = Object.entries(args).flatMap(([name, value]) => (isBytes(name) ? [] : value));
  return [global, local, grid, block, offset, scalars, Object.values(buffers)].flat();
}

/** The same work in groups of another shape. */
export function withLocalSize(workload: Workload, local: readonly number[]): Workload {
  const { kernel } = workload;
  const launch = { ...workload.launch, local: padded(local, 1) };
  checkLocalSize(kernel, launch.local);
  const outdated = launchWarnings(kernel, workload.launch);
  return {
    ...workload,
    launch,
    assumptions: workload.assumptions.filter((assumption) => !assumption.startsWith(ASSUMED_LOCAL_SIZE)),
    warnings: [
      ...workload.warnings.filter((warning) => !outdated.includes(warning)),
      ...launchWarnings(kernel, launch),
    ],
  };
}

function refuseIfIncomplete(kernel: Kernel, hasSize: boolean, missing: readonly string[]): void {
  if (hasSize && missing.length === 0) return;
  const needs = hasSize ? [] : ["the size of its launch"];
  if (missing.length > 0) needs.push(`${listed(missing)}, on which its addresses, loops or branches depend`);
  const flags = [
    ...(hasSize ? [] : ["--global N"]),
    ...missing.map((name) => `--arg ${name.replace(/^.*_param_(?=\d)/, "")}=N`),
  ];
  throw new InputError(`${kernel.name} needs ${needs.join(", and ")}. Add: ${flags.join(" ")}`, {
    code: "MISSING_ARGUMENTS",
    missing: [...(hasSize ? [] : ["global"]), ...missing],
  });
}
