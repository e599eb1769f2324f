import { isName, outermost, partnerOf, type Token, type TokenizedSource } from "./tokens.js";

/** A function's definition or prototype. */
export interface FunctionOutline {
  readonly name: Token;
  /** What stands before the name: qualifiers, attributes and the return type. */
  readonly head: readonly Token[];
  /** With their parentheses. */
  readonly parameters: readonly Token[];
  /** Attributes between the parameters and the body. */
  readonly tail: readonly Token[];
  /** With its braces; for a prototype, the semicolon. */
  readonly body: readonly Token[];
}

/** The functions at file or namespace scope, found by their brackets alone. */
export function outlineFunctions(code: readonly Token[]): FunctionOutline[] {
  const functions: FunctionOutline[] = [];
  for (let [start, index] = [0, 0]; index < code.length; index++) {
    const { text } = code[index]!;
    if (text === "(") index = partnerOf(code, index);
    if (text !== "{" && text !== "}" && text !== ";") continue;
    const signature = code.slice(start, index);
    const bodyStart = index;
    if (text === "{" && !opensFileScope(signature)) index = partnerOf(code, index);
    const outline = outlineSignature(signature);
    if (outline) functions.push({ ...outline, body: code.slice(bodyStart, index + 1) });
    start = index + 1;
  }
  return functions;
}

function opensFileScope(before: readonly Token[]): boolean {
  return before.some(({ text }) => text === "namespace") || before.at(-1)?.text === '"C"';
}

function outlineSignature(signature: readonly Token[]): Omit<FunctionOutline, "body"> | undefined {
  const isTemplate = signature[0]?.text === "template";
  if (!isTemplate && outermost(signature).some(({ text }) => text === "=")) return undefined;
  for (let close = signature.length - 1; signature[close]?.text === ")";) {
    const open = partnerOf(signature, close);
    const nameIndex = signature[open - 1]?.text === ">" ? partnerOf(signature, open - 1) - 1 : open - 1;
    const name = signature[nameIndex];
    if (!isName(name)) return undefined;
    if (name.text !== "__attribute__") {
      const [head, tail] = [signature.slice(0, nameIndex), signature.slice(close + 1)];
      return head.length === 0 ? undefined : { name, head, parameters: signature.slice(open, close + 1), tail };
    }
    close = open - 2;
  }
  return undefined;
}

/** For each function and macro, the names in its body. */
export type Mentions = ReadonlyMap<string, ReadonlySet<string>>;

export function mentionsOf({ directives }: TokenizedSource, functions: readonly FunctionOutline[]): Mentions {
  const macros = directives.filter((line) => line[1]?.text === "define" && isName(line[2]));
  const functionNames = new Set(functions.map(({ name }) => name.text));
  // A variable may have the name of a function.
  const isMeant = (token: Token, at: number, body: readonly Token[]): boolean =>
    !functionNames.has(token.text) || body[at + 1]?.text === "(" || body[at + 1]?.text === "<";
  const bodies = [
    ...functions.map(({ name, body }) => ({ name, body: body.filter(isMeant) })),
    ...macros.map((line) => ({ name: line[2]!, body: line.slice(3) })),
  ];
  const mentions = new Map<string, Set<string>>();
  for (const { name, body } of bodies) {
    mentions.set(
      name.text,
      new Set([...(mentions.get(name.text) ?? []), ...body.filter(isName).map(({ text }) => text)]),
    );
  }
  return mentions;
}

/** `root` and every name that it leads to. */
export function namesUsedBy(mentions: Mentions, root: string): Set<string> {
  const used = new Set([root]);
  for (const name of used) for (const mentioned of mentions.get(name) ?? []) used.add(mentioned);
  return used;
}

/**
 * The names that a kernel may lead to, and the tokens of the functions that it cannot. All that stands outside the
 * functions counts as reached, since members and operators are not followed.
 */
export function reachedFrom(
  source: TokenizedSource,
  functions: readonly FunctionOutline[],
  kernel: string,
): { names: Set<string>; unreached: Set<Token> } {
  const tokensOf = (each: readonly FunctionOutline[]): Set<Token> =>
    new Set(each.flatMap(({ head, name, parameters, tail, body }) => [...head, name, ...parameters, ...tail, ...body]));
  const mentions = mentionsOf(
    source,
    functions.map((each) => ({ ...each, body: [...each.head, ...each.parameters, ...each.tail, ...each.body] })),
  );
  const inFunctions = tokensOf(functions);
  const outside = source.code.filter((token) => isName(token) && !inFunctions.has(token)).map(({ text }) => text);
  const names = namesUsedBy(new Map([...mentions, ["", new Set([kernel, ...outside])]]), "");
  return { names, unreached: tokensOf(functions.filter(({ name }) => !names.has(name.text))) };
}

/** `targets` and every function or macro that leads to one of them. */
export function usersOf(mentions: Mentions, targets: Iterable<string>): Set<string> {
  const users = new Set(targets);
  for (const name of users) for (const [user, mentioned] of mentions) if (mentioned.has(name)) users.add(user);
  return users;
}
