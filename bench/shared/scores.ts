import { type Score, scoreOf } from "../../src/learn/scores.js";

export const score = (ratios: readonly number[]): Score => scoreOf(ratios, 1);

export const formatInterval = ({ low, high }: Score): string => `${low.toFixed(2)}–${high.toFixed(2)}`;
