import { tokenize } from "../text/tokens.js";

/** One declaration at namespace scope in preprocessed C or C++. Only its brackets are matched; nothing is parsed. */
export interface Declaration {
  readonly start: number;
  readonly end: number;
  /** Its tokens outside all brackets, in which a bracketed group stands as its opening bracket. */
  readonly outline: readonly TokenTree[];
  /** Every identifier in it. */
  readonly mentions: ReadonlySet<string>;
  /** Those that it may call: the ones before a parenthesis or template arguments that are not members. */
  readonly calls: ReadonlySet<string>;
  /** The enclosing namespaces, outermost first. */
  readonly namespaces: readonly string[];
  /** Whether it defines a function. */
  readonly hasBody: boolean;
  /** What a class that it defines declares. */
  readonly members: readonly Declaration[];
}

export interface TokenTree {
  readonly text: string;
  readonly start: number;
  /** For an opening bracket, what it holds. `end` then lies past the closing one. */
  readonly inside: TokenTree[];
  end: number;
}

const attributeNames = /^(?:__attribute__|alignas|__declspec|decltype|noexcept|throw)$/;
const classKeys = /^(?:struct|class|union|enum)$/;

const closers: Partial<Record<string, string>> = { "(": ")", "[": "]", "{": "}" };

/** With a `stray` bracket, which has no partner, the declarations mean nothing. */
export function declarationsOf(text: string): { declarations: Declaration[]; stray?: TokenTree } {
  let stray: TokenTree | undefined;
  const root: TokenTree = { text: "", start: 0, end: text.length, inside: [] };
  const open = [root];
  for (const { text: word, start, end } of tokenize(text).code) {
    const token = { text: word, start, end, inside: [] };
    const innermost = open.at(-1)!;
    if (word === closers[innermost.text]) open.pop()!.end = token.end;
    else if (/^[)\]}]$/.test(word)) stray ??= word === "}" && innermost !== root ? innermost : token;
    else innermost.inside.push(token);
    if (/^[([{]$/.test(word)) open.push(token);
  }
  return { declarations: split(root.inside, []), stray: stray ?? open[1] };
}

export function has({ outline }: Declaration, ...words: string[]): boolean {
  return outline.some(({ text }) => words.includes(text));
}

/** The name that a function, class or variable is declared by; absent for an operator. */
export function nameOf({ outline }: Declaration): string | undefined {
  const tokens = significant(outline);
  if (tokens.some(({ text }) => text === "operator")) return undefined;
  const end = tokens.findIndex(({ text }) => /^[([{=;:]$/.test(text));
  return tokens.slice(0, end).findLast(({ text }) => /^\w/.test(text))?.text ?? tokens.at(-2)?.text;
}

function split(tokens: readonly TokenTree[], namespaces: readonly string[]): Declaration[] {
  const declarations: Declaration[] = [];
  let outline: TokenTree[] = [];
  tokens.forEach((token, index) => {
    outline.push(token);
    const words = token.text === "{" ? outline.slice(0, -1).map(({ text }) => text) : [];
    if (words.includes("namespace") || (words.length === 2 && words[0] === "extern")) {
      const names = words.filter((word) => /^\w/.test(word) && !/^(?:namespace|inline|extern)$/.test(word));
      for (const inner of split(token.inside, [...namespaces, ...names])) declarations.push(inner);
    } else if (/^(?:public|private|protected)$/.test(outline[0]!.text)) {
      if (token.text !== ":") return;
    } else {
      // In a constructor's list of initialisers, braces are followed by a comma or by the body.
      const hasBody = token.text === "{" && isFunction(outline) && !/^[,{]$/.test(tokens[index + 1]?.text ?? "");
      if (!hasBody && token.text !== ";" && index < tokens.length - 1) return;
      const body =
        hasBody || !outline.some(({ text }) => classKeys.test(text))
          ? undefined
          : outline.find(({ text }) => text === "{");
      const members = body ? split(body.inside, namespaces) : [];
      declarations.push({
        start: outline[0]!.start,
        end: token.end,
        outline,
        ...identifiers(outline),
        namespaces,
        hasBody,
        members,
      });
    }
    outline = [];
  });
  return declarations;
}

function isFunction(outline: readonly TokenTree[]): boolean {
  return /^(?:\(|operator)$/.test(
    significant(outline).find(({ text }) => /^(?:[({=]|operator)$/.test(text))?.text ?? "",
  );
}

/** Without attributes, and without what stands between angle brackets. */
function significant(outline: readonly TokenTree[]): TokenTree[] {
  let depth = 0;
  return outline.filter(({ text }, index) => {
    const previous = outline[index - 1]?.text ?? "";
    if (text === "<" && previous !== "operator") depth++;
    const isOutside = depth === 0;
    if (text === ">" && depth > 0) depth--;
    return isOutside && !attributeNames.test(text) && !(text === "(" && attributeNames.test(previous));
  });
}

function identifiers(outline: readonly TokenTree[]): Pick<Declaration, "mentions" | "calls"> {
  const [mentions, calls] = [new Set<string>(), new Set<string>()];
  for (const tokens of tokenLists(outline)) {
    tokens.forEach(({ text }, index) => {
      if (!/^[A-Za-z_]/.test(text)) return;
      mentions.add(text);
      const isMember = /^(?:\.|->)$/.test(tokens[index - 1]?.text ?? "");
      if (!isMember && /^[(<]$/.test(tokens[index + 1]?.text ?? "")) calls.add(text);
    });
  }
  return { mentions, calls };
}

/** The outline, and what each bracket in it holds, at any depth. */
export function tokenLists(outline: readonly TokenTree[]): (readonly TokenTree[])[] {
  const lists = [outline];
  for (const tokens of lists) for (const { inside } of tokens) if (inside.length > 0) lists.push(inside);
  return lists;
}

export function isKernel(declaration: Declaration): boolean {
  // In CUDA, `kernel` is an ordinary name.
  const hasShortKeyword = has(declaration, "kernel") && has(declaration, "void") && nameOf(declaration) !== "kernel";
  return declaration.hasBody && (has(declaration, "__global__", "__kernel") || hasShortKeyword);
}

export function qualifiedName(declaration: Declaration): string {
  return [...declaration.namespaces, nameOf(declaration)].join("::");
}
