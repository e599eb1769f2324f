import { type Declaration, has, isKernel, nameOf, tokenLists, type TokenTree } from "../clang/declarations.js";
import type { PreprocessedCode } from "../clang/preprocessed-code.js";

/** Blanks the host's functions, and a linked file's kernels, and adapts the rest to clang. */
export function keepDeviceCode(code: PreprocessedCode, isLinked: boolean): void {
  for (const declaration of code.declarations) {
    if (isLinked && isKernel(declaration)) code.blank(declaration);
    else adapt(code, declaration);
  }
}

function adapt(code: PreprocessedCode, declaration: Declaration): void {
  // Early versions of nvcc let device code call any inline operator.
  const inline = declaration.outline.find(({ text }) => text === "inline");
  if (inline && has(declaration, "operator") && isHostFunction(declaration)) return code.replace(inline, "__both");
  if (isHostFunction(declaration)) return code.blank(declaration);
  for (const member of declaration.members)
    if (isHostFunction(member) && !has(member, "virtual")) code.blankRange(member);
  if (declaration.mentions.has("asm") || declaration.mentions.has("__asm__")) escapeRegisters(code, declaration);
  const isTexture = declaration.outline.slice(0, 2).some(({ text }) => text === "texture");
  const isVariable =
    has(declaration, "__device__", "__constant__") &&
    !declaration.calls.has(nameOf(declaration) ?? "") &&
    !has(declaration, "operator");
  // With its host code gone, a static kernel would be dropped, and a static variable would seem to hold zeros.
  if (isTexture || isVariable || has(declaration, "__global__")) {
    for (const token of declaration.outline) if (token.text === "static") code.replace(token, "__mine");
  }
  const keyword = declaration.outline.find(({ text }) => text === "texture");
  if (isTexture && nameOf(declaration) !== "texture") code.replace(keyword!, "__bound");
}

/** In assembly with operands nvcc takes `%laneid` for a register, which clang wants as `%%laneid`. */
function escapeRegisters(code: PreprocessedCode, { outline }: Declaration): void {
  for (const tokens of tokenLists(outline)) {
    const end = tokens.findIndex(({ text }) => !text.startsWith('"'));
    if (!tokens[end]?.text.startsWith(":")) continue;
    for (const token of tokens.slice(0, end)) {
      code.replace(token, token.text.replace(/%%|%(?=[a-z_])/gi, "%%"));
    }
  }
}

function isHostFunction(declaration: Declaration): boolean {
  return declaration.hasBody && !has(declaration, "__global__", "__device__", "constexpr");
}

/** How the host's code names instances of the templates: `k<float, 32>`, or `k` where a launch's arguments decide. */
export function instancesNamed(
  declarations: Iterable<Declaration>,
  templates: ReadonlySet<string>,
  text: string,
): string[] {
  const found = new Set<string>();
  for (const { outline, mentions } of declarations) {
    if (mentions.has("__global__") || ![...templates].some((name) => mentions.has(name))) continue;
    for (const tokens of tokenLists(outline)) {
      tokens.forEach((token, index) => {
        if (!templates.has(token.text)) return;
        const isLaunch = /^\s*<\s*<\s*</.test(text.slice(token.end, token.end + 80));
        const last = isLaunch ? token : argumentsEnd(tokens, index + 1);
        const isHipLaunch =
          index === 0 && /__hipLaunch[\s(]*$/.test(text.slice(Math.max(0, token.start - 80), token.start));
        if (last || isHipLaunch)
          found.add(
            text
              .slice(token.start, (last ?? token).end)
              .replace(/^#.*$/gm, "")
              .replace(/\s+/g, " "),
          );
      });
    }
  }
  return [...found];
}

/** The `>` that closes the template arguments which open at `first`, if any do. */
function argumentsEnd(tokens: readonly TokenTree[], first: number): TokenTree | undefined {
  if (tokens[first]?.text !== "<") return undefined;
  for (let [index, depth] = [first, 0]; index < tokens.length && tokens[index]!.text !== ";"; index++) {
    const { text } = tokens[index]!;
    if (text === "<") depth++;
    if (text === ">" && --depth === 0) return tokens[index];
  }
  // A shift among the arguments leaves them open.
  return tokens[first - 1];
}
