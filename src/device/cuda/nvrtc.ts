// NVIDIA's compiler as a library. Names and signatures are those of nvrtc.h.
import { join } from "node:path";
import { type Binary, buildFailure } from "../driver.js";
import { type Library, openLibrary, textOf } from "../native.js";
import { type Compilation, type Compiler, TOOLKIT } from "./compiler.js";

const FUNCTIONS = {
  nvrtcVersion: "void *, void *",
  nvrtcCreateProgram: "void *, const char *, const char *, int, void *, void *",
  nvrtcAddNameExpression: "void *, const char *",
  nvrtcCompileProgram: "void *, int, const char **",
  nvrtcGetLoweredName: "void *, const char *, _Out_ const char **",
  nvrtcGetProgramLogSize: "void *, void *",
  nvrtcGetProgramLog: "void *, void *",
  nvrtcGetCUBINSize: "void *, void *",
  nvrtcGetCUBIN: "void *, void *",
  nvrtcDestroyProgram: "void *",
};

/** A driver loads what was compiled by its own major version of CUDA, and by the one before. */
export function findNvrtc(driverMajor: number): Compiler | undefined {
  const usual = [driverMajor, driverMajor - 1].flatMap((major) => {
    const isWindows = process.platform === "win32";
    const name = isWindows ? `nvrtc64_${major}0_0.dll` : `libnvrtc.so.${major}`;
    return [join(TOOLKIT, isWindows ? "bin" : "lib64", name), name];
  });
  const library = openLibrary("NVRTC", "COTUNE_NVRTC", usual, "nvrtcGetCUBIN");
  return library && new Nvrtc(library);
}

class Nvrtc implements Compiler {
  readonly version: string;

  constructor(private readonly library: Library) {
    const [major, minor] = [new Int32Array(1), new Int32Array(1)];
    this.#call("nvrtcVersion", major, minor);
    this.version = `NVRTC ${major[0]}.${minor[0]}`;
  }

  compile({ source, address, includeFolders, fastMath, architecture }: Compilation): Binary {
    const folders = [...includeFolders, join(TOOLKIT, "include"), join(TOOLKIT, "include", "cccl")];
    const options = [
      `-arch=${architecture}`,
      "-w",
      ...folders.map((folder) => `-I${folder}`),
      ...(fastMath ? ["--use_fast_math"] : []),
    ];
    const created = new BigUint64Array(1);
    this.#call("nvrtcCreateProgram", created, source, "kernel.cu", 0, null, null);
    const program = created[0]!;
    const bytesOf = (what: "CUBIN" | "ProgramLog"): Buffer => {
      const size = new BigUint64Array(1);
      this.#call(`nvrtcGet${what}Size`, program, size);
      const bytes = Buffer.alloc(Number(size[0]));
      this.#call(`nvrtcGet${what}`, program, bytes);
      return bytes;
    };
    try {
      this.#call("nvrtcAddNameExpression", program, address);
      if (this.#statusOf("nvrtcCompileProgram", program, options.length, options) !== 0)
        throw buildFailure(this.version, textOf(bytesOf("ProgramLog")));
      const symbol = [""];
      this.#call("nvrtcGetLoweredName", program, address, symbol);
      return { image: bytesOf("CUBIN"), symbol: symbol[0]! };
    } finally {
      this.#call("nvrtcDestroyProgram", created);
    }
  }

  #statusOf(name: keyof typeof FUNCTIONS, ...args: unknown[]): number {
    return this.library(`int ${name}(${FUNCTIONS[name]})`)(...args) as number;
  }

  #call(name: keyof typeof FUNCTIONS, ...args: unknown[]): void {
    const status = this.#statusOf(name, ...args);
    if (status !== 0) throw buildFailure(this.version, `${name} failed with status ${status}.`);
  }
}
