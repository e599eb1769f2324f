/** A place in the source that the PTX was compiled from. */
export interface Location {
  readonly file: number;
  readonly line: number;
  /** The call that it was inlined at. */
  readonly caller?: Location | undefined;
}

/** An instruction, a directive (whose opcode starts with a dot) or a label (whose opcode is `:`). */
export interface Statement {
  readonly text: string;
  readonly opcode: string;
  readonly qualifiers: readonly string[];
  /** Without white space. A name that is declared in a nested scope has that scope's number added. */
  readonly operands: readonly string[];
  /** The predicate, after `!` if it is negated. */
  readonly guard?: string | undefined;
  readonly line: number;
  readonly location?: Location | undefined;
}

interface Scope {
  readonly number: number;
  readonly first: number;
  readonly names: Set<string>;
}

const NAME = /[%$_a-zA-Z][\w$#]*/g;

/** `firstLine` is the line on which the text starts. The text has no comments. */
export function statementsOf(text: string, firstLine: number): Statement[] {
  const statements: Statement[] = [];
  const scopes: Scope[] = [];
  const locations = new Map<string, Location>();
  const token = /(\s+|;)|([{}])|\.loc\b(.*)|([\w$]+)\s*:(?!:)|([^;]+)/y;
  let [line, scopeCount] = [firstLine, 0];
  let location: Location | undefined;
  for (let match = token.exec(text); match; match = token.exec(text)) {
    const [whole, , brace, place, label, written] = match;
    if (brace === "{") scopes.push({ number: ++scopeCount, first: statements.length, names: new Set() });
    else if (brace === "}") closeScope(statements, scopes.pop());
    else if (place !== undefined) location = locationOf(place, locations) ?? location;
    else if (label !== undefined) {
      scopes.at(-1)?.names.add(label);
      statements.push({ text: whole, opcode: ":", qualifiers: [], operands: [label], line, location });
    } else if (written !== undefined) {
      const statement = parsed(written, line, location);
      if (statement.opcode === ".reg" || statement.opcode === ".param")
        for (const name of declaredNames(statement)) scopes.at(-1)?.names.add(name);
      statements.push(statement);
    }
    for (let at = whole.indexOf("\n"); at >= 0; at = whole.indexOf("\n", at + 1)) line++;
  }
  return statements;
}

/** The registers, labels and variables that an operand names. */
export function namesIn(operand: string): string[] {
  return operand.replace(/\b\d[\w.]*|\.\w+/g, "").match(NAME) ?? [];
}

/** The parts of `{a,b}` or `(a,b)`, or the operand itself. */
export function listOf(operand: string): string[] {
  return operand.match(/[^{}(),]+/g) ?? [];
}

function parsed(written: string, line: number, location: Location | undefined): Statement {
  const text = written.replace(/\s+/g, " ").trim();
  const [, guard, word = "", rest = ""] = /^(?:@ ?(!? ?[%$\w]+) )?(\.?[\w:]*(?: ?\.[\w:]+(?: \d+(?= \.))?)*)(.*)/.exec(
    text,
  )!;
  const [opcode = "", ...qualifiers] = word.replaceAll(" ", "").split(/(?<!^)\./);
  const operands = rest.replaceAll(" ", "").match(/(?:\{[^}]*\}|\[[^\]]*\]|\([^)]*\)|[^,])+/g) ?? [];
  return { text, opcode, qualifiers, operands, guard: guard?.replace(" ", ""), line, location };
}

/** `r<2>` declares `r0` and `r1`. */
export function declaredNames({ operands }: Statement): string[] {
  return operands.flatMap((operand) => {
    const [, name = "", count] = /^([^<[]*)(?:<(\d+)>)?/.exec(operand)!;
    return count === undefined ? name : Array.from({ length: Number(count) }, (_, index) => name + index);
  });
}

function closeScope(statements: Statement[], scope: Scope | undefined): void {
  if (!scope || scope.names.size === 0) return;
  const rename = (operand: string): string =>
    operand.replace(NAME, (name) => (scope.names.has(name) ? `${name}#${scope.number}` : name));
  for (let at = scope.first; at < statements.length; at++) {
    const statement = statements[at]!;
    const operands = statement.opcode === ".reg" ? declaredNames(statement) : statement.operands;
    statements[at] = {
      ...statement,
      operands: operands.map(rename),
      guard: statement.guard && rename(statement.guard),
    };
  }
}

/** Line 0 says that the code has no line of its own. */
function locationOf(text: string, known: Map<string, Location>): Location | undefined {
  const [own, inlinedAt] = text.match(/\b\d+\s+\d+\s+\d+/g)?.map((place) => place.split(/\s+/).map(Number)) ?? [];
  if (!own?.[1]) return undefined;
  const caller = inlinedAt && (known.get(inlinedAt.join()) ?? { file: inlinedAt[0]!, line: inlinedAt[1]! });
  const location = { file: own[0]!, line: own[1], caller };
  known.set(own.join(), location);
  return location;
}
