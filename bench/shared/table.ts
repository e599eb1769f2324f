type Cell = string | number;

export function printRow(...cells: readonly Cell[]): void {
  console.log(`| ${cells.join(" | ")} |`);
}

/** Starts a Markdown table. */
export function printHeader(...titles: readonly Cell[]): void {
  console.log();
  printRow(...titles);
  printRow(...titles.map(() => "---"));
}

export const percent = (fraction: number, digits = 1): string => `${(100 * fraction).toFixed(digits)}%`;
