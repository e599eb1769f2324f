import { formatPercent } from "../../report/format.js";
import { type Markup, markup } from "../../report/html/markup.js";
import type { AccessReport, KernelFeatures } from "./features.js";

/** A line is marked if a warp uses less than this of the bytes that it fetches there. */
const WASTEFUL = 0.5;

function described({ op, buffer, space, pattern, interEfficiency, trafficShare }: AccessReport): string {
  const use = `${formatPercent(interEfficiency)} efficient, ${formatPercent(trafficShare)} of traffic`;
  return `${op}s ${buffer}: ${pattern}${space === "local" ? ", in local memory" : `, ${use}`}`;
}

/** The lines around each access, with what it costs, and then what would help. */
export function annotatedSource({ file, listing, accesses, suggestions }: KernelFeatures): Markup {
  const rows = listing.map(({ line, text }, index) => {
    const own = accesses.filter((access) => access.line === line);
    const isWasteful = own.some(({ space, interEfficiency }) => space !== "local" && interEfficiency < WASTEFUL);
    const shade = own.length === 0 ? "" : isWasteful ? "wasteful" : "efficient";
    const gap = index > 0 && listing[index - 1]!.line < line - 1 ? " gap" : "";
    const notes = [...new Set(own.map(described))].map((note) => markup`<div>${note}</div>`);
    return markup`<tr class="${shade}${gap}"><td class="number">${line}</td><td><code>${text}</code></td><td class="notes">${notes}</td></tr>`;
  });
  const advice = suggestions.map(({ line, text }) => markup`<li>${line !== undefined && `Line ${line}: `}${text}</li>`);
  return markup`<h3>${file}</h3><p class="remarks">Efficiency is the part of the bytes that a warp fetches that it uses.</p><div class="scrolls"><table class="source">${rows}</table></div>${advice.length > 0 && markup`<ul>${advice}</ul>`}`;
}
