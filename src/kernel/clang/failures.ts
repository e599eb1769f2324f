import type { Diagnostic } from "./clang.js";
import { type Declaration, has, isKernel, nameOf, qualifiedName } from "./declarations.js";
import type { PreprocessedCode } from "./preprocessed-code.js";
import type { Dropped } from "./sandbox.js";

/** Blanking one declaration can break those that use it. Real files settle in two or three rounds. */
export const mostRounds = 12;

/** The declarations that have been blanked because they do not compile, with their errors. */
export class Failures {
  readonly #code: PreprocessedCode;
  readonly #errors = new Map<Declaration, Diagnostic[]>();

  constructor(code: PreprocessedCode) {
    this.#code = code;
  }

  /** Blanks the declarations in which the errors lie, and says whether there were any. */
  drop(errors: readonly Diagnostic[]): boolean {
    const code = this.#code;
    const broken = new Set<Declaration>();
    for (const error of errors) {
      const place = [error, ...error.notes].find((each) => code.at(each).length > 0);
      for (const declaration of place ? code.at(place) : []) {
        broken.add(declaration);
        this.#errors.set(declaration, [...(this.#errors.get(declaration) ?? []), error]);
      }
    }
    for (const declaration of broken) {
      code.blank(declaration);
      // Its callers must go too, or they might quietly bind to another overload.
      for (const user of declaration.hasBody ? code.declarations : []) {
        if (!uses(user, declaration)) continue;
        broken.add(user);
        if (!this.#errors.has(user)) this.#errors.set(user, []);
      }
    }
    return broken.size > 0;
  }

  has(declaration: Declaration): boolean {
    return this.#errors.has(declaration);
  }

  /** The errors in a declaration and in the broken ones that it uses, earliest first. */
  causes(declaration: Declaration): Diagnostic[] {
    const needed = new Set([declaration]);
    for (const user of needed) {
      for (const other of this.#errors.keys()) if (uses(user, other)) needed.add(other);
    }
    const errors = [...needed].sort((a, b) => a.start - b.start).flatMap((each) => this.#errors.get(each) ?? []);
    return errors.map((error) => this.#code.asWritten(error));
  }

  functions(): Dropped[] {
    return [...this.#errors.keys()]
      .filter(({ hasBody }) => hasBody)
      .sort((a, b) => a.start - b.start)
      .map((each) => ({ name: qualifiedName(each), isKernel: isKernel(each), errors: this.causes(each) }));
  }
}

/** Judged by name alone. Device code cannot call a CUDA kernel, so there the name is another thing's. */
function uses(user: Declaration, other: Declaration): boolean {
  if (has(other, "__global__")) return false;
  return (other.hasBody ? user.calls : user.mentions).has(nameOf(other) ?? "");
}
