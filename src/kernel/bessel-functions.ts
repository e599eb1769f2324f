// Bessel functions of integer order. The numbers are those of formulas in Abramowitz and Stegun.

const EULER = 0.5772156649015329;
/** From here on, Hankel's expansion reaches double precision. */
const FAR = 25;
/** The work grows with the order. */
const MOST_ORDER = 100_000;

/** J and Y of order 0 or 1, by Hankel's expansion, 9.2.5 to 9.2.10. */
function far(x: number, order: number): [j: number, y: number] {
  let [p, q, term] = [1, 0, 1];
  for (let k = 1; k <= FAR; k++) {
    term *= (4 * order * order - (2 * k - 1) ** 2) / (8 * k * x);
    if (k % 2 === 1) q += k % 4 === 1 ? term : -term;
    else p += k % 4 === 0 ? term : -term;
  }
  const [sum, difference] = [Math.sin(x) + Math.cos(x), Math.sin(x) - Math.cos(x)];
  const [cosine, sine] = order === 0 ? [sum, difference] : [difference, -sum];
  const scale = 1 / Math.sqrt(Math.PI * x);
  return [scale * (p * cosine - q * sine), scale * (p * sine + q * cosine)];
}

/** J of every order up to well past `order`, from the ratios of 9.1.73, scaled by the sum 9.1.46. */
function allOrders(x: number, order: number): number[] {
  const most = Math.max(order, Math.ceil(x));
  const values = Array<number>(most + 30 + 4 * Math.ceil(Math.sqrt(most))).fill(1);
  for (let k = values.length - 1, ratio = 0; k > 0; k--) values[k] = ratio = x / (2 * k - x * ratio || 2 ** -60);
  for (let k = 1; k < values.length; k++) values[k]! *= values[k - 1]!;
  const total = values.reduce((sum, value, k) => (k % 2 === 0 ? sum + 2 * value : sum), -1);
  return values.map((value) => value / total);
}

/** The recurrence 9.1.27, from the orders 0 and 1. */
function upwards(x: number, order: number, first: number, second: number): number {
  for (let k = 1; k <= order && Number.isFinite(first); k++) [first, second] = [second, (2 * k * second) / x - first];
  return first;
}

export function besselJ(x: number, order: number): number {
  if (!(order >= 0 && order <= MOST_ORDER) || Number.isNaN(x)) return NaN;
  if (x < 0) return (order % 2 === 0 ? 1 : -1) * besselJ(-x, order);
  if (x === Infinity) return 0;
  return x > FAR && x > order ? upwards(x, order, far(x, 0)[0], far(x, 1)[0]) : allOrders(x, order)[Math.trunc(order)]!;
}

/** Near zero, Neumann's series 9.1.88 and its derivative. */
export function besselY(x: number, order: number): number {
  if (!(order >= 0 && order <= MOST_ORDER && x >= 0)) return NaN;
  if (x === 0 || x === Infinity) return x === 0 ? -Infinity : 0;
  if (x > FAR) return upwards(x, order, far(x, 0)[1], far(x, 1)[1]);
  const j = allOrders(x, 1);
  const logarithm = Math.log(x / 2) + EULER;
  let [first, second] = [logarithm * j[0]!, logarithm * j[1]! - j[0]! / x];
  for (let k = 1; 2 * k + 1 < j.length; k++) {
    const weight = (-1) ** k / k;
    first -= 2 * weight * j[2 * k]!;
    second += weight * (j[2 * k - 1]! - j[2 * k + 1]!);
  }
  return upwards(x, order, (2 / Math.PI) * first, (2 / Math.PI) * second);
}

/** The modified function, by its series 9.6.10. */
export function besselI(x: number, order: 0 | 1): number {
  let term = order === 0 ? 1 : x / 2;
  let sum = term;
  for (let k = 1; Math.abs(term) > Math.abs(sum) * 2 ** -60; k++) sum += term *= (x * x) / (4 * k * (k + order));
  return sum;
}
