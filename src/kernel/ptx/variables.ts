import { scalarLayout } from "../ir/source-types.js";
import { Unsupported } from "../ir/syntax.js";
import type { Builder } from "../lower/builder.js";
import { unusedName } from "../lower/variables.js";
import type { Space, ValueId } from "../program.js";
import type { Declaration } from "./module.js";
import { declaredBytes } from "./parameters.js";
import { integerLiteral } from "./step.js";
import { ptxType } from "./types.js";

const spaces: Readonly<Record<string, Space>> = { global: "global", shared: "local", const: "constant" };

/** Gives each variable a region when it is first used. */
export class Variables {
  readonly #addresses = new Map<Declaration | "dynamic", ValueId>();

  constructor(private readonly build: Builder) {}

  addressOf(declaration: Declaration): ValueId {
    // All arrays of dynamic shared memory start at the same address.
    const key = declaration.space === "shared" && declaration.count === 0 ? "dynamic" : declaration;
    if (!this.#addresses.has(key)) this.#addresses.set(key, this.#region(declaration));
    return this.#addresses.get(key)!;
  }

  #region(declaration: Declaration): ValueId {
    const { name, space, type, initialiser } = declaration;
    const bytes = declaredBytes(declaration);
    const address = this.build.addRegion({
      name: space === "param" ? name : unusedName({ build: this.build }, plainName(name)),
      space: spaces[space] ?? "private",
      element: scalarLayout(ptxType(type)?.whole ?? "i64"),
      ...(bytes > 0 && { bytes }),
      ...(initialiser && { initial: initialBytes(declaration, initialiser) }),
    });
    return address;
  }
}

/** The last part of a mangled name, such as `tile` in `_ZZ4blurPfE4tile`. */
function plainName(symbol: string): string {
  if (!symbol.startsWith("_Z")) return symbol.startsWith("__local_depot") ? "stack" : symbol;
  const text = symbol.replace(/E$|_\d$/, "");
  for (let length = 1; length < text.length; length++) {
    const name = text.slice(-length);
    if (/^[A-Za-z_]/.test(name) && text.slice(0, -length).endsWith(String(length))) return name;
  }
  return symbol;
}

function initialBytes(declaration: Declaration, values: readonly string[]): Uint8Array {
  const bytes = Buffer.alloc(declaredBytes(declaration));
  const width = bytes.length / declaration.count;
  values.slice(0, declaration.count).forEach((written, index) => {
    const pattern = /^0[fd][\da-f]+$/i.test(written) ? BigInt(`0x${written.slice(2)}`) : integerLiteral(written);
    if (declaration.type.startsWith("f") && /^-?\d*\.\d/.test(written))
      bytes[width === 4 ? "writeFloatLE" : "writeDoubleLE"](Number(written), index * width);
    else if (pattern === undefined) throw new Unsupported("a table of pointers or virtual functions");
    else
      for (let byte = 0; byte < width; byte++)
        bytes[index * width + byte] = Number((pattern >> BigInt(8 * byte)) & 255n);
  });
  return new Uint8Array(bytes);
}
