import { isName, outermost, partnerOf, splitAt, textOf, type Token } from "../../kernel/text/tokens.js";

/** A declaration that OpenCL allows in the outermost scope of a kernel but in no other function. */
export interface KernelDeclaration {
  readonly space: "local" | "constant";
  /** The whole statement. */
  readonly statement: readonly Token[];
  /** The pointers that the statement declares too, which are private and can stay. */
  readonly remainder: string;
  readonly variables: readonly KernelVariable[];
}

export interface KernelVariable {
  readonly name: string;
  /** An array that is used in no other way, so that a pointer to its first element can take its place. */
  readonly onlyIndexed: boolean;
  /** Its declaration without the semicolon, with `name` in the place of its own. */
  declaredAs(name: string): string;
}

const SPACES: Readonly<Record<string, KernelDeclaration["space"]>> = {
  __local: "local",
  local: "local",
  __constant: "constant",
  constant: "constant",
};

/** `body` includes its braces; `macros` are the bodies of those that it may use. */
export function kernelDeclarations(
  text: string,
  body: readonly Token[],
  macros: readonly Token[][],
): KernelDeclaration[] {
  const onlyIndexed = (name: string): boolean =>
    [body, ...macros].every((tokens) =>
      tokens.every((token, at) => token.text !== name || tokens[at + 1]?.text === "["),
    );
  const declarations: KernelDeclaration[] = [];
  // An array's size may name one of the kernel's own constants, which is out of scope where the array goes.
  const constants = new Map<string, string>();
  const spell = (tokens: readonly Token[], rename = new Map<Token, string>()): string =>
    tokens
      .map((token, index) => {
        const gap = index > 0 && tokens[index - 1]!.end < token.start ? " " : "";
        return gap + (rename.get(token) ?? constants.get(token.text) ?? token.text);
      })
      .join("");

  for (const statement of statements(body.slice(1, -1))) {
    const [first, ...others] = splitAt(statement.slice(0, -1), ",");
    const typeLength = lengthOfType(first!);
    const type = first!.slice(0, typeLength);
    const declarators = [first!.slice(typeLength), ...others];
    const space = type.find((token) => Object.hasOwn(SPACES, token.text));
    if (space === undefined) {
      if (!type.some((token) => token.text === "const")) continue;
      for (const [name, equals, ...value] of declarators) {
        if (equals?.text === "=") constants.set(name!.text, `(${spell(value)})`);
      }
      continue;
    }
    const pointers = declarators.filter((declarator) => !isName(declarator[0]));
    const objects = declarators.filter((declarator) => isName(declarator[0]));
    if (objects.length === 0 || type[0]!.text === "typedef") continue;
    declarations.push({
      space: SPACES[space.text]!,
      statement,
      remainder: pointers.map((pointer) => `${textOf(text, type)} ${textOf(text, pointer)};`).join(" "),
      variables: objects.map((declarator) => ({
        name: declarator[0]!.text,
        onlyIndexed: onlyIndexed(declarator[0]!.text),
        declaredAs: (name) => `${spell(type)} ${spell(declarator, new Map([[declarator[0]!, name]]))}`,
      })),
    });
  }
  return declarations;
}

/** The statements of a block that end in a semicolon of their own. */
function statements(block: readonly Token[]): Token[][] {
  const found: Token[][] = [];
  for (let [start, index] = [0, 0]; index < block.length; index++) {
    const { text } = block[index]!;
    const opensBlock = text === "{" && block[index - 1]?.text !== "=";
    if (text === "(" || text === "{") index = partnerOf(block, index);
    if (text === ";") found.push(block.slice(start, index + 1));
    if (text === ";" || opensBlock) start = index + 1;
  }
  return found;
}

/** In `volatile __local float tile[8]`, the number of tokens before the first declarator. */
function lengthOfType(declaration: readonly Token[]): number {
  const words = outermost(declaration).filter(
    (token, index, all) => token.text !== "__attribute__" && all[index - 1]?.text !== "__attribute__",
  );
  const end = words.findIndex((token) => !isName(token));
  const opensDeclarator = words[end]?.text === "*" || words[end]?.text === "(";
  const start = opensDeclarator ? words[end] : words.at(end < 0 ? -1 : Math.max(0, end - 1));
  return start ? declaration.indexOf(start) : 0;
}
