import { posix } from "node:path";
import type { Diagnostic, Place } from "./clang.js";
import { type Declaration, declarationsOf, type TokenTree } from "./declarations.js";

const lineMarker = /^# (\d+) "(.*)".*$/;

/** The text of a preprocessed file, from which declarations can be blanked without moving the rest. */
export class PreprocessedCode {
  /** What has not been blanked. */
  readonly declarations: Set<Declaration>;
  /** The error of a bracket with no partner, which leaves it unknown where any declaration ends. */
  readonly strayBracket: Diagnostic | undefined;
  readonly #original: string;
  readonly #written: ReadonlyMap<string, string>;
  readonly #edits = new Map<number, { end: number; text: string }>();
  /** For each line, its offset and where it came from. */
  readonly #lines: { offset: number; file: string; line: number; text: string }[] = [];

  /** `written` has the files that it came from. */
  constructor(preprocessed: string, written: ReadonlyMap<string, string>) {
    [this.#original, this.#written] = [preprocessed, written];
    let [offset, file, line] = [0, "", 1];
    for (const text of preprocessed.split("\n")) {
      this.#lines.push({ offset, file, line: line++, text });
      offset += text.length + 1;
      const marker = lineMarker.exec(text);
      if (marker) [line, file] = [Number(marker[1]), unescapePath(marker[2]!)];
    }
    const { declarations, stray } = declarationsOf(preprocessed);
    this.declarations = new Set(declarations);
    this.strayBracket =
      stray &&
      this.asWritten({ ...this.placeOf(stray.start), message: `this '${stray.text}' has no partner`, notes: [] });
  }

  get text(): string {
    let [text, position] = ["", 0];
    for (const [start, edit] of [...this.#edits].sort(([a], [b]) => a - b)) {
      if (start < position) continue;
      text += this.#original.slice(position, start) + edit.text;
      position = edit.end;
    }
    return text + this.#original.slice(position);
  }

  blank(declaration: Declaration): void {
    this.declarations.delete(declaration);
    this.blankRange(declaration);
  }

  /** The remaining declarations at a place. A header that is included twice may have two. */
  at({ file, line, column }: Place): Declaration[] {
    const offsets = this.#lines.flatMap((each) =>
      each.line === line && each.file === file ? [each.offset + column - 1] : [],
    );
    return [...this.declarations].filter(({ start, end }) =>
      offsets.some((offset) => start <= offset && offset <= end),
    );
  }

  placeOf(offset: number): Place {
    const found = this.#lines.findLast((line) => line.offset <= offset)!;
    return { file: found.file, line: found.line, column: offset - found.offset + 1 };
  }

  /** The preprocessor moves tokens within a line. Finds the same occurrence of the token in the line as it was written. */
  asWritten(error: Diagnostic): Diagnostic {
    const { file, line, column } = error;
    const written = this.#written.get(file)?.split("\n")[line - 1] ?? "";
    const expanded = this.#lines.find(
      (each) => each.line === line && each.file === file && !lineMarker.test(each.text),
    );
    const tokens = (text: string): RegExpExecArray[] => [...text.matchAll(/\w+|\S/g)];
    const upTo = tokens(expanded?.text ?? "").filter(({ index }) => index < column);
    const [token, ...earlier] = upTo.filter(([text]) => text === upTo.at(-1)![0]);
    const match = tokens(written).filter(([text]) => text === token?.[0])[earlier.length];
    return match ? { ...error, column: match.index + 1 + (column - 1 - upTo.at(-1)!.index) } : error;
  }

  /** Columns keep their place if the text is as long as the token. */
  replace({ start, end }: TokenTree, text: string): void {
    this.#edits.set(start, { end, text });
  }

  blankRange({ start, end }: { start: number; end: number }): void {
    const text = this.#original.slice(start, end).replace(/^# \d.*|./gm, (match) => (match.length > 1 ? match : " "));
    this.#edits.set(start, { end, text });
  }
}

/** Line markers write bytes outside ASCII in octal. */
function unescapePath(path: string): string {
  const bytes = path.replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
    code.length > 1 ? String.fromCharCode(parseInt(code, 8)) : code,
  );
  return posix.normalize(Buffer.from(bytes, "latin1").toString());
}
