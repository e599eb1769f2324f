import { posix } from "node:path";
import { createContext, Script } from "node:vm";
import {
  ConsoleStdout,
  Directory,
  File,
  OpenFile,
  PreopenDirectory,
  WASI,
  WASIProcExit,
} from "@bjorn3/browser_wasi_shim";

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
    parts.reduce(subfolder, root).contents.set(name, fileOf(contents));
  }
  return root;
}

/** A text is encoded only if it is read, which most of the prelude is not. */
function fileOf(contents: string | Uint8Array): File {
  let data = contents;
  const get = (): Uint8Array => (typeof data === "string" ? (data = Buffer.from(data)) : data);
  return Object.defineProperty(new File([]), "data", { get });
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
class Collector {
  #buffer = Buffer.alloc(0);
  #length = 0;

  append(memory: Uint8Array, start: number, count: number): void {
    const end = this.#length + count;
    if (end > this.#buffer.length) this.#buffer = Buffer.concat([this.#buffer], 2 * end);
    for (let index = 0; index < count; index++) this.#buffer[this.#length + index] = memory[start + index]!;
    this.#length = end;
  }

  get text(): string {
    return this.#buffer.toString("latin1", 0, this.#length);
  }
}

interface Span {
  readonly start: number;
  readonly end: number;
}

type SystemCalls = WASI["wasiImport"];

/** WebAssembly gives no memory back, so an instance that has grown large is not kept. */
const mostKeptBytes = 256 * 2 ** 20;

/** A script's timeout can stop WebAssembly, and costs far less than a worker. */
const timed = { context: createContext(), script: new Script("start()") };

/**
 * A WASI program that can be run many times. Making an instance of clang takes longer than compiling a small kernel, so
 * an instance is kept, and its static data are put back as they were at first.
 */
export class Program {
  readonly #module: WebAssembly.Module;
  readonly #staticData: Span;
  #calls: SystemCalls = {};
  #idle: WASI["inst"] | undefined;
  #firstData: Uint8Array | undefined;

  constructor(module: WebAssembly.Module, staticData: Span) {
    this.#staticData = staticData;
    this.#module = module;
  }

  run({ args, root, mostSeconds, supply }: Invocation): Run {
    const [stdout, stderr] = [new Collector(), new Collector()];
    const ended = (ending: Run["ending"]): Run => ({ ending, stdout: stdout.text, stderr: stderr.text });
    const terminal = new ConsoleStdout(() => {});
    const descriptors = [new OpenFile(new File([])), terminal, terminal, rootDescriptor(root, supply)];
    const wasi = new WASI(args, [], descriptors, { debug: false });
    const instance = (wasi.inst = this.#freshInstance());
    this.#calls = { ...wasi.wasiImport, ...ownCalls(wasi, [undefined, stdout, stderr]) };
    try {
      timed.context["start"] = (instance.exports as unknown as { _start(): void })._start;
      timed.script.runInContext(timed.context, { timeout: mostSeconds * 1000 });
      // Only a return leaves the stack pointer, which is out of reach, where it began.
      if (instance.exports.memory.buffer.byteLength <= mostKeptBytes) this.#idle = instance;
      return ended("success");
    } catch (error) {
      if (error instanceof WASIProcExit) return ended(error.code === 0 ? "success" : "failure");
      return ended((error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT" ? "timeout" : "crash");
    }
  }

  #freshInstance(): WASI["inst"] {
    const { start, end } = this.#staticData;
    const idle = this.#idle;
    this.#idle = undefined;
    if (idle) {
      new Uint8Array(idle.exports.memory.buffer).set(this.#firstData!, start);
      return idle;
    }
    const imports = WebAssembly.Module.imports(this.#module).map(({ name }) => [
      name,
      (...operands: unknown[]) => this.#calls[name]!(...operands),
    ]);
    const instance = new WebAssembly.Instance(this.#module, {
      wasi_snapshot_preview1: Object.fromEntries(imports) as WebAssembly.ModuleImports,
    }) as unknown as WASI["inst"];
    this.#firstData ??= new Uint8Array(instance.exports.memory.buffer).slice(start, end);
    return instance;
  }
}

/** In place of the library's. `collectors` are by descriptor. */
function ownCalls(wasi: WASI, collectors: readonly (Collector | undefined)[]): SystemCalls {
  const { args, inst, wasiImport } = wasi;
  let [bytes, words] = [new Uint8Array(), new Uint32Array()];
  const renewViews = (): void => {
    // A view is emptied when the memory grows.
    if (bytes.length > 0) return;
    const { buffer } = inst.exports.memory;
    [bytes, words] = [new Uint8Array(buffer), new Uint32Array(buffer)];
  };
  return {
    // The library's counts characters, which leaves too little room for arguments beyond ASCII.
    args_sizes_get(countAt: number, bytesAt: number) {
      renewViews();
      words[countAt >>> 2] = args.length;
      words[bytesAt >>> 2] = Buffer.byteLength(args.join("\0")) + 1;
      return 0;
    },
    // Clang writes a few bytes at a time, and the library's makes several objects for each write.
    fd_write(descriptor: number, piecesAt: number, pieceCount: number, writtenAt: number) {
      const collector = collectors[descriptor];
      if (!collector) return wasiImport["fd_write"]!(descriptor, piecesAt, pieceCount, writtenAt);
      renewViews();
      let written = 0;
      for (let piece = 0, at = piecesAt >>> 2; piece < pieceCount; piece++, at += 2) {
        collector.append(bytes, words[at]!, words[at + 1]!);
        written += words[at + 1]!;
      }
      words[writtenAt >>> 2] = written;
      return 0;
    },
  };
}
