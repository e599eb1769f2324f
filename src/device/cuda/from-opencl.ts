// Lets CUDA's compilers take the part of OpenCL C in which the probes and the microbenchmarks are written.
import { readFileSync } from "node:fs";
import { type FunctionOutline, outlineFunctions } from "../../kernel/text/outline.js";
import {
  applyEdits,
  type Edit,
  inserting,
  replacing,
  splitAt,
  type Token,
  tokenize,
} from "../../kernel/text/tokens.js";
import { packageFile } from "../../support/package-files.js";
import type { Program } from "../driver.js";

const VECTOR_TYPE = /^(u?int|float|double)4$/;

const isLocal = ({ text }: Token): boolean => text === "__local" || text === "local";
const isKernel = ({ text }: Token): boolean => text === "__kernel" || text === "kernel";

/** What macros can do is left to data/opencl-in-cuda.h. The source has a namespace, so that its names hide CUDA's. */
export function asCuda(program: Program): Program {
  if (program.language !== "opencl") return program;
  const { source, kernel } = program;
  const { code } = tokenize(source);
  const edits = [...outlineFunctions(code).flatMap(functionEdits), ...vectorLiterals(code)];
  const header = readFileSync(packageFile("data", "opencl-in-cuda.h"), "utf8");
  return {
    ...program,
    language: "cuda",
    source: `${header}\nnamespace opencl { namespace program {\n#line 1\n${applyEdits(source, edits)}\n} }\n`,
    kernel: `opencl::program::${kernel}`,
  };
}

/** A kernel's `__local` parameter arrives as an offset into dynamic shared memory. */
function functionEdits({ head, parameters, body }: FunctionOutline): Edit[] {
  const qualifier = head.find(isKernel);
  if (!qualifier)
    return [
      inserting(head[0]!.start, "__device__ "),
      ...parameters.filter(isLocal).map((token) => replacing([token], "")),
    ];
  const locals = splitAt(parameters.slice(1, -1), ",").filter((parameter) => parameter.some(isLocal));
  return [
    replacing([qualifier], "__global__"),
    ...locals.flatMap((parameter) => {
      const name = parameter.at(-1)!.text;
      const type = parameter
        .slice(0, -1)
        .flatMap((token) => (isLocal(token) ? [] : token.text))
        .join(" ");
      const pointer = ` ${type} ${name} = (${type})(dynamic_local_memory + ${name}_offset);`;
      return [replacing(parameter, `uint ${name}_offset`), inserting(body[0]!.end, pointer)];
    }),
  ];
}

/** C++ would read `(float4)(a, b, c, d)` as a cast of `d`. */
function vectorLiterals(code: readonly Token[]): Edit[] {
  return code.flatMap((token, at) =>
    VECTOR_TYPE.test(token.text) && [-1, 1, 2].map((step) => code[at + step]?.text).join("") === "()("
      ? replacing(code.slice(at - 1, at + 2), token.text)
      : [],
  );
}
