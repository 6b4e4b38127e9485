// Reads and writes the values of parameters: amounts with units, vectors and keys.

import { clamp } from "./numbers";
import { formOf, listOf, takesSeveral } from "./outline";
import type { Kind, Param, Value, Values } from "./protocol";
import { get, timelineOf } from "./store";

export interface Amount {
  number: number;
  symbol: string;
}

export interface Key {
  /** In seconds. */
  time: number;
  /** As the file has it. */
  at: Value;
  value: Value;
}

export const textOf = (value: Value | undefined): string =>
  Array.isArray(value)
    ? value.map(textOf).join(",")
    : typeof value === "object"
      ? JSON.stringify(value)
      : String(value ?? "");

export const isOn = (value: Value | undefined): boolean => /^(true|on|yes|1)$/i.test(textOf(value));
export const rounded = (number: number, digits = 4): number => Number(number.toPrecision(digits));

/** What is written, or else what counts without it. */
export function valueOf(values: Values, param: Param): Value {
  return values[param.key] ?? (param.implied_by.some((key) => values[key] !== undefined) || (param.default ?? ""));
}

export function choiceOf(param: Param, value: Value): string {
  const text = textOf(value).toLowerCase().replaceAll("-", "_");
  return (/^\d+$/.test(text) && param.choices[Number(text)]?.name) || text;
}

/** Whether a preset, such as a substance, decides the value. */
export const isPreset = (values: Values, { key, preset_by }: Param): boolean =>
  preset_by !== null && values[key] === undefined && textOf(values[preset_by]) !== "";

/** A control that depends on a value that varies, or that a preset decides, always shows. */
export function isShown(kind: Kind, values: Values, { shown_when }: Param): boolean {
  const other = kind.params.find((param) => param.key === shown_when?.key);
  if (!shown_when || !other || isPreset(values, other)) return true;
  const value = valueOf(values, other);
  const now = other.type === "switch" ? String(isOn(value)) : choiceOf(other, value);
  return Object.keys(formOf(value)).length > 0 || shown_when.values.includes(now);
}

export function parseAmount(value: Value | undefined): Amount | null {
  const match = /^\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*([%°µa-z][²³^/\w]*)?\s*$/i.exec(textOf(value));
  return match ? { number: Number(match[1]), symbol: match[2] ?? "" } : null;
}

export const spell = ({ number, symbol }: Amount): Value => (symbol ? `${number}${symbol}` : number);

/** What one of `symbol` is in SI units. A share of a length is taken of the scene's size. */
export function sizeOf(unit: string, symbol: string): number {
  if (symbol === "%" || unit === "percent") return unit === "length" ? get().size / 100 : 0.01;
  return symbol === "f" ? 1 / timelineOf(get()).fps : (get().declarations.units[unit]?.[symbol] ?? 1);
}

/** The symbol of a number without one. */
export function baseSymbol(unit: string): string {
  const symbols = Object.entries(get().declarations.units[unit] ?? {});
  return unit === "percent" ? "%" : (symbols.find(([, size]) => size === 1)?.[0] ?? "");
}

/** An amount in its own unit, or if it has none, in the one that the parameter is shown in. */
export function shownAmount(param: Param, value: Value | undefined): Amount | null {
  const amount = parseAmount(value);
  if (!amount || amount.symbol) return amount;
  const symbol = param.shown_in ?? baseSymbol(param.unit);
  return { number: param.shown_in ? rounded(amount.number / sizeOf(param.unit, symbol), 12) : amount.number, symbol };
}

export function inSi(unit: string, value: Value | undefined): number | null {
  const amount = parseAmount(value);
  return amount && amount.number * sizeOf(unit, amount.symbol);
}

export const lanesOf = (value: Value | undefined): Value[] => (Array.isArray(value) ? value : textOf(value).split(","));

export function keysOf(value: Value | undefined): Key[] {
  const keys = listOf(formOf(value).keys).map(listOf);
  return keys
    .map(([at = 0, value = 0]) => ({ time: inSi("time", at) ?? 0, at, value }))
    .sort((a, b) => a.time - b.time);
}

export const curveOf = (keys: Key[]): Value => ({ keys: keys.map((key) => [key.at, key.value]) });

export function keyAtFrame(frame: number, value: Value): Key {
  const time = frame / timelineOf(get()).fps;
  return { time, at: `${rounded(time, 7)}s`, value };
}

