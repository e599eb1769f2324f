import { cached } from "../../kernel/compile-cache.js";
import { InputError } from "../../support/errors.js";
import { type Binary, Declined, type DeviceFacts, type Program } from "../driver.js";
import type { Compiler } from "./compiler.js";
import { asCuda } from "./from-opencl.js";
import { findNvcc } from "./nvcc.js";
import { findNvrtc } from "./nvrtc.js";

let found: readonly Compiler[] | undefined;

/** NVRTC is the quicker, and nvcc also takes host code and the standard library. */
function compilersFor({ driver }: DeviceFacts): readonly Compiler[] {
  found ??= [findNvrtc(parseInt(driver)), findNvcc()].filter((compiler) => compiler !== undefined);
  if (found.length > 0) return found;
  throw new InputError(
    "Building for CUDA needs NVRTC or nvcc, and neither was found. Install the CUDA toolkit, and put nvcc on the PATH or set CUDA_HOME.",
  );
}

/** For the device's own architecture. PTX is left to the driver. */
export function compile(program: Program, device: DeviceFacts): Binary {
  if (program.language === "ptx") return { image: Buffer.from(`${program.source}\0`), symbol: program.kernel };
  const { source, kernel, includers = [], includeFolders = [], fastMath = false } = asCuda(program);
  const request = {
    address: addressOf(kernel),
    withOthers: program.withOthers,
    includeFolders,
    fastMath,
    architecture: device.architecture!,
  };
  let failure: Declined | undefined;
  for (const text of [source, ...includers]) {
    for (const compiler of compilersFor(device)) {
      try {
        return compiler.compile({ ...request, source: text });
      } catch (error) {
        if (!(error instanceof Declined)) throw error;
        if (text === source) failure = error;
      }
    }
  }
  if (program.language === "cuda") throw failure!;
  throw new Declined(
    `${failure!.message}\nCUDA runs only a part of OpenCL C. For the rest, use NVIDIA's OpenCL driver.`,
  );
}

export async function compileCached(program: Program, device: DeviceFacts): Promise<Binary> {
  if (program.language === "ptx") return compile(program, device);
  const versions = compilersFor(device).map(({ version }) => version);
  return cached([versions, device.architecture, asCuda(program)], async () => compile(program, device));
}

/** The name of an overloaded kernel ends in its parameters' types. */
function addressOf(kernel: string): string {
  const [, name, parameters] = /^(.*?)(\([^()]*\))?$/s.exec(kernel.replaceAll("(anonymous namespace)::", ""))!;
  return parameters ? `static_cast<void (*)${parameters}>(&${name})` : `&${name}`;
}
