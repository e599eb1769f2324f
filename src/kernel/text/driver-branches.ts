import { LimitError } from "../../support/errors.js";
import { listed } from "../../support/wording.js";
import {
  type Conditional,
  conditionalsOf,
  definedName,
  type Directive,
  driverMacroTest,
  keywordOf,
  lieWithin,
  namesIn,
} from "./conditionals.js";
import { mentionsOf, namesUsedBy, outlineFunctions, reachedFrom } from "./outline.js";
import { applyEdits, isName, replacing, tokenize } from "./tokens.js";

/** One way in which a driver may settle the conditions that only it can. */
export interface DriverChoice {
  /** Such as "__NV_CL_C_VERSION is defined". */
  readonly description: string;
  /** The source, or a rewriting of it, as that driver would read it. */
  apply(text: string): string;
}

/** What an `#error` says under a choice, which no driver that builds the source can then be making. */
export const RULED_OUT = "cotune_ruled_out";

const MOST_QUESTIONS = 4;
/** These are defined, or not, by the language alone. */
const SETTLED = /^__(cplusplus|CUDACC__|CUDA_ARCH__|OPENCL_(C_)?VERSION__|has_\w+)$/;

/** Every choice that can change the kernel's code. A source with no such condition has none. */
export function driverChoices(text: string, kernelName: string): DriverChoice[] {
  const { macros, tests } = openQuestions(text, kernelName);
  const questions = [...macros, ...tests];
  if (questions.length > MOST_QUESTIONS) {
    throw new LimitError(
      `the driver decides ${listed(questions)}, and at most ${MOST_QUESTIONS} such conditions are checked. Remove the branches that you do not need`,
    );
  }
  return Array.from({ length: questions.length && 2 ** questions.length }, (_, bits) => {
    const holds = (question: string): boolean => (bits & (1 << questions.indexOf(question))) !== 0;
    const settings = macros.map((name) =>
      holds(name) ? `#ifndef ${name}\n#define ${name} 1\n#endif` : `#undef ${name}`,
    );
    const edit = (line: Directive): string | undefined => {
      if (keywordOf(line) === "error") return `#error ${RULED_OUT}`;
      return tests.includes(testOf(line)) ? `#${keywordOf(line)} ${Number(holds(testOf(line)))}` : undefined;
    };
    return {
      description: listed([
        ...macros.map((name) => `${name} is ${holds(name) ? "" : "not "}defined`),
        ...tests.map((test) => `${test} is ${holds(test)}`),
      ]),
      apply: (source) => {
        const edits = tokenize(source).directives.flatMap((line) => (edit(line) ? replacing(line, edit(line)!) : []));
        return [...settings, applyEdits(source, edits)].join("\n");
      },
    };
  });
}

/** The condition of an `#if` or an `#elif`. */
function testOf(line: Directive): string {
  const words = /^(el)?if$/.test(keywordOf(line)) ? line.slice(2) : [];
  return words.map(({ text, start }, at) => (at > 0 && words[at - 1]!.end < start ? " " : "") + text).join("");
}

/** The driver's macros that are tested for being defined, and the tests that read the value of one. */
function openQuestions(text: string, kernelName: string): { macros: string[]; tests: string[] } {
  const source = tokenize(text);
  const { code, directives } = source;
  const { names, unreached } = reachedFrom(source, outlineFunctions(code), kernelName);
  const conditionals = conditionalsOf(directives);
  const macroBodies = mentionsOf(source, []);
  const expansion = (name: string): string[] => [...namesUsedBy(macroBodies, name)];

  const live = code.filter((token) => !unreached.has(token));
  const wanted = new Set(names);
  const deciding = new Set<Conditional>();
  for (let before = -1; before < deciding.size;) {
    before = deciding.size;
    for (const conditional of conditionals.filter((each) => !deciding.has(each))) {
      const inside = directives.filter((line) => lieWithin(conditional, line));
      const matters =
        live.some((token) => lieWithin(conditional, [token])) ||
        inside.flatMap(definedName).some((name) => wanted.has(name));
      if (!matters) continue;
      deciding.add(conditional);
      for (const name of conditional.lines.flatMap(namesIn).flatMap(expansion)) wanted.add(name);
    }
  }

  const isDriverMacro = driverMacroTest(directives);
  const isOpen = (name: string): boolean => isDriverMacro(name) && !name.startsWith("__has_");
  const [macros, tests] = [new Set<string>(), new Set<string>()];
  for (const line of [...deciding].flatMap(({ lines }) => lines)) {
    line.forEach((token, at) => {
      if (at < 2 || !isName(token)) return;
      const asksIfDefined =
        keywordOf(line).endsWith("def") || line[at - (line[at - 1]!.text === "(" ? 2 : 1)]!.text === "defined";
      if (!asksIfDefined && testOf(line) && expansion(token.text).some(isOpen)) tests.add(testOf(line));
      if (asksIfDefined && isOpen(token.text) && !SETTLED.test(token.text)) macros.add(token.text);
    });
  }
  return { macros: [...macros], tests: [...tests] };
}
