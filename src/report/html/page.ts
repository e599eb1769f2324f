import { stripVTControlCharacters } from "node:util";
import type { TableData } from "../table.js";
import { type Content, Markup, markup } from "./markup.js";

const STYLE = new Markup(`
body { font: 15px/1.45 system-ui, sans-serif; color: #1d2430; background: #fff; max-width: 1120px; margin: 0 auto; padding: 20px 28px; }
h1 { font-size: 24px; margin: 0; } h1 small { font-weight: 400; color: #5b6573; font-size: 17px; }
h2 { font-size: 19px; margin: 28px 0 6px; } h3 { font-size: 15px; margin: 0; }
h1, h2, p, li { overflow-wrap: anywhere; }
p { margin: 4px 0; } .answer { font-size: 18px; font-weight: 600; margin-top: 8px; }
.figures { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 440px), 1fr)); gap: 20px 36px; margin: 20px 0; }
figure { margin: 0; display: grid; grid-template-rows: 1fr auto auto; } figure svg { width: 100%; height: auto; display: block; font-size: 12px; }
figcaption p, .remarks { color: #5b6573; font-size: 13px; }
.key { margin-right: 14px; white-space: nowrap; font-size: 13px; }
.key i { display: inline-block; width: 10px; height: 10px; border-radius: 5px; margin-right: 5px; }
.scrolls { overflow-x: auto; }
table { border-collapse: collapse; margin: 10px 0; font-variant-numeric: tabular-nums; font-size: 14px; }
th, td { text-align: left; padding: 2px 22px 2px 0; vertical-align: top; } th { border-bottom: 1px solid #c9cfd8; }
.source { width: 100%; font-size: 13px; } .source td { padding: 1px 10px; }
.source .number { color: #7b8594; text-align: right; width: 1%; } .source code { white-space: pre-wrap; tab-size: 4; }
.source .notes { white-space: nowrap; } .source .gap td { border-top: 1px dashed #c9cfd8; } .efficient { background: #e9f5ec; } .wasteful { background: #fdeede; }
`);

export interface Remarks {
  readonly assumptions?: readonly string[];
  readonly warnings?: readonly string[];
}

/** A whole document. It holds no script, and its policy lets it load nothing. */
export function page(
  title: string,
  subtitle: string,
  body: Content,
  { assumptions = [], warnings = [] }: Remarks,
): string {
  const remarks = (heading: string, lines: readonly string[]): Content =>
    lines.length > 0 &&
    markup`<h2>${heading}</h2><ul class="remarks">${lines.map((line) => markup`<li>${line}</li>`)}</ul>`;
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} - cotune</title><style>${STYLE}</style></head>
<body><h1>${title} <small>${subtitle}</small></h1>
${body}
${remarks("Warnings", warnings)}${remarks("Assumptions", assumptions)}
</body></html>
`.html;
}

export function answer(headline: string, ...details: string[]): Markup {
  return markup`<p class="answer">${headline}</p>${details.map((detail) => markup`<p>${detail}</p>`)}`;
}

/** Takes the rows of a terminal table, without their styles. */
export function htmlTable(...[header, rows]: TableData): Markup {
  const body = rows.map(
    (row) => markup`<tr>${row.map((cell) => markup`<td>${stripVTControlCharacters(String(cell))}</td>`)}</tr>`,
  );
  return markup`<div class="scrolls"><table><tr>${header.map((name) => markup`<th>${name}</th>`)}</tr>${body}</table></div>`;
}

export function figures(...each: Content[]): Markup {
  return markup`<div class="figures">${each}</div>`;
}
