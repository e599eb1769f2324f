// Kernel Tuner's expressions are Python's. They are parsed by Lezer and interpreted here, so nothing in them can run.
import type { SyntaxNode } from "@lezer/common";
import { parser } from "@lezer/python";
import { InputError, LimitError } from "../../support/errors.js";
import { didYouMean, quoted } from "../../support/wording.js";

export type Scalar = number | string;
export type Value = Scalar | readonly Value[];
export type Scope = Readonly<Record<string, Value>>;

export interface Expression {
  readonly text: string;
  /** The variables that it reads. */
  readonly names: readonly string[];
  /** In a launch, `/` rounds up. Truth is 1 or 0. */
  evaluate(scope: Scope, roundsUp?: boolean): Value;
}

type Run = (scope: Scope, roundsUp: boolean) => Value;

export const MOST_VALUES = 10_000;
const MOST_CHARACTERS = 4000;
const MOST_DEPTH = 200;

const ARITHMETIC: Readonly<Record<string, (a: number, b: number) => number>> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "//": (a, b) => Math.floor(a / b),
  "%": (a, b) => a - b * Math.floor(a / b),
  "**": (a, b) => a ** b,
  "<<": (a, b) => a * 2 ** b,
  ">>": (a, b) => Math.floor(a / 2 ** b),
  "&": (a, b) => a & b,
  "|": (a, b) => a | b,
  "^": (a, b) => a ^ b,
};

const holds = (list: Value, item: Value): boolean => Array.isArray(list) && list.includes(item);
const COMPARISONS: Readonly<Record<string, (a: Value, b: Value) => boolean>> = {
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
  "==": (a, b) => a === b,
  "!=": (a, b) => a !== b,
  in: (a, b) => holds(b, a),
  "not in": (a, b) => !holds(b, a),
};

function range(...bounds: number[]): number[] {
  const [start, end, step = 1] = bounds.length === 1 ? [0, bounds[0]!] : (bounds as [number, number, number?]);
  const length = Math.max(0, Math.ceil((end - start) / step));
  if (!(length <= MOST_VALUES)) throw new LimitError(`A range may have ${MOST_VALUES} values. Give it a larger step.`);
  return Array.from({ length }, (_, at) => start + at * step);
}

/** A list among the arguments is spread. */
const FUNCTIONS: Readonly<Record<string, (...numbers: number[]) => Value>> = {
  min: Math.min,
  max: Math.max,
  abs: Math.abs,
  ceil: Math.ceil,
  floor: Math.floor,
  int: Math.trunc,
  log2: Math.log2,
  sqrt: Math.sqrt,
  range,
  list: (...numbers) => numbers,
};

