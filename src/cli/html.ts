import type { Command } from "commander";
import { writeAtomically } from "../support/files.js";

export interface HtmlFlag {
  readonly html?: string;
}

export function addHtmlOption(command: Command, note = ""): Command {
  return command.option("--html <file>", `also write a report with figures, as one file${note}`);
}

/** `render` imports its page when it is called, since the plotting library takes longer to load than a prediction does. */
export async function writePage({ html }: HtmlFlag, render: () => Promise<string>): Promise<void> {
  if (html) await writeAtomically(html, await render());
}
