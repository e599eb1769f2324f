import { stripVTControlCharacters } from "node:util";

/** See https://no-color.org. */
function colorEnabled(): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return false;
  return FORCE_COLOR ? FORCE_COLOR !== "0" : process.stdout.isTTY && TERM !== "dumb";
}

function style(on: number, off: number): (text: string) => string {
  return (text) => (colorEnabled() ? `\x1b[${on}m${text}\x1b[${off}m` : text);
}

export const bold = style(1, 22);
export const dim = style(2, 22);
export const red = style(31, 39);
export const green = style(32, 39);
export const yellow = style(33, 39);

export function visibleLength(text: string): number {
  return [...stripVTControlCharacters(text)].length;
}
