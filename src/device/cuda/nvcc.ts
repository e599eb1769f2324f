// The user's own nvcc.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Binary, buildFailure } from "../driver.js";
import { type Compilation, type Compiler, TOOLKIT } from "./compiler.js";

const ENTRY = "cotune_entry";
const ENTRY_IN_PTX = new RegExp(String.raw`^.*\b${ENTRY} = ([\w$]+);$`, "m");
const FOLDER = "cotune_folder_";

export function findNvcc(): Compiler | undefined {
  for (const nvcc of ["nvcc", join(TOOLKIT, "bin", "nvcc")]) {
    const { status, stdout } = spawnSync(nvcc, ["--version"], { encoding: "utf8" });
    if (status === 0) return { version: stdout, compile: (compilation) => compileWith(nvcc, compilation) };
  }
  return undefined;
}

/** By way of PTX, in which a variable that points to the kernel gives its mangled name. Only that kernel is assembled. */
function compileWith(
  nvcc: string,
  { source, address, withOthers, includeFolders, fastMath, architecture }: Compilation,
): Binary {
  const cwd = mkdtempSync(join(tmpdir(), "cotune-nvcc-"));
  const run = (...args: string[]): void => {
    const options = [`-arch=${architecture}`, "-w", ...(fastMath ? ["--use_fast_math"] : [])];
    const { status, stdout, stderr } = spawnSync(nvcc, [...options, ...args], { cwd, encoding: "utf8" });
    if (status === 0) return;
    throw buildFailure(
      "nvcc",
      `${stderr}${stdout}`.replace(new RegExp(`${FOLDER}(\\d+)`, "g"), (_, at) => includeFolders[Number(at)]!),
    );
  };
  try {
    // nvcc hands its options to a shell, so the user's folders go by plain names.
    includeFolders.forEach((folder, at) => symlinkSync(folder, join(cwd, FOLDER + at), "junction"));
    writeFileSync(join(cwd, "cotune_kernel.cu"), `${source}\nextern "C" { __device__ auto ${ENTRY} = ${address}; }\n`);
    const includes = includeFolders.map((_, at) => `-I${FOLDER}${at}`);
    run("--expt-relaxed-constexpr", "--extended-lambda", ...includes, "-ptx", "cotune_kernel.cu");
    const ptx = readFileSync(join(cwd, "cotune_kernel.ptx"), "utf8");
    const symbol = ENTRY_IN_PTX.exec(ptx)?.[1];
    if (!symbol) throw buildFailure("nvcc", `${address} is not the address of a kernel.`);
    writeFileSync(join(cwd, "cotune_kernel.ptx"), ptx.replace(ENTRY_IN_PTX, ""));
    run(...(withOthers ? [] : ["-Xptxas", `--entry=${symbol}`]), "-cubin", "cotune_kernel.ptx");
    return { image: readFileSync(join(cwd, "cotune_kernel.cubin")), symbol };
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
