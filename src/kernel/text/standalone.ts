import { LimitError } from "../../support/errors.js";
import { readText } from "../../support/files.js";
import { gatherSources, mostSourceBytes } from "../clang/sources.js";
import type { KernelSource, SourceFile } from "../source.js";
import { definedName, includeGuard, keywordOf } from "./conditionals.js";
import { applyEdits, type Edit, partnerOf, replacing, textOf, type Token, tokenize } from "./tokens.js";

/** The source as written and then its linked files, with its `-D` flags turned into lines. Headers stay on disk. */
export function ownText(source: KernelSource): string {
  return joined(source, ({ text }) => text);
}

/** The same with the user's headers copied in, so that it needs no other file. No condition is evaluated. */
export function standaloneText(source: KernelSource): string {
  const headers = new HeaderCopier();
  return joined(source, (unit) => headers.copiedInto(unit));
}

function joined(source: KernelSource, textOfUnit: (unit: KernelSource) => string): string {
  const linked = (source.linked ?? []).map((path) => ({ path, text: readText(path, "source") }));
  const units = [source, ...linked].map(({ path, text }) => ({ ...source, path, text, linked: [] }));
  const defines = source.defines.map((define) => {
    const [, name, value = "1"] = /^([^=]*)(?:=(.*))?$/s.exec(define)!;
    return `#ifndef ${name!.split("(")[0]}\n#define ${name} ${value}\n#endif\n`;
  });
  // Each file is compiled apart, so its own macros must not reach the next.
  const texts = units.map((unit, at) => {
    const own = at < linked.length ? tokenize(withNewlines(unit.text)).directives.flatMap(definedName) : [];
    const undefines = [...new Set(own)].map((name) => `\n#undef ${name}`);
    return defines.join("") + withNewlines(textOfUnit(unit)) + undefines.join("");
  });
  return texts.join("\n\n");
}

function withNewlines(text: string): string {
  return text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
}

class HeaderCopier {
  /** For each header with a guard, the nests of conditions under which it has been copied. */
  readonly #copies = new Map<string, string[]>();
  readonly #open: string[] = [];
  #files: readonly SourceFile[] = [];
  #defines: readonly string[] = [];
  #branches = 0;
  #bytes = 0;

  copiedInto(source: KernelSource): string {
    [this.#files, this.#defines] = [gatherSources(source).files, source.defines];
    return this.#copy(this.#files[0]!, "");
  }

  #copy(file: SourceFile, outerNest: string): string {
    if (this.#copies.get(file.path)?.some((nest) => outerNest.startsWith(nest))) return "";
    const text = withNewlines(file.text);
    if ((this.#bytes += text.length) > mostSourceBytes) {
      throw new LimitError(`with its headers copied in, it is larger than ${mostSourceBytes / 2 ** 20} MiB`);
    }
    const source = tokenize(text);
    const guard = includeGuard(source);
    const once = source.directives.find((line) => keywordOf(line) === "pragma" && line[2]?.text === "once");
    if (guard || once) this.#copies.set(file.path, [...(this.#copies.get(file.path) ?? []), outerNest]);

    this.#open.push(file.path);
    const nest = [outerNest];
    const edits = source.directives.flatMap((line): Edit[] => {
      const keyword = keywordOf(line);
      if (/^(el|endif)/.test(keyword) && nest.length > 1) nest.pop();
      if (/^(if|el)/.test(keyword)) nest.push(line === guard ? "" : `${this.#branches++},`);
      if (line === once) return [replacing(line, "")];
      return keyword === "include" ? this.#included(file, text, line, nest.join("")) : foundHeaders(file, text, line);
    });
    this.#open.pop();
    const copy = applyEdits(text, edits);
    if (!once) return copy;
    const macro = `COTUNE_ONCE_${[...this.#copies.keys()].indexOf(file.path)}`;
    return `#ifndef ${macro}\n#define ${macro}\n${copy}\n#endif`;
  }

  #included({ headers }: SourceFile, text: string, line: readonly Token[], nest: string): Edit[] {
    const written = textOf(text, line.slice(2));
    const spelling = /^["<]/.test(written) ? written : this.#soleValue(written);
    const header = this.#files.find(({ path }) => path === headers.get(spelling));
    if (!header) return [];
    // A header that seems to include itself in angle brackets means the toolkit's of the same name.
    if (this.#open.includes(header.path)) return written.startsWith("<") ? [] : [replacing(line, "")];
    return [replacing(line, `${this.#copy(header, nest).trimEnd()}\n`)];
  }

  /** What a macro that names a header stands for, if that is the same whatever the conditions. */
  #soleValue(macro: string): string {
    const given = this.#defines.findLast((define) => define.startsWith(`${macro}=`))?.slice(macro.length + 1);
    const values = this.#files.flatMap(({ text }) =>
      tokenize(text).directives.flatMap((line) => (definedName(line)[0] === macro ? textOf(text, line.slice(3)) : [])),
    );
    return given ?? (new Set(values).size === 1 ? values[0]! : "");
  }
}

/** `__has_include` of a header that is found here must stay true where the copy goes. */
function foundHeaders({ headers }: SourceFile, text: string, line: readonly Token[]): Edit[] {
  return line.flatMap((token, at) => {
    if (token.text !== "__has_include" || line[at + 1]?.text !== "(") return [];
    const test = line.slice(at, partnerOf(line, at + 1) + 1);
    return headers.has(textOf(text, test.slice(2, -1))) ? [replacing(test, "1")] : [];
  });
}
