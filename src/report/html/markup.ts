/** HTML that is safe to insert. Any other value is text, and is escaped. */
export class Markup {
  constructor(readonly html: string) {}
}

export type Content = Markup | string | number | undefined | false | readonly Content[];

function rendered(content: Content): string {
  if (content instanceof Markup) return content.html;
  if (typeof content === "object") return content.map(rendered).join("");
  if (content === undefined || content === false) return "";
  return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function markup(parts: TemplateStringsArray, ...contents: Content[]): Markup {
  return new Markup(parts.map((part, index) => part + rendered(contents[index])).join(""));
}
