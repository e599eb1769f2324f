import { type Instruction, type IrBlock, type IrFunction, type Operand, Unsupported } from "../ir/syntax.js";
import { sizeOf } from "../ir/types.js";
import type { ValueId } from "../program.js";
import { slotsOf } from "./bits.js";
import { lowerExternalCall } from "./calls.js";
import type { Context, Scalars } from "./context.js";
import { reversePostorder, successors } from "./graph.js";
import { lowerInstruction, lowerOperand } from "./instructions.js";
import { privateAddress } from "./variables.js";

/** Lowers a function's body from the builder's current block, and gives each block that returns, with its result. */
export function lowerFunction(context: Context, source: IrFunction, args: readonly Scalars[]): Map<number, Scalars> {
  if (context.callStack.includes(source.name)) {
    const name = context.module.metadata.node(source.attachments.dbg).name ?? source.name;
    throw new Unsupported(`recursion, in ${name}. Rewrite it as a loop`);
  }
  context.callStack.push(source.name);
  const returns = new FunctionLowering(context, source, args).run();
  context.callStack.pop();
  return returns;
}

class FunctionLowering {
  readonly #context: Context;
  readonly #source: IrFunction;
  readonly #locals: Map<string, Scalars>;
  /** By label, the block where its code starts, and those that its exit leaves from. */
  readonly #entries = new Map<string, number>();
  readonly #exits = new Map<string, number[]>();
  readonly #phis: { instruction: Instruction; scalars: Scalars; block: number }[] = [];
  readonly #returns = new Map<number, Scalars>();

  constructor(context: Context, source: IrFunction, args: readonly Scalars[]) {
    this.#context = context;
    this.#source = source;
    this.#locals = new Map(source.parameters.map(({ name }, index) => [name, args[index]!]));
  }

  run(): Map<number, Scalars> {
    const { build } = this.#context;
    const { blocks } = this.#source.body;
    const byLabel = new Map(blocks.map((block) => [block.label, block]));
    const targets = ({ instructions }: IrBlock): IrBlock[] =>
      (instructions.at(-1)?.labels ?? []).map((label) => byLabel.get(label)!);
    const order = reversePostorder(blocks[0]!, targets);
    for (const { label } of order)
      this.#entries.set(label, label === blocks[0]!.label ? build.block : build.newBlock());
    for (const block of order) this.#lowerBlock(block);
    for (const phi of this.#phis) this.#connect(phi.instruction, phi.scalars, phi.block);
    return this.#returns;
  }

  #lowerBlock({ label, instructions }: IrBlock): void {
    const { build } = this.#context;
    build.block = this.#entries.get(label)!;
    // Code that the optimiser made or merged has no line, and takes its neighbour's.
    const lines = instructions.map(({ attachments }) => this.#line(attachments?.dbg));
    build.line = lines.find((line) => line !== undefined) ?? build.line;
    instructions.forEach((instruction, index) => {
      build.line = lines[index] ?? this.#addressLine(instruction) ?? build.line;
      if (index === instructions.length - 1) return void this.#exits.set(label, this.#lowerExit(instruction));
      const scalars = this.#lower(instruction);
      if (instruction.result !== undefined) this.#locals.set(instruction.result, scalars);
    });
  }

  #lower(instruction: Instruction): Scalars {
    const context = this.#context;
    const { build } = context;
    if (instruction.opcode === "phi") {
      const slots = slotsOf(instruction.type);
      const scalars = build.components(slots.length, (index) => build.phi(slots[index]!.type));
      this.#phis.push({ instruction, scalars, block: build.block });
      return scalars;
    }
    const operands = instruction.operands.map((operand) => this.#operand(operand));
    if (instruction.opcode === "call") return this.#call(instruction, operands);
    if (instruction.opcode !== "alloca") return lowerInstruction(context, instruction, operands);
    const count = operands[0] ? build.integerValue(operands[0][0]!) : 1n;
    if (count === undefined) throw new Unsupported("an array whose size is not a constant");
    const name = instruction.result!;
    const type = { kind: "array", count: Number(count), element: instruction.elementType! } as const;
    return [privateAddress(context, name, type, this.#source.body.variables.get(name))];
  }

  #call(instruction: Instruction, operands: readonly Scalars[]): Scalars {
    const context = this.#context;
    const { build, memory } = context;
    const callee = context.module.function(instruction.callee ?? "");
    if (!callee) return lowerExternalCall(context, instruction, operands);
    const args = callee.parameters.map(({ name, byValue }, index) => {
      if (!byValue) return operands[index]!;
      const address = privateAddress(context, name, byValue);
      const from = { address: operands[index]![0]!, space: undefined };
      memory.copy({ address, space: "private" }, from, build.constant("i64", sizeOf(byValue)), 4);
      return [address];
    });
    const line = build.line;
    const returns = [...lowerFunction(context, callee, args)];
    const after = build.newBlock();
    for (const [block] of returns) build.blocks[block]!.exit = { kind: "jump", to: after };
    build.block = after;
    build.line = line;
    return slotsOf(instruction.type).map(({ type }, index) =>
      build.phi(
        type,
        returns.map(([block, result]): [number, ValueId] => [block, result[index]!]),
      ),
    );
  }

  #lowerExit({ opcode, operands, labels = [], attachments }: Instruction): number[] {
    const { build, module } = this.#context;
    const [tested, ...cases] = operands.map((operand) => this.#operand(operand));
    const [first, ...others] = labels.map((label) => this.#entries.get(label)!);
    const exits = [build.block];
    if (opcode === "ret") this.#returns.set(build.block, tested ?? []);
    else if (opcode === "br" && tested) build.branch(tested[0]!, first!, others[0]!);
    else if (opcode === "br" || opcode === "switch") {
      cases.forEach(([value], index) => {
        const next = build.newBlock();
        build.branch(build.icmp("eq", tested![0]!, value!), others[index]!, next);
        exits.push((build.block = next));
      });
      build.jump(first!);
    }
    const properties = module.metadata.list(attachments?.["llvm.loop"]).slice(1);
    const loopLine = this.#line(properties[0]);
    const header = labels.find((label) => this.#exits.has(label) || this.#entries.get(label) === exits[0]);
    const draft = properties.length > 0 ? build.blocks[this.#entries.get(header ?? labels[0]!)!] : undefined;
    if (draft && loopLine !== undefined) draft.loopLine ??= loopLine;
    if (draft && properties.some((each) => module.metadata.list(each)[0]?.includes("unroll.disable")))
      draft.rolled = true;
    return exits;
  }

  #connect({ operands, labels }: Instruction, scalars: Scalars, block: number): void {
    const { build } = this.#context;
    labels!.forEach((label, index) => {
      for (const from of this.#exits.get(label) ?? []) {
        if (!successors(build.blocks[from]!.exit).includes(block)) continue;
        build.block = from;
        this.#operand(operands[index]!).forEach((value, at) => build.incoming.get(scalars[at]!)!.set(from, value));
      }
    });
  }

  #operand(operand: Operand): Scalars {
    return lowerOperand(this.#context, this.#locals, operand);
  }

  #line(location: string | undefined): number | undefined {
    return this.#context.module.metadata.lineIn(this.#context.file, location);
  }

  /** A load that was hoisted out of a loop has lost its line, but its address may have kept one. */
  #addressLine({ opcode, operands }: Instruction): number | undefined {
    const address = opcode === "load" || opcode === "store" ? operands.at(-1) : undefined;
    if (address?.kind !== "local") return undefined;
    const value = this.#context.build.values[this.#operand(address)[0]!]!;
    return value.op === "add" ? value.line : undefined;
  }
}
