import { posix } from "node:path";
import { runInNewContext } from "node:vm";
import { ConsoleStdout, Directory, File, OpenFile, PreopenDirectory, WASI } from "@bjorn3/browser_wasi_shim";

/** Contents by absolute path. */
export type Files = ReadonlyMap<string, string | Uint8Array>;

export interface Invocation {
  readonly args: string[];
  /** All the files that the program sees. */
  readonly root: Directory;
  readonly mostSeconds: number;
  /** Gives the files to add when the program looks at a path. */
  readonly supply?: (path: string) => Files;
}

/** How a program ended, and what it wrote, a byte to a character. A crash is a lack of stack or memory. */
export interface Run {
  readonly ending: "success" | "failure" | "crash" | "timeout";
  readonly stdout: string;
  readonly stderr: string;
}

/** The files in a folder in memory, which shares their bytes. */
export function folderOf(files: Files, root = new Directory([])): Directory {
  for (const [path, contents] of files) {
    const parts = path.split("/").slice(1);
    const name = parts.pop()!;
    const data = typeof contents === "string" ? new TextEncoder().encode(contents) : contents;
    parts.reduce(subfolder, root).contents.set(name, Object.assign(new File([]), { data }));
  }
  return root;
}

function subfolder({ contents }: Directory, name: string): Directory {
  if (!(contents.get(name) instanceof Directory)) contents.set(name, new Directory([]));
  return contents.get(name) as Directory;
}

/** As on a real disk, `..` in the root is the root. The library would refuse such a path. */
function rootDescriptor(root: Directory, supply: Invocation["supply"]): PreopenDirectory {
  const { contents } = root;
  const [plain, lenient] = [new PreopenDirectory("/", contents), new PreopenDirectory("/", contents)];
  const within = (path: string): string => {
    const absolute = posix.join("/", path);
    if (supply) folderOf(supply(absolute), root);
    return absolute.slice(1);
  };
  lenient.path_open = (flags, path, ...rest) => plain.path_open(flags, within(path), ...rest);
  lenient.path_filestat_get = (flags, path) => plain.path_filestat_get(flags, within(path));
  return lenient;
}

/** Gathers writes in one buffer, since millions of short ones would fill the heap as strings. */
function collector(): { descriptor: ConsoleStdout; text(): string } {
  let [buffer, length] = [Buffer.alloc(0), 0];
  const descriptor = new ConsoleStdout((bytes) => {
    if (length + bytes.length > buffer.length) buffer = Buffer.concat([buffer], 2 * (length + bytes.length));
    buffer.set(bytes, length);
    length += bytes.length;
  });
  return { descriptor, text: () => buffer.toString("latin1", 0, length) };
}

export function runProgram(program: WebAssembly.Module, { args, root, mostSeconds, supply }: Invocation): Run {
  const [stdout, stderr] = [collector(), collector()];
  const written = (): Omit<Run, "ending"> => ({ stdout: stdout.text(), stderr: stderr.text() });
  const descriptors = [new OpenFile(new File([])), stdout.descriptor, stderr.descriptor, rootDescriptor(root, supply)];
  const wasi = new WASI(args, [], descriptors, { debug: false });
  // The library's own counts characters, which leaves too little room for arguments beyond ASCII.
  wasi.wasiImport["args_sizes_get"] = (countAt: number, bytesAt: number) => {
    const memory = new DataView(wasi.inst.exports.memory.buffer);
    memory.setUint32(countAt, args.length, true);
    memory.setUint32(bytesAt, Buffer.byteLength(args.join("\0")) + 1, true);
    return 0;
  };
  const instance = new WebAssembly.Instance(program, { wasi_snapshot_preview1: wasi.wasiImport });
  const start = (): number => wasi.start(instance as unknown as Parameters<WASI["start"]>[0]);
  try {
    // A script's timeout can stop WebAssembly, and costs far less than a worker.
    const exitCode: unknown = runInNewContext("start()", { start }, { timeout: mostSeconds * 1000 });
    return { ending: exitCode === 0 ? "success" : "failure", ...written() };
  } catch (error) {
    const isLate = (error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT";
    return { ending: isLate ? "timeout" : "crash", ...written() };
  }
}
