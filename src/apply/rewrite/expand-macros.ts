import { preprocess } from "../../kernel/preprocess.js";
import {
  conditionalsOf,
  definedName,
  type Directive,
  driverMacroTest,
  keywordOf,
  lieWithin,
  namesIn,
} from "../../kernel/text/conditionals.js";
import { applyEdits, isName, replacing, textOf, tokenize } from "../../kernel/text/tokens.js";

/** OpenCL C's own constants, which its header defines and a source may test for. */
const LANGUAGE_MACRO =
  /^(M_|FLT_|DBL_|HALF_|HUGE_VAL|MAXFLOAT$|INFINITY$|NAN$|NULL$|U?(INT|LONG|SHRT|CHAR)_(MAX|MIN)$)/;

/**
 * Standalone OpenCL source with its own macros expanded, but for what the driver decides: its macros, the conditions
 * on them and the macros that those define all stay as written.
 */
export async function expandMacros(path: string, text: string): Promise<string> {
  const { code, directives } = tokenize(text);
  const kept = [...driverLines(directives)];
  const hidden = applyEdits(
    text,
    kept.map((line, at) => replacing(line, `cotune_line_${at}`)),
  );
  const names = new Set([code, ...directives].flat().flatMap((token) => (isName(token) ? token.text : [])));
  const undefines = [...names].filter(driverMacroTest(directives)).map((name) => `#undef ${name}\n`);
  const expanded = await preprocess({ path, text: undefines.join("") + hidden, defines: [], includeFolders: [] });
  const restored = expanded.replace(/\s*\bcotune_line_(\d+)\n?/g, (_, at) => `\n${textOf(text, kept[Number(at)]!)}\n`);
  return tripwires(directives.filter((line) => !kept.includes(line))) + restored;
}

function driverLines(directives: readonly Directive[]): Set<Directive> {
  const conditionals = conditionalsOf(directives);
  const [lines, names] = [new Set<Directive>(), new Set<string>()];
  const isDriverMacro = driverMacroTest(directives);
  const isKept = (name: string): boolean => names.has(name) || isDriverMacro(name) || LANGUAGE_MACRO.test(name);
  // A condition may reach a driver's macro through one of the user's.
  const leadsToKept = (name: string, seen = new Set<string>()): boolean =>
    isKept(name) ||
    (!seen.has(name) &&
      directives.some(
        (line) => definedName(line)[0] === name && namesIn(line).some((each) => leadsToKept(each, seen.add(name))),
      ));
  for (let before = -1; before < lines.size + names.size;) {
    before = lines.size + names.size;
    for (const conditional of conditionals) {
      if (!conditional.lines.flatMap(namesIn).some((name) => leadsToKept(name))) continue;
      for (const line of conditional.lines) lines.add(line);
      for (const line of directives) {
        if (lieWithin(conditional, line) && !/^(if|el|endif)/.test(keywordOf(line))) lines.add(line);
      }
    }
    for (const line of directives) if (definedName(line).some((name) => names.has(name))) lines.add(line);
    for (const line of lines) if (keywordOf(line) !== "error") for (const name of namesIn(line)) names.add(name);
  }
  return lines;
}

/** A driver may define a name that does not look like a driver's. Its build then stops, and gives no other result. */
function tripwires(evaluated: readonly Directive[]): string {
  const defined = new Set(evaluated.flatMap(definedName));
  const tested = evaluated.filter((line) => /^(el)?if/.test(keywordOf(line))).flatMap(namesIn);
  return [...new Set(tested)]
    .filter((name) => !defined.has(name))
    .map((name) => `#ifdef ${name}\n#error Rewritten without ${name}. Give cotune rewrite -D ${name}.\n#endif\n`)
    .join("");
}