/** `place` says where it was written, for messages. With `known`, any other name is refused. */
export function parseExpression(written: string, place: string, known?: readonly string[]): Expression {
  const fail = (problem: string): never => {
    throw new InputError(`${place}: ${quoted(written)} ${problem}`);
  };
  if (written.length > MOST_CHARACTERS)
    throw new LimitError(`${place} is longer than ${MOST_CHARACTERS} characters. Split it.`);
  const text = written
    .replace(/&&/g, " and ")
    .replace(/\|\|/g, " or ")
    .replace(/!(?!=)/g, " not ")
    .replace(/\s+/g, " ")
    .trim();
  const tree = parser.parse(text);
  const names = new Set<string>();
  const source = (node: SyntaxNode): string => text.slice(node.from, node.to);
  const unreadable = (): never =>
    fail(
      /[^<>=!]=[^=]/.test(text)
        ? "is not an expression. To compare, write ==."
        : "is not an expression that cotune reads. It takes Python's arithmetic, comparisons, and, or and not.",
    );
  const numeric = (value: Value): number =>
    typeof value === "number" ? value : fail(`does arithmetic on ${quoted(value)}, which is not a number.`);
  const own = <Entry>(table: Readonly<Record<string, Entry>>, key: string): Entry | undefined =>
    Object.hasOwn(table, key) ? table[key] : undefined;

  const compile = (node: SyntaxNode, bound: readonly string[], depth: number): Run => {
    if (depth > MOST_DEPTH) throw new LimitError(`${place} is nested more than ${MOST_DEPTH} deep. Split it.`);
    const parts = childrenOf(node);
    const part = (at: number, more = bound): Run => compile(parts.at(at) ?? unreadable(), more, depth + 1);
    const items = (list: SyntaxNode): Run[] =>
      childrenOf(list)
        .filter(({ name }) => !/^[[\](),]$/.test(name))
        .map((each) => compile(each, bound, depth + 1));
    const operatorOf = (binary: SyntaxNode): string => childrenOf(binary).slice(1, -1).map(source).join(" ");
    switch (node.name) {
      case "Number":
      case "Boolean": {
        const value =
          node.name === "Boolean" ? Number(source(node) === "True") : Number(source(node).replaceAll("_", ""));
        return Number.isNaN(value) ? unreadable() : () => value;
      }
      case "String":
        return () => source(node).slice(1, -1);
      case "VariableName": {
        const name = source(node);
        if (!bound.includes(name)) names.add(name);
        return (scope) => own(scope, name) ?? fail(`names ${name}, which has no value here.`);
      }
      case "ParenthesizedExpression":
        return part(1);
      case "ArrayExpression":
      case "TupleExpression": {
        const runs = items(node);
        return (...where) => runs.map((run) => run(...where));
      }
      case "UnaryExpression": {
        const [operator, operand] = [source(parts[0]!), part(1)];
        if (operator === "not") return (...where) => Number(!operand(...where));
        return operator === "~" ? unreadable() : (...where) => (operator === "-" ? -1 : 1) * numeric(operand(...where));
      }
      case "ConditionalExpression": {
        const [ifTrue, condition, ifFalse] = [part(0), part(2), part(4)];
        return (...where) => (condition(...where) ? ifTrue : ifFalse)(...where);
      }
      case "CallExpression": {
        const call =
          own(FUNCTIONS, source(parts[0]!).replace(/^(?:math|np|numpy)\./, "")) ??
          fail(`calls ${source(parts[0]!)}. The functions are ${Object.keys(FUNCTIONS).join(", ")}.`);
        const runs = items(parts[1]!);
        return (...where) => call(...runs.flatMap((run) => run(...where)).map(numeric));
      }
      case "MemberExpression": {
        const [, key] = childrenOf(parts[1]!);
        if (parts[1]!.name !== "Subscript" || !key) unreadable();
        // A restriction may be written `lambda p: p["BX"] > 1`.
        if (key!.name === "String")
          return (names.add(source(key!).slice(1, -1)), (scope) => scope[source(key!).slice(1, -1)]!);
        const [list, index] = [part(0), compile(key!, bound, depth + 1)];
        return (...where) =>
          [list(...where)].flat()[numeric(index(...where))] ?? fail("has an index past the end of its list.");
      }
      case "LambdaExpression":
        return part(-1);
      case "ArrayComprehensionExpression": {
        const inner = [...bound, source(parts[3] ?? unreadable())];
        if (bound.length > 0 || ![7, 9].includes(parts.length)) unreadable();
        const [item, list, filter] = [part(1, inner), part(5, inner), parts.length === 9 ? part(7, inner) : () => 1];
        return (scope, roundsUp) =>
          [list(scope, roundsUp)]
            .flat()
            .map((value) => ({ ...scope, [inner.at(-1)!]: value }))
            .filter((each) => filter(each, roundsUp))
            .map((each) => item(each, roundsUp));
      }
      case "BinaryExpression": {
        const [operator, left, right] = [operatorOf(node), part(0), part(-1)];
        if (operator === "and" || operator === "or")
          return (...where) =>
            operator === "and" ? left(...where) && right(...where) : left(...where) || right(...where);
        const compare = own(COMPARISONS, operator);
        if (compare) {
          // In a chain, the left side's own right side is compared again.
          const isChain =
            parts[0]!.name === "BinaryExpression" && own(COMPARISONS, operatorOf(parts[0]!)) !== undefined;
          const middle = isChain ? compile(parts[0]!.lastChild!, bound, depth + 1) : left;
          return (...where) => Number((!isChain || left(...where) === 1) && compare(middle(...where), right(...where)));
        }
        // `(n + BX - 1) / BX` comes from C, and rounds up already.
        const [dividend, divisor] = [parts[0]!, parts.at(-1)!].map((each) => source(each).replace(/[\s()]/g, ""));
        const isCeiling =
          operator === "/" && [`+${divisor}-1`, `-1+${divisor}`].some((ending) => dividend!.endsWith(ending));
        const apply = own(ARITHMETIC, isCeiling ? "//" : operator) ?? unreadable();
        return (scope, roundsUp) => {
          const [a, b] = [left(scope, roundsUp), right(scope, roundsUp)];
          if (operator === "+" && Array.isArray(a) && Array.isArray(b)) return [...a, ...b] as Value[];
          const result = apply(numeric(a), numeric(b));
          return roundsUp && operator === "/" ? Math.ceil(result) : result;
        };
      }
      default:
        return unreadable();
    }
  };

  tree.iterate({ enter: ({ type }) => void (type.isError && unreadable()) });
  const [statement, further] = childrenOf(tree.topNode);
  if (statement?.name !== "ExpressionStatement" || further) unreadable();
  const runs = childrenOf(statement!)
    .filter(({ name }) => name !== ",")
    .map((node) => compile(node, [], 0));
  const unknown = known && [...names].find((name) => !known.includes(name));
  if (unknown) fail(`names ${unknown}, which is neither a parameter nor an argument.${didYouMean(unknown, known)}`);
  return {
    text: written,
    names: [...names],
    evaluate: (scope, roundsUp = false) =>
      runs.length === 1 ? runs[0]!(scope, roundsUp) : runs.map((run) => run(scope, roundsUp)),
  };
}

function childrenOf(node: SyntaxNode): SyntaxNode[] {
  const children = [];
  for (let child = node.firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}
