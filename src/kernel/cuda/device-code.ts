import { posix } from "node:path";
import type { Place } from "../clang/clang.js";
import { declarationsOf, has, nameOf, type Declaration, type Token } from "./declarations.js";

const lineMarker = /^# (\d+) "(.*)".*$/;

/** The text of a preprocessed CUDA file, from which declarations can be blanked without moving the rest. */
export class DeviceCode {
  /** What has not been blanked. */
  readonly declarations: Set<Declaration>;
  /** Template kernels with the arguments that the host code launches them with, such as `k<float, 32>`. */
  readonly launches: readonly string[];
  readonly #original: string;
  readonly #edits = new Map<number, { end: number; text: string }>();
  /** For each line, its offset and where it came from. */
  readonly #lines: { offset: number; file: string; line: number; text: string }[] = [];

  /** Blanks the host's functions at once. */
  constructor(preprocessed: string) {
    this.#original = preprocessed;
    let [offset, file, line] = [0, "", 1];
    for (const text of preprocessed.split("\n")) {
      this.#lines.push({ offset, file, line: line++, text });
      offset += text.length + 1;
      const marker = lineMarker.exec(text);
      if (marker) [line, file] = [Number(marker[1]), unescapePath(marker[2]!)];
    }
    const launches = preprocessed.matchAll(/(\w+\s*<[^;{}()]*?>)\s*<<\s*<|__hipLaunch\s*\(+\s*([\w:]+\s*<[^;{}()]*>)/g);
    this.launches = [...new Set([...launches].map(([, cuda, hip]) => (cuda ?? hip!).replace(/\s+/g, " ")))];
    this.declarations = new Set(declarationsOf(preprocessed));
    for (const declaration of this.declarations) this.#adapt(declaration);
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
    this.#blankRange(declaration);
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

  /** The preprocessor moves tokens within a line. Finds the same occurrence of the token in the line as it was written. */
  sourceColumn({ file, line, column }: Place, written: string): number {
    const expanded = this.#lines.find(
      (each) => each.line === line && each.file === file && !lineMarker.test(each.text),
    );
    const tokens = (text: string): RegExpExecArray[] => [...text.matchAll(/\w+|\S/g)];
    const upTo = tokens(expanded?.text ?? "").filter(({ index }) => index < column);
    const [token, ...earlier] = upTo.filter(([text]) => text === upTo.at(-1)![0]);
    const match = tokens(written).filter(([text]) => text === token?.[0])[earlier.length];
    return match ? match.index + 1 + (column - 1 - upTo.at(-1)!.index) : column;
  }

  #adapt(declaration: Declaration): void {
    // Early versions of nvcc let device code call any inline operator.
    const inline = declaration.outline.find(({ text }) => text === "inline");
    if (inline && has(declaration, "operator") && isHostFunction(declaration)) return this.#replace(inline, "__both");
    if (isHostFunction(declaration)) return this.blank(declaration);
    for (const member of declaration.members)
      if (isHostFunction(member) && !has(member, "virtual")) this.#blankRange(member);
    const isTexture = declaration.outline.slice(0, 2).some(({ text }) => text === "texture");
    // With its host code gone, a static kernel would be dropped, and a static variable would seem to hold zeros.
    if (
      isTexture ||
      has(declaration, "__global__") ||
      (has(declaration, "__device__", "__constant__") && !has(declaration, "("))
    ) {
      for (const token of declaration.outline) if (token.text === "static") this.#blankRange(token);
    }
    const keyword = declaration.outline.find(({ text }) => text === "texture");
    if (isTexture && nameOf(declaration) !== "texture") this.#replace(keyword!, "__bound");
  }

  /** With a macro of the prelude that is as long, so that columns keep their place. */
  #replace({ start, end }: Token, macro: string): void {
    this.#edits.set(start, { end, text: macro });
  }

  #blankRange({ start, end }: { start: number; end: number }): void {
    const text = this.#original.slice(start, end).replace(/^# \d.*|./gm, (match) => (match.length > 1 ? match : " "));
    this.#edits.set(start, { end, text });
  }
}

export function isDeviceCode({ mentions }: Declaration): boolean {
  return ["__global__", "__device__", "__constant__", "__shared__"].some((word) => mentions.has(word));
}

function isHostFunction(declaration: Declaration): boolean {
  return declaration.hasBody && !has(declaration, "__global__", "__device__", "constexpr");
}

/** Line markers write bytes outside ASCII in octal. */
function unescapePath(path: string): string {
  const bytes = path.replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
    code.length > 1 ? String.fromCharCode(parseInt(code, 8)) : code,
  );
  return posix.normalize(Buffer.from(bytes, "latin1").toString());
}