export const isAtFrame = (key: Key, frame: number): boolean =>
  Math.abs(key.time * timelineOf(get()).fps - frame) < 0.01;

export function withKey(keys: Key[], frame: number, value: Value): Value {
  const old = keys.find((key) => isAtFrame(key, frame));
  const others = keys.filter((key) => key !== old);
  return curveOf([...others, old ? { ...old, value } : keyAtFrame(frame, value)].sort((a, b) => a.time - b.time));
}

/** Without its last key, a curve is that key's value. */
export function withoutKey(keys: Key[], frame: number): Value {
  const others = keys.filter((key) => !isAtFrame(key, frame));
  return others.length ? curveOf(others) : (keys[0]?.value ?? 0);
}

export function withKeyMoved(keys: Key[], from: number, to: number): Value {
  const moved = keys.map((key) => (isAtFrame(key, from) && from !== to ? keyAtFrame(to, key.value) : key));
  return curveOf(moved.sort((a, b) => a.time - b.time));
}

export const frameOfKey = (key: Key): number => Math.round(1000 * key.time * timelineOf(get()).fps) / 1000;

/** The whole frame nearest to `wanted` to which the key at `from` can be dragged without meeting another. */
export function freeFrame(frames: number[], from: number, wanted: number): number {
  const least = Math.floor(Math.max(...frames.filter((frame) => frame < from))) + 1;
  const most = Math.ceil(Math.min(...frames.filter((frame) => frame > from))) - 1;
  return least > most ? from : clamp(Math.round(wanted), least, most);
}

/** A curve's value at a frame. Switches and choices jump; amounts run in a line. */
export function sample(param: Param, keys: Key[], frame: number): Value {
  const time = frame / timelineOf(get()).fps;
  const from = keys.findLast((key) => key.time <= time || isAtFrame(key, frame)) ?? keys[0];
  const to = keys.find((key) => key.time > time);
  if (!from || !to || from === to || isAtFrame(from, frame) || /switch|choice/.test(param.type))
    return from?.value ?? 0;
  const share = (time - from.time) / (to.time - from.time);
  const lanes = lanesOf(from.value).map((lane, index) => {
    const [start, end] = [parseAmount(lane), inSi(param.unit, lanesOf(to.value)[index])];
    if (!start || end === null) return lane;
    const number = start.number + (end / sizeOf(param.unit, start.symbol) - start.number) * share;
    return spell({ ...start, number: param.type === "integer" ? Math.round(number) : rounded(number) });
  });
  return lanes.length === 1 ? (lanes[0] ?? 0) : lanes;
}

/** What a slider covers, in `symbol`: the declared range where that is handy, and else a useful part of it. */
export function sliderRange(param: Param, symbol: string, current: number): [number, number] {
  const size = sizeOf(param.unit, symbol);
  const usual = Math.abs(inSi(param.unit, param.default ?? "") ?? 0);
  const byUnit: Record<string, number> = { length: get().size, time: 4, angle: 180, spin: 720, speed: 10, mass: 10 };
  const natural = param.type === "integer" ? Math.max(20, 10 * usual) : Math.max(byUnit[param.unit] ?? 1, 2 * usual);
  const isShare = symbol === "%" && param.unit !== "percent";
  const isBounded = param.max !== null && param.max <= 360;
  let most = isShare ? 100 : rounded((isBounded ? (param.max ?? 0) : natural) / size, isBounded ? 6 : 1);
  while (most < Math.abs(current) && !isBounded) most *= 2;
  const least = param.min === null ? (current < 0 ? -most : 0) : isShare ? 0 : param.min / size;
  return [Math.abs(least) < most / 1000 && param.type !== "integer" ? 0 : least, most];
}

const isNumber = (value: Value) => parseAmount(value) !== null;
export const isPoint = (value: Value): boolean => lanesOf(value).length === 3 && lanesOf(value).every(isNumber);

/** The items of a list of meshes, points or lights. Points may also be one run of numbers. */
export function itemsOf(param: Param, value: Value | undefined): Value[] {
  if (value === undefined || value === "" || !takesSeveral(param)) return [];
  const lanes = lanesOf(value);
  if (param.type !== "points" || lanes.length % 3 || !lanes.every((lane) => !Array.isArray(lane) && isNumber(lane)))
    return listOf(value);
  return Array.from({ length: lanes.length / 3 }, (_, point) => lanes.slice(3 * point, 3 * point + 3));
}
