/** The name, with its namespaces, that the source gives to a symbol. Only that much of Itanium's mangling is read. */
export function sourceName(symbol: string): string {
  const [prefix, nested] = /^_ZL?(N[KVRO]*)?/.exec(symbol) ?? [];
  if (prefix === undefined) return symbol;
  const names: string[] = [];
  for (let rest = symbol.slice(prefix.length); /^\d/.test(rest) && (nested || names.length === 0);) {
    const length = parseInt(rest);
    const start = String(length).length;
    names.push(rest.slice(start, start + length));
    rest = rest.slice(start + length);
  }
  return names.join("::") || symbol;
}
