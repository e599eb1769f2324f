/** The input is at fault, not cotune. The message gives the place, what is wrong, and what to try. */
export class InputError extends Error {
  override readonly name: string = "InputError";
}

/** The input is well formed but beyond one of the stated limits. */
export class LimitError extends InputError {
  override readonly name: string = "LimitError";
}
