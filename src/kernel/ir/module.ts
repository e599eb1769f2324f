import { Metadata } from "./metadata.js";
import { Statement } from "./statement.js";
import { type IrBlock, type IrBody, type IrFunction, type IrGlobal, Unsupported } from "./syntax.js";
import { bareName } from "./tokens.js";
import type { IrType } from "./types.js";

const symbol = /@(?:"[^"]*"|[-\w.$]+)/;

/** A module in LLVM's text format. Each definition is read when first asked for, so only what is used must be supported. */
export class IrModule {
  readonly metadata: Metadata;
  readonly #definitions = new Map<string, string>();
  readonly #functionLines = new Map<string, string[]>();
  readonly #functions = new Map<string, IrFunction>();
  readonly #types = new Map<string, IrType | "being read">();

  constructor(text: string) {
    let open: string[] | undefined;
    for (const line of text.split("\n")) {
      if (line === "}") open = undefined;
      else if (open) open.push(line);
      else if (line.startsWith("define "))
        this.#functionLines.set(bareName(symbol.exec(line)?.[0] ?? ""), (open = [line]));
      else {
        const [, name, definition] = /^(?:attributes )?([%@!#](?:"[^"]*"|\S+)) = (.*)/.exec(line) ?? [];
        if (name) this.#definitions.set(name.startsWith("@") ? `@${bareName(name)}` : name, definition!);
      }
    }
    this.metadata = new Metadata(this.#definitions);
  }

  /** The symbols of the functions that have a body, with the metadata that describes each in the source. */
  functionIndex(): { symbol: string; isKernel: boolean; debug?: string }[] {
    return [...this.#functionLines].map(([name, [header]]) => ({
      symbol: name,
      isKernel: isKernel(header!),
      debug: /!dbg (!\d+)/.exec(header!)?.[1],
    }));
  }

  function(name: string): IrFunction | undefined {
    const lines = this.#functionLines.get(name);
    if (lines && !this.#functions.has(name)) this.#functions.set(name, this.#readFunction(name, lines));
    return this.#functions.get(name);
  }

  global(name: string): IrGlobal | undefined {
    const definition = this.#definitions.get(`@${name}`);
    if (definition === undefined) return undefined;
    const statement = this.#statement(definition);
    const keywords = statement.keywords();
    const type = statement.type();
    return {
      name,
      type,
      keywords,
      addressSpace: Number(/^[\w ]*addrspace\((\d+)\) [\w ]*(?:global|constant) /.exec(definition)?.[1] ?? 0),
      initialiser: keywords.includes("external") ? undefined : statement.value(type),
      attachments: statement.attachments(),
    };
  }

  #readFunction(name: string, [header = "", ...lines]: string[]): IrFunction {
    const statement = this.#statement(header.slice(header.search(symbol)));
    statement.next();
    statement.expect("(");
    const parameters = statement.list(")", () => statement.parameter());
    return {
      name,
      isKernel: isKernel(header),
      parameters,
      attachments: statement.attachments(),
      attributes: this.#definitions.get(/#\d+/.exec(header)?.[0] ?? "") ?? "",
      body: this.#readBody(lines),
    };
  }

  #readBody(lines: string[]): IrBody {
    const blocks: IrBlock[] = [];
    const variables = new Map<string, string>();
    for (let index = 0; index < lines.length; index++) {
      let line = lines[index]!.trim();
      const label = /^("[^"]*"|[-\w.$]+):/.exec(line)?.[1];
      if (label !== undefined) blocks.push({ label: bareName(label), instructions: [] });
      else if (line.startsWith("#dbg_")) {
        const [, address, variable] = /^#dbg_declare\(ptr (%[^,]+), (!\d+)/.exec(line) ?? [];
        if (address) variables.set(bareName(address), variable!);
      } else if (line !== "" && !line.startsWith(";")) {
        if (line.startsWith("switch "))
          while (!line.includes("]") && index < lines.length) line += lines[++index] ?? "";
        const block = blocks.at(-1) ?? this.#statement(line).fail();
        block.instructions.push(this.#statement(line).instruction());
      }
    }
    return { blocks, variables };
  }

  #statement(text: string): Statement {
    return new Statement(text, (name) => this.#namedType(name));
  }

  #namedType(name: string): IrType {
    const known = this.#types.get(name);
    const definition = this.#definitions.get(name);
    if (known === "being read" || definition === undefined) throw new Unsupported(`the incomplete type ${name}`);
    if (known) return known;
    this.#types.set(name, "being read");
    const type = this.#statement(definition.replace(/^type /, "")).type();
    this.#types.set(name, type);
    return type;
  }
}

function isKernel(header: string): boolean {
  return /^define [^@]*\b(?:spir|ptx)_kernel /.test(header);
}
