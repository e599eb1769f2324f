import { reversePostorder } from "../lower/graph.js";
import { CARRY } from "./instructions/integers.js";
import { listOf, namesIn, type Statement } from "./statements.js";

/** A run of statements that is entered at its start and left at its end. */
export interface FlowBlock {
  readonly statements: Statement[];
  /** The branch or return that ends it, if any. */
  exit?: Statement;
  /** The targets of `exit`, and then the next block if the exit can be passed by. */
  successors: FlowBlock[];
  /** `.pragma "nounroll"`. */
  rolled?: true;
  /** For a loop's header, the registers that the loop may carry from one iteration to the next. */
  carried?: Set<string>;
}

export interface Flow {
  /** Each before its successors, except around a loop. */
  readonly order: readonly FlowBlock[];
  /** The position in `order` past which a register is not read. Absent for one that never leaves its block. */
  readonly lastUse: ReadonlyMap<string, number>;
}

const exits = /^(?:bra|brx|ret|exit|trap)$/;
const withoutResult = /^(?:st|red|cp|stmatrix|call|bra|brx|nanosleep|prefetchu?)$/;

export function writtenBy({ opcode, qualifiers, operands }: Statement): string[] {
  const hasResult = opcode.startsWith("bar")
    ? qualifiers.includes("red")
    : !withoutResult.test(opcode) && !operands[0]?.startsWith("[");
  return [...(hasResult ? namesIn(operands[0] ?? "") : []), ...(qualifiers.includes("cc") ? [CARRY] : [])];
}

/** `refuse` is called for a branch to a label that does not exist. */
export function flowOf(statements: readonly Statement[], refuse: (statement: Statement) => never): Flow {
  const blocks: FlowBlock[] = [{ statements: [], successors: [] }];
  const labels = new Map<string, FlowBlock>();
  const tables = new Map<string, readonly string[]>();
  const targeted = new Set(
    statements.flatMap(({ opcode, operands }) => (/^bra$|^\.branchtargets$/.test(opcode) ? operands : [])),
  );
  statements.forEach((statement, at) => {
    const { opcode, operands, text } = statement;
    if (opcode === ":" && targeted.has(operands[0]!)) {
      blocks.push({ statements: [], successors: [] });
      labels.set(operands[0]!, blocks.at(-1)!);
    } else if (opcode === ".branchtargets") tables.set(statements[at - 1]?.operands[0] ?? "", operands.flatMap(listOf));
    else if (opcode === ".pragma" && text.includes("nounroll")) blocks.at(-1)!.rolled = true;
    else if (exits.test(opcode)) {
      blocks.at(-1)!.exit = statement;
      blocks.push({ statements: [], successors: [] });
    } else if (!/^[.:]/.test(opcode)) blocks.at(-1)!.statements.push(statement);
  });
  blocks.forEach((block, at) => {
    const { exit } = block;
    const names =
      exit?.opcode === "bra"
        ? exit.operands
        : exit?.opcode === "brx"
          ? (tables.get(exit.operands[1]!) ?? refuse(exit))
          : [];
    const next = (!exit || exit.guard) && blocks[at + 1] ? [blocks[at + 1]!] : [];
    block.successors = [...names.map((name) => labels.get(name) ?? refuse(exit!)), ...next];
  });
  // Falling through first keeps the blocks in the order of the text.
  const order = reversePostorder(blocks[0]!, ({ successors }) => successors.toReversed());
  return { order, lastUse: markLoops(order, lastUses(order)) };
}

function lastUses(order: readonly FlowBlock[]): Map<string, number> {
  const lastUse = new Map<string, number>();
  order.forEach(({ statements, exit }, position) => {
    const own = new Set<string>();
    for (const statement of exit ? [...statements, exit] : statements) {
      const written = writtenBy(statement);
      const keepsOld = statement.guard !== undefined || statement.opcode === "wgmma";
      const read = [
        statement.guard ?? "",
        ...statement.operands.slice(written.length > 0 && !keepsOld ? 1 : 0),
      ].flatMap(namesIn);
      if (/^(?:add|sub|mad)c$/.test(statement.opcode)) read.push(CARRY);
      for (const name of read) if (!own.has(name)) lastUse.set(name, position);
      for (const name of written) own.add(name);
    }
  });
  return lastUse;
}

/** What is read in a loop is needed until the loop's end. */
function markLoops(order: readonly FlowBlock[], lastUse: Map<string, number>): Map<string, number> {
  const positions = new Map(order.map((block, position) => [block, position]));
  const predecessors = new Map(order.map((block): [FlowBlock, FlowBlock[]] => [block, []]));
  for (const block of order) for (const next of block.successors) predecessors.get(next)!.push(block);
  const reach = order.map((_, position) => position);
  order.forEach((header, start) => {
    const body = new Set(predecessors.get(header)!.filter((from) => positions.get(from)! >= start));
    if (body.size === 0) return;
    for (const block of body) if (block !== header) for (const from of predecessors.get(block)!) body.add(from);
    const written = [...body].flatMap(({ statements }) => statements.flatMap(writtenBy));
    header.carried = new Set(written.filter((name) => (lastUse.get(name) ?? -1) >= start));
    const end = [...body].reduce((last, block) => Math.max(last, positions.get(block)!), start);
    for (let position = start; position <= end; position++) reach[position] = Math.max(reach[position]!, end);
  });
  return new Map([...lastUse].map(([name, position]) => [name, reach[position]!]));
}
