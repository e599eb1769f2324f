import { runEmbeddedTool } from "../clang/embedded.js";
import { isName, outermost, partnerOf, splitAt, type Token, tokenize } from "../text/tokens.js";
import type { Declared } from "./parameters.js";

export interface Signature {
  /** With its namespaces and template arguments. */
  readonly name: string;
  /** Absent for `extern "C"`. */
  readonly parameterTypes?: readonly string[];
}

/** What C++ called each kernel. Overloads keep their parameters in their names. */
export function signaturesOf(symbols: readonly string[]): Signature[] {
  const mangled = symbols.filter((symbol) => symbol.startsWith("_Z"));
  const lines = mangled.length > 0 ? runEmbeddedTool("c++filt", mangled).split("\n") : [];
  const signatures = symbols.map((symbol) => signatureOf(lines[mangled.indexOf(symbol)] ?? symbol));
  const counts = new Map<string, number>();
  for (const { name } of signatures) counts.set(name, (counts.get(name) ?? 0) + 1);
  return signatures.map((each) =>
    counts.get(each.name)! > 1 ? { ...each, name: `${each.name}(${each.parameterTypes?.join(", ")})` } : each,
  );
}

function signatureOf(demangled: string): Signature {
  const text = demangled.replace(/\(anonymous namespace\)::|_GLOBAL__N_\w+::|^void /g, "");
  const types: string[] = [];
  let [depth, end] = [0, text.length - 1];
  for (let at = end; at >= 0 && text.endsWith(")"); at--) {
    depth += ")>".includes(text[at]!) ? 1 : "(<".includes(text[at]!) ? -1 : 0;
    if (depth > 1 || (depth === 1 && text[at] !== ",")) continue;
    types.unshift(text.slice(at + 1, end).trim());
    end = at;
    if (depth === 0) return { name: text.slice(0, at), parameterTypes: types.filter(Boolean) };
  }
  return { name: text };
}

/** The parameters of the definition of `name` in `text` that starts nearest before `line`. */
export function declaredParameters(text: string, name: string, line: number, count: number): Declared[] {
  const { code } = tokenize(text);
  const bare = /(\w+)\s*(?:[<(]|$)/.exec(name)?.[1];
  const end = text.split("\n", line).join("\n").length;
  const lists = code.flatMap((token, at) => {
    if (token.text !== bare || code[at + 1]?.text !== "(" || token.start > end) return [];
    const list = parametersIn(code.slice(at + 2, partnerOf(code, at + 1)));
    return list.length === count ? [list] : [];
  });
  return (lists.at(-1) ?? []).map((tokens) => {
    const [declaration = []] = splitAt(tokens, "=");
    const own = outermost(declaration).findLast(
      (token, at) => at > 0 && isName(token) && !/^(?:const|__restrict_*|int|float|char|long)$/.test(token.text),
    );
    const words = declaration.filter((token) => token !== own).map((token) => token.text);
    return {
      name: own?.text,
      typeName: words
        .join(" ")
        .replace(/\[.*\]/, "*")
        .replace(/ \*/g, "*"),
    };
  });
}

/** A comma within a template's arguments does not end a parameter. */
function parametersIn(tokens: readonly Token[]): Token[][] {
  const parameters: Token[][] = [];
  const open = (part: readonly Token[]): number =>
    part
      .map(({ text }) => text)
      .join("")
      .replace(/[^<>]/g, "")
      .split("")
      .reduce((sum, sign) => sum + (sign === "<" ? 1 : sign === ">" ? -1 : 0), 0);
  for (const part of splitAt(tokens, ",").filter((each) => each.length > 0)) {
    if (open(parameters.at(-1) ?? []) > 0) parameters.at(-1)!.push(...part);
    else parameters.push([...part]);
  }
  return parameters;
}
