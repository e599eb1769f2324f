import { type Diagnostic, runClang } from "../clang/clang.js";
import { type Declaration, has, isKernel, nameOf, qualifiedName } from "../clang/declarations.js";
import { cudaFlags, readingFlags } from "../clang/dialects.js";
import { Failures, mostRounds } from "../clang/failures.js";
import { compileAndLink, type Unit } from "../clang/link.js";
import { runClangAfter } from "../clang/precompiled.js";
import { PreprocessedCode } from "../clang/preprocessed-code.js";
import { hipRuntime, type Sandbox, type Translation } from "../clang/sandbox.js";
import { instancesNamed, keepDeviceCode } from "./device-code.js";
import { preludeFor } from "./prelude.js";

const instancesFile = "instances";
const cudaWarpSize = 32;

/** The variable that points to the template kernel that the user named. */
export const requestedKernel = "__cotune_instance0";

/**
 * Compiles the device code of a CUDA or HIP file. Host functions are dropped, and so is any other declaration that
 * does not compile, so only the kernels that need such a declaration fail.
 */
export function compileCuda(sandbox: Sandbox, instance: string | undefined): Translation {
  return compileAndLink(sandbox, (unit) => compileUnit(sandbox, unit, unit.index === 0 ? instance : undefined));
}

function compileUnit(sandbox: Sandbox, unit: Unit, instance: string | undefined): Translation {
  const [flags] = readingFlags[sandbox.dialect];
  const preprocessed = runClang(sandbox.name, [...flags, "-E", ...sandbox.flags, unit.path], sandbox.files);
  if (preprocessed.output === undefined) return { errors: preprocessed.errors };
  const code = new PreprocessedCode(preprocessed.output, sandbox.files);
  if (code.strayBracket) return { errors: [code.strayBracket] };

  const isHip = sandbox.dialect === "hip" || preprocessed.output.includes(`"${hipRuntime}"`);
  const warpSize = isHip ? wavefrontSize(sandbox) : cudaWarpSize;
  const templates = [...code.declarations].filter(
    (each) => unit.index === 0 && isKernel(each) && has(each, "template"),
  );
  const names = new Set(templates.map((template) => nameOf(template)!));
  const wanted = instance === undefined ? instancesNamed(code.declarations, names, preprocessed.output) : [instance];
  const unresolved = new Set(wanted.filter((name) => !name.includes("<")));
  keepDeviceCode(code, unit.index > 0);
  const prelude = preludeFor([code.text, ...wanted].join("\n"));
  const failures = new Failures(code);
  const options = [
    ...(isHip ? ["-D__HIPCC__"] : []),
    ...(warpSize ? [`-D__WARP_SIZE=${warpSize}`] : []),
    // What stands for `static` keeps each file's variables apart.
    `-D__mine=${unit.index > 0 ? `__attribute__((abi_tag("file${unit.index}")))` : ""}`,
  ];

  for (let round = 1; ; round++) {
    const lines = wanted.map((name, index) => (unresolved.has(name) ? "" : instantiation(name, index, templates)));
    const text = Buffer.from(`${code.text}\n# 1 "${instancesFile}"\n${lines.join("\n")}\n`, "latin1");
    const { output, errors } = runClangAfter(
      prelude,
      sandbox.name,
      { language: [...cudaFlags, ...options], action: [...unit.flags, "/device.cu"] },
      new Map([...sandbox.files, ...unit.files, ["/device.cu", text]]),
    );
    if (output !== undefined) {
      const usable = templates.filter((template) => !failures.has(template));
      return {
        ir: output,
        flags,
        warpSize,
        dropped: failures.functions(),
        templates: usable.map((template) => ({
          name: qualifiedName(template),
          signature: signatureOf(template),
          unresolved: [...unresolved].filter((name) => templateName(name) === nameOf(template)),
        })),
      };
    }
    const before = unresolved.size;
    const elsewhere = errors.filter((error) => {
      const launch = [error, ...error.notes].find(({ file }) => file === instancesFile);
      if (launch && instance === undefined) unresolved.add(wanted[launch.line - 1]!);
      return !launch;
    });
    if ((failures.drop(elsewhere) || unresolved.size > before) && round < mostRounds) continue;

    const requested = templates.filter((template) => nameOf(template) === templateName(instance ?? ""));
    const earlier = requested.flatMap((template) => failures.causes(template));
    const inPlainWords = (error: Diagnostic): Diagnostic =>
      error.file === instancesFile && !/undeclared|unknown/.test(error.message)
        ? {
            ...error,
            message: `${instance} fits none of the template kernels: ${templates.map(signatureOf).join("; ")}`,
          }
        : code.asWritten(error);
    return { errors: earlier.length > 0 ? earlier : errors.map(inPlainWords) };
  }
}

/** The width that the user builds for, if they give it by AMD's macro. */
function wavefrontSize({ flags }: Sandbox): number | undefined {
  return flags.flatMap((flag) => /^__AMDGCN_WAVEFRONT_SIZE(?:__)?=(32|64)$/.exec(flag)?.[1] ?? []).map(Number)[0];
}

/** `k`, of `tiles::k<float>`. */
function templateName(instance: string): string | undefined {
  return /(\w+)\s*(?:<|$)/.exec(instance)?.[1];
}

/** One line that makes clang instantiate a template kernel, from within the template's namespace. */
function instantiation(name: string, index: number, templates: readonly Declaration[]): string {
  const template = templates.find((kernel) => nameOf(kernel) === templateName(name));
  const pointer = `extern "C" { __device__ auto __cotune_instance${index} = &${name.replace(/\s/g, " ")}; }`;
  return (template?.namespaces ?? []).reduceRight((inner, namespace) => `namespace ${namespace} { ${inner} }`, pointer);
}

/** Such as `k<typename T, int Size>`. */
function signatureOf(template: Declaration): string {
  const words = template.outline.map(({ text }) => text);
  const parameters = words.slice(words.indexOf("<") + 1, words.lastIndexOf(">", words.indexOf("__global__")));
  return `${qualifiedName(template)}<${parameters.join(" ").replaceAll(" ,", ",")}>`;
}
