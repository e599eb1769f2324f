/** A word, number, literal or punctuation mark, with its place in the text. Comments and blanks yield none. */
export interface Token {
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

/** Source text as code and, apart from it, preprocessor lines, each of which starts with its `#`. */
export interface TokenizedSource {
  readonly code: readonly Token[];
  readonly directives: readonly (readonly Token[])[];
}

/** Replaces the text from `start` up to `end`. */
export type Edit = Token;

const BLANK = String.raw`\/\*[\s\S]*?\*\/|\/\/(?:\\\n|.)*|\\\n|[^\S\n]+`;
const LITERAL = String.raw`R"(\w*)\([^]*?\)\2"|"(?:\\[^]|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\d(?:[\w.]|'\w)*`;
const LEXEME = new RegExp(String.raw`(${BLANK})|${LITERAL}|\w+|##|::|[<>=!]=|->|[^]`, "g");

export function tokenize(text: string): TokenizedSource {
  const code: Token[] = [];
  const directives: Token[][] = [];
  let current = code;
  for (const match of text.matchAll(LEXEME)) {
    if (match[1] !== undefined) continue;
    if (match[0] === "\n") {
      current = code;
      continue;
    }
    if (match[0] === "#" && current === code) directives.push((current = []));
    current.push({ text: match[0], start: match.index, end: match.index + match[0].length });
  }
  return { code, directives };
}

export function isName(token: Token | undefined): token is Token {
  return token !== undefined && /^[A-Za-z_]/.test(token.text);
}

const OPENING = "([{<";
const CLOSING = ")]}>";

/** The index of the bracket that pairs with the one at `index`; past the nearer end of `tokens` if none does. */
export function partnerOf(tokens: readonly Token[], index: number): number {
  const bracket = tokens[index]!.text;
  const step = OPENING.includes(bracket) ? 1 : -1;
  const partner = step > 0 ? CLOSING[OPENING.indexOf(bracket)] : OPENING[CLOSING.indexOf(bracket)];
  let depth = 0;
  for (; index >= 0 && index < tokens.length; index += step) {
    if (tokens[index]!.text === bracket) depth++;
    if (tokens[index]!.text === partner && --depth === 0) break;
  }
  return index;
}

/** The tokens that lie in no round, square or curly bracket, and the opening brackets themselves. */
export function outermost(tokens: readonly Token[]): Token[] {
  const found: Token[] = [];
  for (let index = 0; index < tokens.length; index++) {
    found.push(tokens[index]!);
    if ("([{".includes(tokens[index]!.text)) index = partnerOf(tokens, index);
  }
  return found;
}

/** Splits at each `separator` that lies in no bracket. */
export function splitAt(tokens: readonly Token[], separator: string): Token[][] {
  const separators = new Set(outermost(tokens).filter(({ text }) => text === separator));
  const parts: Token[][] = [[]];
  for (const token of tokens) {
    if (separators.has(token)) parts.push([]);
    else parts.at(-1)!.push(token);
  }
  return parts;
}

/** The text from the first of some tokens to the last, as written. */
export function textOf(text: string, tokens: readonly Token[]): string {
  return tokens.length === 0 ? "" : text.slice(tokens[0]!.start, tokens.at(-1)!.end);
}

export function replacing(tokens: readonly Token[], text: string): Edit {
  return { start: tokens[0]!.start, end: tokens.at(-1)!.end, text };
}

export function inserting(position: number, text: string): Edit {
  return { start: position, end: position, text };
}

/** An edit that starts inside an earlier one is left out, with the text that it would have changed. */
export function applyEdits(text: string, edits: readonly Edit[]): string {
  let [result, position] = ["", 0];
  for (const edit of edits.toSorted((a, b) => a.start - b.start)) {
    if (edit.start < position) continue;
    result += text.slice(position, edit.start) + edit.text;
    position = edit.end;
  }
  return result + text.slice(position);
}
