export const KiB = 2 ** 10;
export const MiB = 2 ** 20;
export const GiB = 2 ** 30;

/** Largest first. */
const UNITS = {
  size: { TiB: 2 ** 40, GiB, MiB, KiB, B: 1 },
  time: { s: 1, ms: 1e-3, us: 1e-6, ns: 1e-9, ps: 1e-12 },
  frequency: { GHz: 1e9, MHz: 1e6, kHz: 1e3, Hz: 1 },
  bandwidth: { "TB/s": 1e12, "GB/s": 1e9, "MB/s": 1e6, "kB/s": 1e3, "B/s": 1 },
  power: { W: 1, mW: 1e-3 },
  energy: { J: 1, mJ: 1e-3, uJ: 1e-6, nJ: 1e-9, pJ: 1e-12 },
} as const;

export type Dimension = keyof typeof UNITS;

/** Read but never written. As on data sheets, a size in KB or MB is binary, while a bandwidth in GB/s is decimal. */
const OTHER_UNITS: Partial<Record<Dimension, Record<string, number>>> = {
  size: { bytes: 1, K: KiB, KB: KiB, M: MiB, MB: MiB, G: GiB, GB: GiB },
  time: { sec: 1, seconds: 1 },
  bandwidth: { "MiB/s": MiB, "GiB/s": GiB, "TiB/s": 2 ** 40 },
};

const NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?/i;
const BITS = /^[KMGT]b(\/s)?$/;

/** A finite decimal number. Unlike `Number`, it does not read an empty text as 0. */
export function parseNumber(text: string): number | undefined {
  const [number, unit] = splitQuantity(text);
  return unit === "" ? number : undefined;
}

const HEXADECIMAL = /^0x[\da-f]+$/i;
const MULTIPLES: Partial<Record<string, number>> = { k: KiB, m: MiB, g: GiB };
const WITH_MULTIPLE = /(?<=^|[\s,x×:=])\d[\d.]*[kmg](?=$|[\s,x×:])/gi;

/** A number as counts are written: 4096, 0x1000 or 4k. It may not be whole. 1.000 is a thousand to many, and is none. */
export function parseCount(text: string): number | undefined {
  if (HEXADECIMAL.test(text.trim())) return Number(text);
  if (/^\s*[1-9]\d{0,2}\.000\s*$/.test(text)) return undefined;
  const [number, unit] = splitQuantity(text);
  const factor = unit === "" ? 1 : unit.length === 1 ? MULTIPLES[unit.toLowerCase()] : undefined;
  return number === undefined || factor === undefined ? undefined : number * factor;
}

/** What was assumed of any k, M or G in these values: others may mean thousands by them. */
export function countAssumptions(values: readonly unknown[]): string[] {
  const written = new Set(values.flatMap((value) => (typeof value === "string" && value.match(WITH_MULTIPLE)) || []));
  return [...written].map((text) => `${text} is taken as ${parseCount(text)}, since k, M and G are powers of 1024.`);
}

/** "4 MiB" is 4 and "MiB". */
export function splitQuantity(text: string): [number: number | undefined, unit: string] {
  const plain = text.trim().replace(/(?<=\d)_(?=\d)/g, "");
  const digits = NUMBER.exec(plain)?.[0] ?? "";
  const number = Number.parseFloat(digits);
  return [Number.isFinite(number) ? number : undefined, plain.slice(digits.length).trim()];
}

/** "4 MiB" or "2.9GHz" in base units, which is also how a bare number is read. Undefined if it is no such quantity. */
export function parseQuantity(text: string, dimension: Dimension): number | undefined {
  if (dimension === "size" && HEXADECIMAL.test(text.trim())) return Number(text);
  const [number, unit] = splitQuantity(text);
  if (number === undefined || unit === "") return number;
  if (BITS.test(unit)) return undefined;
  const wanted = unit.replace(/[µμ]/, "u").toLowerCase();
  const known = Object.entries({ ...UNITS[dimension], ...OTHER_UNITS[dimension] });
  const value = number * (known.find(([name]) => name.toLowerCase() === wanted)?.[1] ?? NaN);
  return Number.isFinite(value) ? withoutRoundingError(value) : undefined;
}

/** So that "2.9 GHz" and "2900 MHz" are the same number. */
export function withoutRoundingError(value: number): number {
  return Number(value.toPrecision(14));
}

/** In the largest unit that it fills. */
export function formatQuantity(value: number, dimension: Dimension, digits = 3): string {
  const units = Object.entries(UNITS[dimension]);
  const rounded = Math.abs(Number(value.toPrecision(digits)));
  const fills = ([, factor]: [string, number]): boolean => (value === 0 ? factor === 1 : rounded >= factor);
  const [name, factor] = units.find(fills) ?? units.at(-1)!;
  const scaled = value / factor;
  return `${Math.abs(scaled) >= 10 ** digits ? Math.round(scaled) : Number(scaled.toPrecision(digits))} ${name}`;
}

export function formatBytes(bytes: number): string {
  return formatQuantity(bytes, "size");
}

export function formatSeconds(seconds: number): string {
  return formatQuantity(seconds, "time");
}
