import { readdirSync, readFileSync } from "node:fs";
import { packageFile } from "../../support/package-files.js";
import { runClang, type Diagnostic } from "../clang/clang.js";
import { emptyHeaders, emptyHeadersIn, type Sandbox, type Translation } from "../clang/sandbox.js";
import { has, nameOf, type Declaration } from "./declarations.js";
import { DeviceCode, isDeviceCode } from "./device-code.js";
import { isSystemHeader } from "./system-headers.js";

const cudaFlags = [
  ["-triple", "nvptx64-nvidia-cuda", "-fcuda-is-device", "-target-cpu", "sm_80", "-target-feature", "+ptx70"],
  ["-x", "cuda", "-std=gnu++20", "-fno-char8_t", "-fcuda-allow-variadic-functions", "-fnative-half-type"],
].flat();
const instancesFile = "instances";
/** Blanking one declaration can break those that use it. Real files settle in two or three rounds. */
const mostRounds = 12;

/** The variable that points to the template kernel that the user named. */
export const requestedKernel = "__cotune_instance0";

/**
 * Compiles the device code of a CUDA or HIP file. Host functions are dropped, and so is any other declaration that
 * does not compile, so only the kernels that need such a declaration fail.
 */
export function compileCuda(sandbox: Sandbox, instance: string | undefined): Translation {
  const prelude = preludeFiles();
  const absent = emptyHeaders(sandbox, /^(?:float|limits|std(?:def|int|arg|bool))\.h$/);
  const preprocessed = runClang(
    sandbox.name,
    [...cudaFlags, "-E", "-include", "/cuda/macros.h", ...sandbox.flags, ...absent.flags, sandbox.main],
    new Map([...prelude, ...absent.files, ...sandbox.files]),
  );
  if (preprocessed.output === undefined) return { errors: preprocessed.errors };

  const ignoredHeaders = emptyHeadersIn(preprocessed.output).filter((name) => !isSystemHeader(name));
  const code = new DeviceCode(preprocessed.output);
  const kernels = [...code.declarations].filter((declaration) => declaration.hasBody && has(declaration, "__global__"));
  const templates = kernels.filter((kernel) => has(kernel, "template"));
  const instances = (instance === undefined ? code.launches : [instance]).map((name, index) =>
    instantiation(name, index, templates),
  );
  const failures = new Map<Declaration, Diagnostic[]>();
  const asWritten = (error: Diagnostic): Diagnostic => {
    const line = sandbox.files.get(error.file)?.split("\n")[error.line - 1] ?? "";
    return { ...error, column: code.sourceColumn(error, line) };
  };

  for (let round = 1; ; round++) {
    const text = `${code.text}\n# 1 "${instancesFile}"\n${instances.join("\n")}\n`;
    const { output, errors } = runClang(
      sandbox.name,
      [...cudaFlags, "-emit-llvm", "-include", "/cuda/prelude.h", "/device.cu"],
      new Map([...prelude, ["/device.cu", Buffer.from(text, "latin1")]] as [string, string | Uint8Array][]),
    );
    if (output !== undefined) {
      const failed = kernels.filter((kernel) => failures.has(kernel));
      return {
        ir: output,
        ignoredHeaders,
        failedKernels: failed.map((kernel) => ({
          name: qualifiedName(kernel),
          errors: causes(kernel, failures).map(asWritten),
        })),
        templates: templates
          .filter((kernel) => !failures.has(kernel))
          .map((kernel) => ({ name: qualifiedName(kernel), signature: signatureOf(kernel) })),
      };
    }
    const before = [code.declarations.size, instances.join()].join();
    for (const error of errors) {
      const launch = [error, ...error.notes].find(({ file }) => file === instancesFile);
      if (launch && instance === undefined) instances[launch.line - 1] = "";
    }
    dropBroken(
      code,
      errors.filter((error) => ![error, ...error.notes].some(({ file }) => file === instancesFile)),
      failures,
    );
    if (round === mostRounds || before === [code.declarations.size, instances.join()].join()) {
      const earlier = templates
        .filter((kernel) => instance?.includes(nameOf(kernel)!))
        .flatMap((kernel) => causes(kernel, failures));
      if (earlier.length > 0) return { errors: earlier.map(asWritten), ignoredHeaders };
      const inPlainWords = (error: Diagnostic): Diagnostic =>
        error.file === instancesFile && !/undeclared|unknown/.test(error.message)
          ? {
              ...error,
              message: `${instance} fits none of the template kernels: ${templates.map(signatureOf).join("; ")}`,
            }
          : asWritten(error);
      return { errors: errors.map(inPlainWords) };
    }
  }
}

function preludeFiles(): [string, string][] {
  return readdirSync(packageFile("data", "cuda")).map((name) => [
    `/cuda/${name}`,
    readFileSync(packageFile("data", "cuda", name), "utf8"),
  ]);
}

/** One line that makes clang instantiate a template kernel, from within the template's namespace. */
function instantiation(name: string, index: number, templates: readonly Declaration[]): string {
  const template = templates.find((kernel) => nameOf(kernel) === /(\w+)\s*</.exec(name)?.[1]);
  const pointer = `extern "C" { __device__ auto __cotune_instance${index} = &${name.replace(/\s/g, " ")}; }`;
  return (template?.namespaces ?? []).reduceRight((inner, namespace) => `namespace ${namespace} { ${inner} }`, pointer);
}

function dropBroken(code: DeviceCode, errors: readonly Diagnostic[], failures: Map<Declaration, Diagnostic[]>): void {
  const broken = new Set<Declaration>();
  for (const error of errors) {
    const place = [error, ...error.notes].find((each) => code.at(each).length > 0);
    for (const declaration of place ? code.at(place) : []) {
      broken.add(declaration);
      failures.set(declaration, [...(failures.get(declaration) ?? []), error]);
    }
  }
  for (const declaration of broken) {
    code.blank(declaration);
    // Its users must go too, or they might quietly bind to another overload.
    const name = declaration.hasBody && isDeviceCode(declaration) ? nameOf(declaration) : undefined;
    for (const user of code.declarations) {
      if (name === undefined || !user.mentions.has(name)) continue;
      broken.add(user);
      if (!failures.has(user)) failures.set(user, []);
    }
  }
}

/** The errors in a declaration and in the broken ones that it names, earliest first. */
function causes(declaration: Declaration, failures: ReadonlyMap<Declaration, Diagnostic[]>): Diagnostic[] {
  const needed = new Set([declaration]);
  for (const { mentions } of needed)
    for (const other of failures.keys()) if (mentions.has(nameOf(other) ?? "")) needed.add(other);
  return [...needed].sort((a, b) => a.start - b.start).flatMap((each) => failures.get(each) ?? []);
}

/** Such as `k<typename T, int Size>`. */
function signatureOf(template: Declaration): string {
  const words = template.outline.map(({ text }) => text);
  const parameters = words.slice(words.indexOf("<") + 1, words.lastIndexOf(">", words.indexOf("__global__")));
  return `${qualifiedName(template)}<${parameters.join(" ").replaceAll(" ,", ",")}>`;
}

function qualifiedName(kernel: Declaration): string {
  return [...kernel.namespaces, nameOf(kernel)].join("::");
}
