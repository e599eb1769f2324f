import { definedName } from "../../kernel/text/conditionals.js";
import { type FunctionOutline, mentionsOf, namesUsedBy, outlineFunctions, usersOf } from "../../kernel/text/outline.js";
import {
  applyEdits,
  type Edit,
  inserting,
  isName,
  partnerOf,
  replacing,
  splitAt,
  textOf,
  type Token,
  tokenize,
  type TokenizedSource,
} from "../../kernel/text/tokens.js";
import { InputError } from "../../support/errors.js";
import { type Dialect, PLACE, PLACE_TYPE } from "./dialect.js";
import { type KernelDeclaration, kernelDeclarations, type KernelVariable } from "./kernel-variables.js";

/** A kernel turned into an ordinary function, which does one work-item's work at the place that it is told. */
export interface ItemFunction {
  /** The source up to the function's end, and after it. A new kernel goes between the two. */
  readonly before: string;
  readonly after: string;
  /** What the new kernel takes over: the text before the name, the parameters, and the attributes after them. */
  readonly head: string;
  readonly parameters: readonly string[];
  readonly tail: string;
  /** The function's name, with template arguments if it takes any. */
  readonly callee: string;
  /** The new kernel declares these, and passes them after the parameters. */
  readonly locals: readonly KernelVariable[];
}

const SEAM = "\0";

export function toItemFunction(text: string, name: string, dialect: Dialect): ItemFunction {
  const source = tokenize(text);
  const functions = outlineFunctions(source.code);
  const isQualifier = (token: Token): boolean => dialect.kernelQualifiers.includes(token.text);
  const definitions = functions.filter((each) => each.name.text === name && each.body.length > 1);
  // The host function that launches a CUDA kernel often has the same name.
  const qualified = definitions.filter(({ head }) => head.some(isQualifier));
  const [kernel, second] = qualified.length > 0 ? qualified : definitions;
  if (!kernel || second) throw new InputError(`the source does not hold exactly one plain definition of ${name}`);

  const redefined = source.directives
    .flatMap(definedName)
    .find((macro) => Object.hasOwn(dialect.queries, macro) && !macro.startsWith("hip"));
  if (redefined) throw new InputError(`it has a macro called ${redefined}. Rename that`);

  const mentions = mentionsOf(source, functions);
  const usedNames = namesUsedBy(mentions, name);
  const kernels = functions.filter(({ head }) => head.some(isQualifier));
  const kernelNames = kernels.map((each) => each.name.text);
  // CUDA host code also names a kernel without launching it, as to ask for its occupancy.
  const namers = functions.filter(
    ({ body }) => dialect.localSpace === "__shared__" && body.some(({ text }) => kernelNames.includes(text)),
  );
  const launchers = usersOf(mentions, [...kernelNames, ...namers.map((each) => each.name.text)]);
  const dropped = functions.filter(
    ({ name: { text } }) => launchers.has(text) && (text === name || !usedNames.has(text)),
  );
  const kept = functions.filter((each) => each === kernel || !dropped.includes(each));
  const placed = usersOf(mentions, [name, ...Object.keys(dialect.queries)]);

  const declarations =
    dialect.localSpace === "__local" ? kernelDeclarations(text, kernel.body, macroBodies(source)) : [];
  refuseConditional(source, kernel, declarations);
  const callee = `${name}_item`;
  const template = kernel.head.slice(0, templateLength(kernel.head));
  const queries = Object.entries(dialect.queries).filter(([query]) => mentionedIn(source, query));
  const prelude = [
    // Unlike nvcc, hipcc knows no uint3 before this header.
    ...(/^\s*#\s*include\s*.hip\/hip_runtime\.h/m.test(text)
      ? ["#ifdef __HIPCC__\n#include <hip/hip_runtime.h>\n#endif"]
      : []),
    `/* Where a work-item stands in the original launch. */\n${dialect.placeDefinition}`,
    ...queries.flatMap(([, { definition }]) => definition ?? []),
  ];

  const edited = applyEdits(text, [
    ...dropped.filter((each) => each !== kernel).map((each) => removal(text, source, each)),
    ...kernelEdits(
      text,
      kernel,
      `${textOf(text, template)}\n${dialect.functionHead} ${callee}`.trimStart(),
      declarations,
    ),
    ...kernel.parameters.filter(({ text }) => text === "__grid_constant__").map((token) => replacing([token], "")),
    ...kept
      .filter((each) => each !== kernel)
      .flatMap(({ head }) => head.filter(isQualifier).map((token) => replacing([token], ""))),
    ...placeEdits(
      source,
      kept.filter((each) => placed.has(each.name.text)),
      dialect,
    ),
  ]);
  const [before, after] = edited.split(SEAM);
  const templateArguments = splitAt(template.slice(2, -1), ",").map((part) => splitAt(part, "=")[0]!.at(-1)?.text);
  return {
    before: `${prelude.join("\n\n")}\n\n${before!.trim()}`,
    after: after!.trim(),
    head: textOf(text, kernel.head),
    parameters: isEmpty(kernel.parameters, 0) ? [] : parameterTexts(text, kernel.parameters),
    tail: textOf(text, kernel.tail),
    callee: template.length === 0 ? callee : `${callee}<${templateArguments.join(", ")}>`,
    locals: variablesIn(declarations, "local"),
  };
}

function variablesIn(declarations: readonly KernelDeclaration[], space: KernelDeclaration["space"]): KernelVariable[] {
  return declarations.filter((each) => each.space === space).flatMap(({ variables }) => variables);
}

