export type ErrorCode =
  | "INVALID_INPUT"
  | "INVALID_FIELD"
  | "FILE"
  | "CANNOT_COMPILE"
  | "CHOOSE_KERNEL"
  | "MISSING_ARGUMENTS"
  | "UNKNOWN_NAME"
  | "UNSAFE"
  | "DEVICE"
  | "LIMIT";

export interface ErrorDetails extends ErrorOptions {
  readonly code?: ErrorCode;
  readonly missing?: readonly string[];
  readonly choices?: readonly string[];
}

export interface Place {
  readonly file: string;
  readonly line: number;
  readonly column?: number;
}

/** The input is at fault, not cotune. The message gives the place, what is wrong, and what to try. */
export class InputError extends Error {
  override readonly name: string = "InputError";
  readonly code: ErrorCode;
  /** The line at which the message starts by pointing, if it does. */
  readonly place?: Place;
  /** The arguments or fields that must be given. */
  readonly missing?: readonly string[];
  /** The names or values that are possible instead. */
  readonly choices?: readonly string[];

  constructor(message: string, { code = "INVALID_INPUT", missing, choices, ...options }: ErrorDetails = {}) {
    super(message, options);
    [this.code, this.missing, this.choices] = [code, missing, choices];
    const [, file, line, column] = /^(.+?):(\d+)(?::(\d+))?: /.exec(message) ?? [];
    if (file) this.place = { file, line: Number(line), ...(column && { column: Number(column) }) };
  }
}

/** The input is well formed but beyond one of the stated limits. */
export class LimitError extends InputError {
  override readonly name: string = "LimitError";
  override readonly code = "LIMIT";
}

/** Gives the reason in place of an error that the input caused. */
export function failureOf(error: unknown): { readonly failure: string } {
  if (error instanceof InputError) return { failure: error.message };
  throw error;
}
