import { bareName } from "./tokens.js";

/** The fields of a node such as `!DILocation(line: 3, scope: !9)`, unquoted, and its class under `class`. */
export type MetadataNode = Readonly<Partial<Record<string, string>>>;

/** The numbered metadata of a module. An absent reference reads as an empty node or list. */
export class Metadata {
  readonly #definitions: ReadonlyMap<string, string>;
  readonly #nodes = new Map<string, MetadataNode>();

  constructor(definitions: ReadonlyMap<string, string>) {
    this.#definitions = definitions;
  }

  node(reference = ""): MetadataNode {
    let node = this.#nodes.get(reference);
    if (!node) {
      const text = this.#definitions.get(reference) ?? "";
      const fields = [...text.matchAll(/(\w+): ("[^"]*"|[^,)]*)/g)].map(([, key, value]) => [key, unquote(value!)]);
      node = { ...Object.fromEntries(fields), class: /!(DI\w+)\(/.exec(text)?.[1] } as MetadataNode;
      this.#nodes.set(reference, node);
    }
    return node;
  }

  /** The items of a tuple: references, unquoted strings, or numbers without their type. */
  list(reference = ""): string[] {
    const items = /!\{(.*)\}$/.exec(this.#definitions.get(reference) ?? "")?.[1] ?? "";
    return (items.match(/!"[^"]*"|[^, ][^,]*/g) ?? []).map((item) => unquote(item.replace(/^i\d+ |^!(?=")/, "")));
  }

  fileOf(scope: string | undefined): string | undefined {
    return this.node(this.node(scope).file).filename;
  }

  /** The innermost line of `file` in a location's chain of inlined calls. */
  lineIn(file: string | undefined, location: string | undefined): number | undefined {
    for (let node = this.node(location); node.scope; node = this.node(node.inlinedAt)) {
      if (this.fileOf(node.scope) === file) return Number(node.line) || undefined;
    }
    return undefined;
  }
}

function unquote(text: string): string {
  return text.startsWith('"') ? bareName(text) : text;
}
