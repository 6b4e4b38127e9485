// What the artist means by the text typed into a field of numbers.

import type { Param, Value } from "./protocol";
import { get, timelineOf } from "./store";
import { type Amount, inSi, parseAmount, rounded, spell } from "./values";

/** Plain numbers with + - * / and brackets, by recursive descent. Anything else gives NaN. */
function arithmetic(text: string): number {
  const tokens: string[] = text.match(/\d+\.?\d*|\.\d+|\S/g) ?? [];
  const take = (token: string) => tokens[0] === token && tokens.shift();
  const factor = (): number => {
    if (take("-")) return -factor();
    if (!take("(")) return Number(tokens.shift());
    const inner = sum();
    return take(")") ? inner : NaN;
  };
  const product = (): number => {
    for (let value = factor(); ; ) {
      if (take("*")) value *= factor();
      else if (take("/")) value /= factor();
      else return value;
    }
  };
  const sum = (): number => {
    for (let value = product(); ; ) {
      if (take("+")) value += product();
      else if (take("-")) value -= product();
      else return value;
    }
  };
  const value = sum();
  return tokens.length ? NaN : value;
}

/** A number with any unit. It may have a decimal comma, or be a sum to work out. It throws if that is ambiguous. */
export function typedAmount(text: string, isWhole = false): Amount | null {
  if (/^[1-9]\d{0,2}(,\d{3})+(?!\d|,)/.test(text)) {
    if (isWhole) return parseAmount(text.replaceAll(",", ""));
    throw new Error(`The comma in ${text} could mark thousands or decimals. Leave it out, or type a point`);
  }
  const dotted = text.replace(/(?<=\d),(?=\d)/g, ".");
  // A unit after a sum would belong to its last term alone.
  const [, sum = "", symbol = ""] = /^([*/().\d\s]+)([%°µa-z][/\w]*)$/i.exec(dotted) ?? ["", dotted];
  const number = arithmetic(sum);
  return parseAmount(dotted) ?? (Number.isFinite(number) ? { number: rounded(number, 12), symbol } : null);
}

export const isFormula = (text: string): boolean => /[(*+<>]|.[-/]/.test(text);

/** A number without a unit is in `symbol`, which is the unit that shows. */
export function typedValue(param: Param, text: string, symbol: string): Value | null {
  const amount = typedAmount(text, param.type === "integer");
  if (amount) return spell({ ...amount, symbol: amount.symbol || symbol });
  return isFormula(text) && !/^[-\d.]+[a-z]*=/.test(text) ? { expr: text } : text || null;
}

/** A frame, or a time with its unit. It throws for anything else. */
export function typedFrame(text: string): number {
  const { number = NaN, symbol = "" } = typedAmount(text, true) ?? {};
  const isTime = Object.hasOwn(get().declarations.units.time ?? {}, symbol);
  if (isTime) return (inSi("time", spell({ number, symbol })) ?? 0) * timelineOf(get()).fps;
  if (Number.isNaN(number) || !["", "f"].includes(symbol)) throw new Error(`"${text}" is no frame, such as 48 or 2s`);
  return number;
}
