import { keywordOf } from "../../kernel/text/conditionals.js";
import type { DriverChoice } from "../../kernel/text/driver-branches.js";
import { textOf, tokenize } from "../../kernel/text/tokens.js";

const IN_DEVICE_CODE = "(defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__))";

/** Lines that stop a build which makes this choice among the conditions of `text`. They go after it. */
export function tripwire(text: string, choice: DriverChoice): string {
  const chosen = choice.apply(text);
  const [own, all] = [tokenize(text).directives, tokenize(chosen).directives];
  // A choice sets macros ahead of the text, and puts 0 or 1 in the place of tests within it.
  const settings = all.slice(0, all.length - own.length);
  const macros = settings.flatMap((line) =>
    /^(define|undef)$/.test(keywordOf(line))
      ? `${keywordOf(line) === "undef" ? "!" : ""}defined(${line[2]!.text})`
      : [],
  );
  const tests = own.flatMap((line, at) => {
    const [test, answer] = [textOf(text, line.slice(2)), textOf(chosen, all[settings.length + at]!.slice(2))];
    return /^(el)?if$/.test(keywordOf(line)) && test !== answer ? `${answer === "0" ? "!" : ""}(${test})` : [];
  });
  return [
    `#if ${[...new Set([IN_DEVICE_CODE, ...macros, ...tests])].join(" && ")}`,
    "#error cotune could not check this branch. Run cotune rewrite with the toolkit that takes it.",
    "#endif\n",
  ].join("\n");
}
