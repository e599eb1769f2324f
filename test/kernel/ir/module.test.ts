import fc from "fast-check";
import { expect, test } from "vitest";
import { IrModule } from "../../../src/kernel/ir/module.js";
import { Unsupported } from "../../../src/kernel/ir/syntax.js";
import { leavesOf, sizeOf } from "../../../src/kernel/ir/types.js";

const IR = String.raw`%struct.S = type { i8, <3 x float>, [2 x i16] }
%"class.a b" = type <{ i8, i32 }>
@s = addrspace(2) constant %struct.S { i8 -1, <3 x float> splat (float 0x3FB99999A0000000), [2 x i16] zeroinitializer }, !dbg !1
@"odd name" = private constant [3 x i8] c"a\5C\00", align 1
@packed = external global %"class.a b"
define spir_kernel void @k(ptr addrspace(1) noundef align 4 %out, ptr byval(%struct.S) %s, i32 range(i32 0, 9) %n) #0 !dbg !1 {
entry:
  %a = load half, ptr getelementptr inbounds nuw (i8, ptr @packed, i64 1), align 2, !dbg !1
  %b = fcmp fast olt half %a, 0xH3C00
  %c = tail call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 noundef %n, i32 -1) #0
  %d = extractvalue { i32, i1 } %c, 1
  %e = atomicrmw add ptr addrspace(1) %out, i32 1 syncscope("device") monotonic, align 4
  switch i32 %n, label %done [
    i32 1, label %done
  ], !dbg !1
done:                       ; preds = %entry
  %f = phi <2 x i8> [ <i8 1, i8 poison>, %entry ], [ undef, %entry ]
  ret void
}
attributes #0 = { nounwind }
!1 = !DILocation(line: 3, scope: !1)`;

function readAll(text: string) {
  const module = new IrModule(text);
  return {
    globals: ["s", "odd name", "packed"].map((name) => module.global(name)),
    functions: module.functionIndex().map(({ symbol }) => module.function(symbol)),
  };
}

test("types are laid out as in OpenCL C", () => {
  const [s, , packed] = readAll(IR).globals;
  expect(leavesOf(s.type).map(({ offset }) => offset)).toEqual([0, 16, 20, 24, 32, 34]);
  expect([sizeOf(s.type), sizeOf(packed.type)]).toEqual([48, 5]);
});

test("constants and instructions are read", () => {
  const { globals, functions } = readAll(IR);
  expect(globals[0].initialiser.elements[1].elements[2].value).toBe(Math.fround(0.1));
  expect([...globals[1].initialiser.bytes]).toEqual([97, 92, 0]);
  expect(functions[0].body.blocks[0].instructions).toMatchObject([
    { opcode: "load", alignment: 2, operands: [{ kind: "expression" }] },
    { keywords: ["fast", "olt"], operands: [{ name: "a" }, { value: 1 }] },
    { callee: "llvm.uadd.with.overflow.i32" },
    { path: [1], type: { bits: 1 } },
    { keywords: ["add"], type: { bits: 32 } },
    { labels: ["done", "done"], attachments: { dbg: "!1" } },
  ]);
});

test("damaged IR is read or refused, and never crashes or hangs the reader", () => {
  const words = IR.match(/[\w.]+|[^]/g);
  const position = fc.nat(words.length - 1);
  const edits = fc.array(fc.tuple(position, fc.nat(3), fc.option(position)), { minLength: 1, maxLength: 4 });
  const property = fc.property(edits, (changes) => {
    const damaged = [...words];
    for (const [at, removed, copied] of changes) damaged.splice(at, removed, words[copied] ?? "");
    try {
      readAll(damaged.join(""));
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});
