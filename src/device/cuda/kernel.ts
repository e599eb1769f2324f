import { InputError } from "../../support/errors.js";
import { KiB } from "../../support/units.js";
import { roundUp } from "../../support/round-up.js";
import {
  type Binary,
  buildFailure,
  Declined,
  type Handle,
  type KernelArgument,
  type KernelResources,
  type Range,
} from "../driver.js";
import { addressOf, textOf } from "../native.js";
import { call, check, integerFrom, meaningOf, statusOf } from "./api.js";

// CUfunction_attribute, CUjit_option and CUresult, in cuda.h.
const ATTRIBUTES = { maxGroupSize: 0, staticSharedBytes: 1, stackBytes: 3, registers: 4, mostDynamicBytes: 8 };
const JIT_ERROR_LOG_AND_SIZE = Int32Array.of(5, 6);
const REFUSED_LAUNCHES = [1, 701];
const LOG_BYTES = 4 * KiB;
const ALIGNMENT = 16;

/** A kernel in a module of its own. */
export class CudaKernel {
  readonly handle: Handle;
  readonly #module: Handle;
  #args: readonly KernelArgument[] = [];

  constructor(
    private readonly binary: Binary,
    deviceName: string,
  ) {
    const [result, log] = [new BigUint64Array(1), Buffer.alloc(LOG_BYTES)];
    const values = BigUint64Array.of(addressOf(log), BigInt(LOG_BYTES));
    // A copy, since an image that came from another process may lie at any address, and ELF must be aligned.
    const status = statusOf(
      "cuModuleLoadDataEx",
      result,
      new Uint8Array(binary.image),
      values.length,
      JIT_ERROR_LOG_AND_SIZE,
      values,
    );
    if (status !== 0) throw buildFailure(`The driver of ${deviceName}`, `${meaningOf(status)}\n${textOf(log)}`);
    this.#module = result[0]!;
    const found = statusOf("cuModuleGetFunction", result, this.#module, binary.symbol);
    if (found !== 0)
      throw new InputError(`The driver of ${deviceName} cannot load ${binary.symbol}: ${meaningOf(found)}.`);
    this.handle = result[0]!;
  }

  unload(): void {
    call("cuModuleUnload", this.#module);
  }

  /** A variable that is static, or in a namespace or a function, has a mangled name that ends in its own. */
  variable(name: string, bytes: number): Handle | undefined {
    const { buffer, byteOffset, length } = this.binary.image;
    const mangled =
      Buffer.from(buffer, byteOffset, length)
        .toString("latin1")
        .match(/\b_Z\w+/g) ?? [];
    const candidates = mangled.filter(
      (symbol) => symbol.replace(/E?(_\d+)?$/, "").endsWith(name.length + name) || symbol.endsWith(name.length + name),
    );
    const [address, size] = [new BigUint64Array(1), new BigUint64Array(1)];
    const isIt = (symbol: string): boolean =>
      statusOf("cuModuleGetGlobal_v2", address, size, this.#module, symbol) === 0 && size[0]! >= bytes;
    return [name, ...new Set(candidates)].some(isIt) ? address[0] : undefined;
  }

  resources({ sharedBytes = 0 }: Range): Required<KernelResources> {
    return {
      registers: this.#attribute("registers"),
      stackBytes: this.#attribute("stackBytes"),
      sharedBytes: this.#attribute("staticSharedBytes") + sharedBytes,
    };
  }

  /** Gives a function that queues the launch. The arguments before `firstIndex` stay as they were. */
  prepare(stream: Handle, args: readonly KernelArgument[], range: Range, firstIndex: number): () => void {
    if (range.offset?.some((offset) => offset !== 0))
      throw new Declined("A CUDA launch has no global offset. Drop --offset.");
    this.#args = this.#args.toSpliced(firstIndex, args.length, ...args);
    const { memory, pointers, sharedBytes } = laidOut(this.#args, range.sharedBytes ?? 0);
    const block = [0, 1, 2].map((axis) => range.local[axis] ?? 1);
    const grid = block.map((size, axis) => Math.ceil((range.global[axis] ?? 1) / size));
    this.#allowShared(sharedBytes);
    // The launch holds the memory into which its pointers point.
    const launch = { memory, args: [this.handle, ...grid, ...block, sharedBytes, stream, pointers, null] };
    return () => {
      const status = statusOf("cuLaunchKernel", ...launch.args);
      if (!REFUSED_LAUNCHES.includes(status)) return check("cuLaunchKernel", status);
      throw new Declined(
        `The GPU does not take ${grid.join("x")} blocks of ${block.join("x")} threads: ${meaningOf(status)}. With its ` +
          `${this.#attribute("registers")} registers and its launch bounds, the kernel may have ${this.#attribute("maxGroupSize")} ` +
          "threads in a block. Try a smaller block or grid.",
      );
    };
  }

  /** A kernel must ask for more than 48 KiB. */
  #allowShared(bytes: number): void {
    if (bytes <= this.#attribute("mostDynamicBytes")) return;
    if (statusOf("cuFuncSetAttribute", this.handle, ATTRIBUTES.mostDynamicBytes, bytes) === 0) return;
    const total = bytes + this.#attribute("staticSharedBytes");
    throw new Declined(`The GPU cannot give a block ${total} bytes of shared memory. Ask for less.`);
  }

  #attribute(name: keyof typeof ATTRIBUTES): number {
    return integerFrom("cuFuncGetAttribute", ATTRIBUTES[name], this.handle);
  }
}

/** The driver takes a pointer to each argument. OpenCL's `__local` parameters get offsets into dynamic shared memory. */
function laidOut(
  args: readonly KernelArgument[],
  firstShared: number,
): { memory: Uint8Array; pointers: BigUint64Array | null; sharedBytes: number } {
  let sharedBytes = firstShared;
  const values = args.map((argument): ArrayBufferView => {
    if (typeof argument === "bigint") return BigUint64Array.of(argument);
    if (!("localBytes" in argument)) return argument;
    const offset = roundUp(sharedBytes, ALIGNMENT);
    sharedBytes = offset + argument.localBytes;
    return Uint32Array.of(offset);
  });
  const stride = roundUp(Math.max(1, ...values.map(({ byteLength }) => byteLength)), ALIGNMENT);
  // Not a typed array's own storage, which may lie in V8's heap and move.
  const memory = new Uint8Array(new ArrayBuffer(stride * values.length));
  values.forEach(({ buffer, byteOffset, byteLength }, at) =>
    memory.set(new Uint8Array(buffer, byteOffset, byteLength), at * stride),
  );
  const pointers =
    values.length > 0 ? BigUint64Array.from(values, (_, at) => addressOf(memory) + BigInt(at * stride)) : null;
  return { memory, pointers, sharedBytes };
}
