import { closest, distance } from "fastest-levenshtein";

const MOST_LISTED = 24;
const LONGEST_QUOTE = 60;

/** "a, b and c". */
export function listed(items: readonly (string | number)[], conjunction: "and" | "or" = "and"): string {
  const shown =
    items.length > MOST_LISTED ? [...items.slice(0, MOST_LISTED), `${items.length - MOST_LISTED} more`] : items;
  return shown.length < 2 ? shown.join("") : `${shown.slice(0, -1).join(", ")} ${conjunction} ${shown.at(-1)}`;
}

/** "1 thread", "2 threads". */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** "a chip file" or "an application file". */
export function withArticle(noun: string): string {
  return `${/^[aeio]/i.test(noun) ? "an" : "a"} ${noun}`;
}

/** A user's value for a message: in quotes, on one line, and cut short. */
export function quoted(value: unknown): string {
  const text = String(value);
  return JSON.stringify(text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}...` : text);
}

/** " Did you mean x?" when a candidate is close to the word, and otherwise nothing. */
export function didYouMean(word: string, candidates: readonly string[]): string {
  if (candidates.length === 0) return "";
  const lowered = candidates.map((candidate) => candidate.toLowerCase());
  const nearest = closest(word.toLowerCase(), lowered);
  const isClose = distance(word.toLowerCase(), nearest) <= Math.min(3, word.length / 2);
  return isClose ? ` Did you mean ${candidates[lowered.indexOf(nearest)]}?` : "";
}

/** The candidate that differs from the word at most in letter case and word separators. */
export function sameName(word: string, candidates: readonly string[]): string | undefined {
  if (candidates.includes(word)) return word;
  const bare = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, "");
  return candidates.find((candidate) => bare(candidate) === bare(word));
}