function macroBodies({ directives }: TokenizedSource): Token[][] {
  return directives.filter((line) => line[1]?.text === "define").map((line) => line.slice(3));
}

function templateLength(head: readonly Token[]): number {
  return head[0]!.text === "template" ? partnerOf(head, 1) + 1 : 0;
}

function parameterTexts(text: string, parameters: readonly Token[]): string[] {
  return splitAt(parameters.slice(1, -1), ",").map((parameter) => textOf(text, parameter));
}

function mentionedIn({ code, directives }: TokenizedSource, name: string): boolean {
  return [code, ...directives].some((tokens) => tokens.some(({ text }) => text === name));
}

/** Text that moves must not leave an `#if` or a `#define` behind. */
function refuseConditional(
  { directives }: TokenizedSource,
  kernel: FunctionOutline,
  declarations: readonly KernelDeclaration[],
): void {
  const end = (declarations.at(-1)?.statement.at(-1) ?? kernel.body[0]!).start;
  const between = (last: number): string[] =>
    directives.flatMap(([hash, name]) =>
      hash!.start > kernel.head[0]!.start && hash!.start < last ? (name?.text ?? []) : [],
    );
  const redefines =
    declarations.length > 0 && between(kernel.body.at(-1)!.start).some((name) => /^(define|undef)$/.test(name));
  if (redefines || between(end).some((name) => name !== "pragma")) {
    throw new InputError("a preprocessor line stands among its parameters or its __local variables");
  }
}

/** Takes out a function and the comment above it, but no preprocessor line. */
function removal(text: string, { code, directives }: TokenizedSource, { head, body }: FunctionOutline): Edit {
  const [first, end] = [head[0]!.start, body.at(-1)!.end];
  const earlier = [code, ...directives].map((tokens) => tokens.findLast((token) => token.end <= first)?.end ?? 0);
  const previousEnd = Math.max(...earlier);
  const paragraph = text.lastIndexOf("\n\n", first);
  const start = paragraph >= previousEnd && !text.slice(paragraph, first).includes("*/") ? paragraph : first;
  const inside = directives.filter(
    (line) => line[0]!.start > first && line[0]!.start < end && line[1]?.text !== "pragma",
  );
  return { start, end, text: inside.map((line) => `\n${textOf(text, line)}\n`).join("") };
}

/** The kernel loses its qualifiers, and the variables that only a kernel may declare. */
function kernelEdits(
  text: string,
  kernel: FunctionOutline,
  head: string,
  declarations: readonly KernelDeclaration[],
): Edit[] {
  const [locals, constants] = [variablesIn(declarations, "local"), variablesIn(declarations, "constant")];
  const hoisted = constants.map(({ name, declaredAs }) => `${declaredAs(name)};\n\n`).join("");
  // A pointer to the whole variable keeps its type, so that sizeof and & mean what they did.
  const aliased = locals.filter(({ onlyIndexed }) => !onlyIndexed);
  const pointers = locals
    .map(({ name, onlyIndexed, declaredAs }) => `,\n    ${declaredAs(onlyIndexed ? name : `(*cotune_${name})`)}`)
    .join("");
  const undefines = aliased.map(({ name }) => `\n#undef ${name}`).join("");
  return [
    replacing([...kernel.head, kernel.name], hoisted + head),
    replacing([kernel.parameters.at(-1)!, ...kernel.tail], `${pointers})`),
    ...declarations.map(({ statement, variables, remainder }) => {
      const aliases = variables
        .filter((each) => aliased.includes(each))
        .map(({ name }) => `\n#define ${name} (*cotune_${name})`);
      const { start, end } = replacing(statement, "");
      const lineGoesOn = remainder !== "" || !/^[ \t]*(\n|\/\/)/.test(text.slice(end));
      const replacement = aliases.join("") + (lineGoesOn ? `\n${remainder}` : "");
      return { start: text.slice(0, start).trimEnd().length, end, text: replacement };
    }),
    replacing([kernel.body.at(-1)!], `}${undefines}${SEAM}`),
  ];
}

/** Hands the place down to every function that asks for an id, and has it answer in the built-ins' stead. */
function placeEdits(source: TokenizedSource, placed: readonly FunctionOutline[], { queries }: Dialect): Edit[] {
  const declaredNames = new Set(placed.map(({ name }) => name));
  const placedNames = new Set(placed.map(({ name }) => name.text));
  const templates = new Set(placed.filter(({ head }) => templateLength(head) > 0).map(({ name }) => name.text));
  return [source.code, ...macroBodies(source)].flatMap((tokens) =>
    tokens.flatMap((token, index) => {
      const query = Object.hasOwn(queries, token.text) ? queries[token.text] : undefined;
      if (!query && !(isName(token) && placedNames.has(token.text))) return [];
      const edits = query ? [replacing([token], query.replacement)] : [];
      const open =
        tokens[index + 1]?.text === "<" && templates.has(token.text) ? partnerOf(tokens, index + 1) + 1 : index + 1;
      if (tokens[open]?.text !== "(") return edits;
      const place = declaredNames.has(token) ? `${PLACE_TYPE} ${PLACE}` : PLACE;
      if (!isEmpty(tokens, open)) return [...edits, inserting(tokens[open]!.end, `${place}, `)];
      return [...edits, replacing(tokens.slice(open, partnerOf(tokens, open)), `(${place}`)];
    }),
  );
}

function isEmpty(tokens: readonly Token[], open: number): boolean {
  return tokens[tokens[open + 1]?.text === "void" ? open + 2 : open + 1]?.text === ")";
}
