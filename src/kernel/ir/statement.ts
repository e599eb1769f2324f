import { halfToNumber } from "../scalars.js";
import { type Instruction, type IrParameter, type Operand, Unsupported } from "./syntax.js";
import { stringBytes, Tokens } from "./tokens.js";
import { componentType, integerType, type IrType, partsOf, pointerType, voidType } from "./types.js";

const typeStart = /^(?:i\d+|half|bfloat|float|double|fp128|ptr|void|label|metadata|target|opaque|[<[{]|%.*)$/;
const casts = /^(?:trunc|[sz]ext|fptrunc|fpext|fpto[su]i|[su]itofp|ptrto(?:int|addr)|inttoptr|bitcast|addrspacecast)$/;
const binaries = /^(?:f?(?:add|sub|mul)|[suf](?:div|rem)|shl|[la]shr|and|x?or)$/;
const constantWords = /^(?:true|false|null|none|undef|poison|zeroinitializer|splat|getelementptr|asm)$/;
const floatTypes = { half: "f16", float: "f32", double: "f64" } as const;

type Body = Omit<Instruction, "opcode" | "keywords">;

/** Reads the types, operands and instructions of one statement. */
export class Statement extends Tokens {
  readonly #namedType: (name: string) => IrType;

  constructor(text: string, namedType: (name: string) => IrType) {
    super(text);
    this.#namedType = namedType;
  }

  /** Consumes the keywords and attributes up to the next type. */
  keywords(): string[] {
    const words: string[] = [];
    while (!typeStart.test(this.peek())) {
      words.push(this.next());
      this.skipGroup();
    }
    return words;
  }

  type(): IrType {
    const token = this.next();
    if (/^i\d+$/.test(token)) return integerType(Number(token.slice(1)));
    if (token.startsWith("%")) return this.#namedType(token);
    switch (token) {
      case "half":
      case "float":
      case "double":
        return { kind: "float", type: floatTypes[token] };
      case "ptr":
        return { kind: "pointer", addressSpace: this.addressSpace() };
      case "target":
        this.skipGroup();
        return pointerType;
      case "void":
      case "label":
      case "metadata":
      case "opaque":
        return voidType;
      case "{":
        return { kind: "struct", members: this.list("}", () => this.type()), packed: false };
      case "[":
        return this.#sequence("array", "]");
      case "<": {
        if (!this.accept("{")) return this.#sequence("vector", ">");
        const members = this.list("}", () => this.type());
        this.expect(">");
        return { kind: "struct", members, packed: true };
      }
      default:
        throw new Unsupported(`the type ${token}`);
    }
  }

  addressSpace(): number {
    return this.accept("addrspace") ? this.#parenthesised(() => this.count()) : 0;
  }

  parameter(): IrParameter {
    const type = this.type();
    const { words, byValue } = this.#attributes();
    return { type, attributes: words, byValue, name: this.name() };
  }

  value(type: IrType): Operand {
    if (this.peek().startsWith("%")) return { type, kind: "local", name: this.name() };
    if (this.peek().startsWith("@")) return { type, kind: "global", name: this.name() };
    const token = this.next();
    if (token.startsWith('c"')) return { type, kind: "bytes", bytes: stringBytes(token.slice(1)) };
    if (/^-?\d/.test(token)) return this.#number(type, token);
    if (token === "true") return { type, kind: "integer", value: 1n };
    if (token === "undef" || token === "poison") return { type, kind: "undefined" };
    if (/^(?:false|null|none|zeroinitializer|!\d+)$/.test(token)) return { type, kind: "zero" };
    if (token === "splat") {
      const element = this.#parenthesised(() => this.#operand());
      return { type, kind: "aggregate", elements: partsOf(type).map(() => element) };
    }
    if (/^[<[{]$/.test(token)) {
      const packed = token === "<" && type.kind === "struct" && this.accept("{");
      const close = packed || token === "{" ? "}" : token === "[" ? "]" : ">";
      const elements = this.list(close, () => this.#operand());
      if (packed) this.expect(">");
      return { type, kind: "aggregate", elements };
    }
    while (this.peek() !== "(") if (this.next() === "inrange") this.skipGroup();
    const body = this.#parenthesised(() => this.#body(token, true));
    return { type, kind: "expression", instruction: { opcode: token, keywords: [], ...body } };
  }

  instruction(): Instruction {
    const result = this.peek(1) === "=" ? this.name() : undefined;
    this.accept("=");
    if (/^(?:must|no)?tail$/.test(this.peek())) this.next();
    const opcode = this.next();
    if (opcode === "unreachable" || opcode === "fence") return { opcode, keywords: [], type: voidType, operands: [] };
    const keywords = this.keywords();
    return { opcode, result, keywords, ...this.#body(opcode, false), attachments: this.attachments() };
  }

  #body(opcode: string, isConstant: boolean): Body {
    if (casts.test(opcode)) {
      const operands = [this.#operand()];
      this.expect("to");
      return { operands, type: this.type() };
    }
    if (binaries.test(opcode) || opcode === "icmp" || opcode === "fcmp") {
      const left = this.#operand();
      this.expect(",");
      const operands = [left, isConstant ? this.#operand() : this.value(left.type)];
      return { operands, type: opcode.endsWith("cmp") ? withComponent(left.type, integerType(1)) : left.type };
    }
    switch (opcode) {
      case "call":
        return this.#call();
      case "phi":
        return this.#phi();
      case "br":
      case "switch":
        return this.#branch();
      case "ret":
        return { type: voidType, operands: this.accept("void") ? [] : [this.#operand()] };
      case "load":
        return { type: this.type(), operands: this.#moreOperands(), alignment: this.#alignment() };
      case "alloca":
      case "getelementptr":
        return { type: pointerType, elementType: this.type(), operands: this.#moreOperands() };
      default: {
        const operands = [this.#operand(), ...this.#moreOperands()];
        const path: number[] = [];
        while (/^\d/.test(this.peek(1)) && this.accept(",")) path.push(this.count());
        return { operands, path, alignment: this.#alignment(), type: this.#resultType(opcode, operands, path) };
      }
    }
  }

  #resultType(opcode: string, operands: Operand[], path: number[]): IrType {
    const typeOf = (index: number): IrType => operands[index]?.type ?? this.fail();
    switch (opcode) {
      case "store":
        return voidType;
      case "fneg":
      case "freeze":
      case "insertelement":
      case "insertvalue":
        return typeOf(0);
      case "select":
      case "atomicrmw":
        return typeOf(1);
      case "cmpxchg":
        return { kind: "struct", members: [typeOf(1), integerType(1)], packed: false };
      case "extractelement":
        return componentType(typeOf(0));
      case "shufflevector":
        return withComponent(typeOf(2), componentType(typeOf(0)));
      case "extractvalue":
        return path.reduce((type, index) => partsOf(type)[index]?.type ?? this.fail(), typeOf(0));
      default:
        throw new Unsupported(`the LLVM instruction ${opcode}`);
    }
  }

  #call(): Body {
    const type = this.type();
    this.skipGroup();
    let callee: string | undefined;
    let assembly: Instruction["assembly"];
    if (this.accept("asm")) {
      while (!this.peek().startsWith('"')) this.next();
      const text = this.name();
      this.expect(",");
      assembly = { text, constraints: this.name().split(",").filter(Boolean) };
    } else {
      const target = this.value(pointerType);
      if (target.kind === "global") callee = target.name;
    }
    this.expect("(");
    const alignments: number[] = [];
    const operands = this.list(")", () => {
      const argumentType = this.type();
      const attributes = this.#attributes();
      if (argumentType.kind === "pointer") alignments.push(attributes.alignment);
      return this.value(argumentType);
    });
    return { type, callee, assembly, operands, alignments };
  }

  #phi(): Body {
    const type = this.type();
    const operands: Operand[] = [];
    const labels: string[] = [];
    do {
      this.expect("[");
      operands.push(this.value(type));
      this.expect(",");
      labels.push(this.name());
      this.expect("]");
    } while (this.peek(1) === "[" && this.accept(","));
    return { type, operands, labels };
  }

  #branch(): Body {
    const operands: Operand[] = [];
    const labels: string[] = [];
    while (/^(?:[,[\]]|label|i\d+)$/.test(this.peek())) {
      if (this.accept("label")) labels.push(this.name());
      else if (this.peek().startsWith("i")) operands.push(this.#operand());
      else this.next();
    }
    return { type: voidType, operands, labels };
  }

  #attributes(): { words: string[]; alignment: number; byValue?: IrType } {
    const words: string[] = [];
    let alignment = 1;
    let byValue: IrType | undefined;
    const isAttribute = (word: string): boolean =>
      /^[a-z_]+$/.test(word) && !constantWords.test(word) && !casts.test(word) && !binaries.test(word);
    while (isAttribute(this.peek())) {
      const word = this.next();
      words.push(word);
      if (word === "align") alignment = this.count();
      else if (word === "byval") byValue = this.#parenthesised(() => this.type());
      else this.skipGroup();
    }
    return { words, alignment, byValue };
  }

  #alignment(): number | undefined {
    return this.peek(1) === "align" && this.accept(",") && this.accept("align") ? this.count() : undefined;
  }

  #operand(): Operand {
    return this.value(this.type());
  }

  #moreOperands(): Operand[] {
    const operands: Operand[] = [];
    while (typeStart.test(this.peek(1)) && this.accept(",")) operands.push(this.#operand());
    return operands;
  }

  #number(type: IrType, token: string): Operand {
    if (type.kind !== "float")
      return /^-?\d+$/.test(token) ? { type, kind: "integer", value: BigInt(token) } : this.fail();
    if (token.startsWith("0xH")) return { type, kind: "float", value: halfToNumber(parseInt(token.slice(3), 16)) };
    if (!/^0x[\dA-F]{1,16}$/.test(token)) return { type, kind: "float", value: Number(token) };
    return { type, kind: "float", value: Buffer.from(token.slice(2).padStart(16, "0"), "hex").readDoubleBE() };
  }

  #sequence(kind: "array" | "vector", close: string): IrType {
    const count = this.count();
    this.expect("x");
    const element = this.type();
    this.expect(close);
    return { kind, count, element };
  }

  #parenthesised<Result>(read: () => Result): Result {
    this.expect("(");
    const result = read();
    this.expect(")");
    return result;
  }
}

function withComponent(shape: IrType, element: IrType): IrType {
  return shape.kind === "vector" ? { ...shape, element } : element;
}
