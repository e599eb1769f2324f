import { isName, type Token, type TokenizedSource } from "./tokens.js";

export type Directive = readonly Token[];

/** From an `#if` to its `#endif`. */
export interface Conditional {
  /** The `#if`, each `#elif`, any `#else`, and the `#endif`. */
  readonly lines: readonly Directive[];
  readonly start: number;
  readonly end: number;
}

/** The names that C reserves for a compiler, and the prefixes of extensions, vendors and toolkits. */
const DRIVER_MACRO = /^(__|cl_|CLK?_|FP_FAST_|POCL|LLVM_|CLANG_|ATI_|AMD_|NV_|CUDA(RT)?_VERSION$|HIP_VERSION)/;

/** Tells the macros that a driver may define from the source's own, among which are guards such as `__UTIL_H__`. */
export function driverMacroTest(directives: readonly Directive[]): (name: string) => boolean {
  const guards = directives.flatMap((line, at) => {
    const [name, before] = [line[2]?.text ?? "", directives[at - 1]];
    const followsTest = keywordOf(line) === "define" && keywordOf(before) === "ifndef" && before![2]?.text === name;
    return followsTest && (line.length === 3 || /_(H|CL|CUH|HPP)_*$/i.test(name)) ? name : [];
  });
  return (name) => DRIVER_MACRO.test(name) && !guards.includes(name);
}

export function keywordOf(line: Directive | undefined): string {
  return line?.[1]?.text ?? "";
}

/** The macro that a line defines or undefines, if it does. */
export function definedName(line: Directive): string[] {
  return /^(define|undef)$/.test(keywordOf(line)) && isName(line[2]) ? [line[2].text] : [];
}

/** The names that follow a line's keyword. */
export function namesIn(line: Directive): string[] {
  return line.slice(2).flatMap((token) => (isName(token) && token.text !== "defined" ? token.text : []));
}

export function conditionalsOf(directives: readonly Directive[]): Conditional[] {
  const open: Directive[][] = [];
  return directives.flatMap((line) => {
    const keyword = keywordOf(line);
    if (keyword.startsWith("if")) open.push([]);
    if (/^(if|el|endif)/.test(keyword)) open.at(-1)?.push(line);
    const lines = keyword === "endif" ? open.pop() : undefined;
    return lines ? [{ lines, start: lines[0]![0]!.start, end: line.at(-1)!.end }] : [];
  });
}

export function lieWithin({ start, end }: { start: number; end: number }, tokens: readonly Token[]): boolean {
  return tokens[0]!.start >= start && tokens[0]!.start < end;
}

/** The `#ifndef` around the whole of a header. */
export function includeGuard({ code, directives }: TokenizedSource): Directive | undefined {
  const [first, second] = directives;
  const whole = conditionalsOf(directives).at(-1);
  const isGuard =
    keywordOf(first) === "ifndef" &&
    keywordOf(second) === "define" &&
    second![2]?.text === first![2]?.text &&
    whole?.lines[0] === first &&
    whole!.lines.length === 2 &&
    whole!.lines[1] === directives.at(-1) &&
    code.every((token) => lieWithin(whole!, [token]));
  return isGuard ? first : undefined;
}
