import { type Attachments, Unsupported } from "./syntax.js";

const tokenPattern = /[%@!c]?"[^"]*"|[%@!#$]?[-\w.$+]+|;.*|\S/g;

/** A cursor over one statement of LLVM's text format. */
export class Tokens {
  readonly #text: string;
  readonly #tokens: string[];
  #position = 0;

  constructor(text: string) {
    this.#text = text;
    this.#tokens = (text.match(tokenPattern) ?? []).filter((token) => !token.startsWith(";"));
  }

  /** Empty at the end. */
  peek(ahead = 0): string {
    return this.#tokens[this.#position + ahead] ?? "";
  }

  next(): string {
    return this.#tokens[this.#position++] ?? this.fail();
  }

  accept(token: string): boolean {
    if (this.peek() !== token) return false;
    this.#position++;
    return true;
  }

  expect(token: string): void {
    if (!this.accept(token)) this.fail();
  }

  count(): number {
    const token = this.next();
    return /^\d+$/.test(token) ? Number(token) : this.fail();
  }

  /** A `%` or `@` name, without its sigil and quotes. */
  name(): string {
    return bareName(this.next());
  }

  /** Comma-separated items, up to and including `close`. */
  list<Item>(close: string, item: () => Item): Item[] {
    const items: Item[] = [];
    while (!this.accept(close)) {
      if (items.length > 0) this.expect(",");
      items.push(item());
    }
    return items;
  }

  /** Skips a parenthesised group, if one comes next. */
  skipGroup(): void {
    if (!this.accept("(")) return;
    for (let depth = 1; depth > 0;) {
      const token = this.next();
      if (token === "(") depth++;
      else if (token === ")") depth--;
    }
  }

  /** Consumes the rest of the statement and gives its `!name !12` pairs. */
  attachments(): Attachments {
    const found: Record<string, string> = {};
    while (this.peek() !== "") {
      const token = this.next();
      if (/^![a-z]/.test(token)) found[token.slice(1)] = this.peek();
    }
    return found;
  }

  fail(): never {
    throw new Unsupported(`an LLVM construct that cotune cannot read: ${this.#text.trim().slice(0, 120)}`);
  }
}

export function bareName(token: string): string {
  const name = token.replace(/^[%@!]/, "");
  return name.startsWith('"') ? Buffer.from(stringBytes(name)).toString() : name;
}

/** The bytes of a quoted string, in which `\5C` and `\\` are escapes. */
export function stringBytes(quoted: string): Uint8Array {
  const text = quoted
    .slice(1, -1)
    .replace(/\\(\\|[\dA-F]{2})/g, (_, code: string) =>
      code === "\\" ? code : String.fromCharCode(parseInt(code, 16)),
    );
  return Buffer.from(text, "latin1");
}
