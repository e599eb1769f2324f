import ts from "typescript";
import { expect, test } from "vitest";

/** The manual calls these handles, whose fields may change. */
const HANDLES = ["Subject", "Pipeline", "LoadedApplication", "Model"];

test("every type that a signature shows is exported", () => {
  const program = ts.createProgram(["dist/index.d.ts"], { module: ts.ModuleKind.NodeNext, types: [] });
  const checker = program.getTypeChecker();
  const resolved = (symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);
  const entry = checker.getSymbolAtLocation(program.getSourceFile("dist/index.d.ts"));
  const exported = checker.getExportsOfModule(entry).map(resolved);
  const reached = new Set(exported);
  const visit = (node) => {
    const symbol =
      ts.isIdentifier(node) && checker.getSymbolAtLocation(node) && resolved(checker.getSymbolAtLocation(node));
    const isOurs = symbol && /(^|\/)dist\//.test(symbol.declarations?.[0]?.getSourceFile().fileName ?? "");
    const isShown =
      ts.isTypeReferenceNode(node.parent) ||
      ts.isTypeQueryNode(node.parent) ||
      ts.isImportTypeNode(node.parent) ||
      ts.isExpressionWithTypeArguments(node.parent);
    if (isOurs && isShown && !symbol.declarations[0].getSourceFile().fileName.includes("node_modules"))
      reached.add(symbol);
    ts.forEachChild(node, visit);
  };
  for (const symbol of reached) if (!HANDLES.includes(symbol.name)) symbol.declarations?.forEach(visit);
  const types = [...reached].filter(({ flags }) => flags & (ts.SymbolFlags.Interface | ts.SymbolFlags.TypeAlias));
  expect(types.length).toBeGreaterThan(50);
  const lacking = types.filter((symbol) => !exported.includes(symbol));
  expect(lacking.map(({ name, declarations }) => `${name} ${declarations[0].getSourceFile().fileName}`)).toEqual([]);
});
