import type { Loop, ValueId } from "../../../kernel/program.js";
import { holds } from "../../../kernel/uniformity.js";
import { listed } from "../../../support/wording.js";
import { type Access, accessOf } from "./accesses.js";
import type { Forms } from "./forms.js";
import { add, type Polynomial, shift, substitute, symbol } from "./polynomial.js";
import { Prover } from "./prover.js";

/** What keeps a loop from being proved independent. */
export interface Blocker {
  readonly kind: "recurrence" | "dependence" | "aliasing" | "indirect index" | "non-linear index" | "call" | "exit";
  readonly line: number;
  /** The variables or the function concerned. */
  readonly names: readonly string[];
  readonly reason: string;
}

const GAP = "gap";

/** Why `later` may touch the bytes that `earlier` did, in a later iteration or in the same one. */
export function conflict(
  forms: Forms,
  loop: Loop,
  [earlier, later]: readonly [Access, Access],
  when: "carried" | "same iteration",
): Blocker | undefined {
  if (!earlier.writes && !later.writes) return undefined;
  if (when === "carried" && [earlier, later].some((access) => isPerIteration(forms, loop, access))) return undefined;
  const relation = forms.relation(loop, earlier, later);
  if (relation === "apart") return undefined;
  if (relation === "same" && neverMeet(forms, loop, [earlier, later], when === "carried")) return undefined;
  return relation === "same" ? indexBlocker(forms, loop, earlier, later) : aliasBlocker(forms, earlier, later);
}

/** An array or struct that is declared inside the loop. */
function isPerIteration({ code }: Forms, loop: Loop, { root }: Access): boolean {
  const value = code.values[root]!;
  return value.op === "region" && holds(loop, code.declaredIn.get(value.region) ?? 0);
}

function neverMeet(forms: Forms, loop: Loop, [earlier, later]: readonly [Access, Access], carried: boolean): boolean {
  const count = forms.count(loop);
  // The later access has its own copy of all that changes in the loop.
  const asLater = (form: Polynomial): Polynomial =>
    substitute(form, (name) => {
      if (name === count) return carried ? shift(add(symbol(count), symbol(GAP)), 1) : symbol(count);
      return symbol(holds(loop, forms.meaning(name).home) ? `${name}'` : name);
    });
  const factsOf = ({ id }: Access): Polynomial[] => forms.factsAt(forms.code.values[id]!.block);
  const isCount = (name: string): boolean => name === GAP || forms.meaning(name.replace("'", "")).value === undefined;
  const distance = add(asLater(forms.of(later.address)), forms.of(earlier.address), -1);
  const prover = new Prover([...factsOf(later).map(asLater), ...factsOf(earlier)], isCount);
  return prover.avoids(distance, 1 - later.bytes, earlier.bytes - 1);
}

function aliasBlocker({ code }: Forms, a: Access, b: Access): Blocker {
  const [writer, other] = a.writes ? [a, b] : [b, a];
  return overlap(code.values[writer.id]!.line, [writer.firstName, other.firstName]);
}

function overlap(line: number, pointers: readonly string[]): Blocker {
  const names = [...new Set(pointers)];
  const reason =
    names.length === 1
      ? `the pointers in ${names[0]} may lead to the same memory`
      : `${names[0]} may overlap ${listed(names.slice(1), "or")}; if it never does, declare it restrict`;
  return { kind: "aliasing", line, names, reason };
}

/** One blocker for each kind and set of names, and one for all that a written pointer may overlap. */
export function condensed(blockers: readonly Blocker[]): Blocker[] {
  const byKey = new Map<string, Blocker>();
  for (const blocker of blockers) {
    const { kind, names } = blocker;
    const isOverlap = kind === "aliasing" && names.length > 1;
    const key = isOverlap ? names[0]! : [kind, ...names].join(" ");
    const known = byKey.get(key);
    if (!known || isOverlap) byKey.set(key, known ? overlap(known.line, [...known.names, ...names]) : blocker);
  }
  return [...byKey.values()].sort((a, b) => a.line - b.line);
}

function indexBlocker(forms: Forms, loop: Loop, earlier: Access, later: Access): Blocker {
  const { code } = forms;
  const { name } = earlier;
  const lineOf = ({ id }: Access): number => code.values[id]!.line;
  for (const access of [earlier, later]) {
    const [unknown] = forms.unknownsIn(loop, forms.of(access.address));
    if (unknown === undefined) continue;
    const table = arrayBehind(forms, loop, unknown);
    const place = { line: lineOf(access), names: table === undefined ? [name] : [name, table] };
    return table === undefined
      ? { kind: "non-linear index", ...place, reason: `the index of ${name} does not move by a fixed step` }
      : { kind: "indirect index", ...place, reason: `${name} is indexed through ${table}, whose values may repeat` };
  }
  const [first, second] = [earlier, later].map(({ writes }) => (writes ? "write" : "read"));
  const source = lineOf(earlier) === lineOf(later) ? "" : ` on line ${lineOf(earlier)}`;
  const reason = `it may ${second} an element of ${name} that an earlier iteration ${first}s${source}`;
  return { kind: "dependence", line: lineOf(later), names: [name], reason };
}

/** The array from which a value is loaded or computed within the loop. */
function arrayBehind({ code }: Forms, loop: Loop, id: ValueId): string | undefined {
  const sources = new Set([id]);
  for (const source of sources) {
    const { op, operands, block } = code.values[source]!;
    if (!holds(loop, block)) continue;
    if (op === "load") return accessOf(code, source)!.name;
    for (const operand of operands) sources.add(operand);
  }
  return undefined;
}
