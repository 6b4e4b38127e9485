// The plain controls: text, amounts, vectors, switches and choices.

import { type ReactElement, useRef, useState } from "react";

import { clamp } from "../model/numbers";
import type { Param, Value } from "../model/protocol";
import { complain, newGesture } from "../model/server";
import { isFormula, typedAmount, typedValue } from "../model/typed";
import {
  type Amount,
  baseSymbol,
  choiceOf,
  isOn,
  lanesOf,
  parseAmount,
  rounded,
  shownAmount,
  sliderRange,
  spell,
  textOf,
} from "../model/values";

/** Null takes the value out of the file. Changes with one `gesture` are undone together. */
export type Change = (value: Value | null, gesture?: string) => void;

export interface Control {
  param: Param;
  value: Value;
  onChange: Change;
}

interface TextProps {
  label: string;
  text: string;
  hint?: string;
  className?: string;
  onEnter: (text: string) => void;
}

/** Text counts once it is entered or left. Escape takes it back. What `onEnter` throws is shown. */
export function TextField({ label, text, hint, className, onEnter }: TextProps): ReactElement {
  const [typed, setTyped] = useState<string | null>(null);
  const enter = () => {
    setTyped(null);
    try {
      if (typed !== null && typed.trim() !== text) onEnter(typed.trim());
    } catch (error) {
      complain(error);
    }
  };
  return (
    <input
      type="text"
      aria-label={label}
      className={className}
      spellCheck={false}
      placeholder={hint}
      title={text.length > 10 ? text : undefined}
      value={typed ?? text}
      onChange={(event) => setTyped(event.target.value)}
      onFocus={(event) => className?.includes("amount") && event.target.select()}
      onBlur={enter}
      onKeyDown={(event) => {
        if (event.key === "Enter") event.currentTarget.blur();
        if (event.key === "Escape") setTyped(null);
      }}
    />
  );
}

const shownText = ({ number, symbol }: Amount) => `${number}${/^%?$/.test(symbol) ? "" : " "}${symbol}`;

/** `count` is how many things it can number, where that is known. */
export function AmountField({ param, value, onChange, count }: Control & { count?: number }): ReactElement {
  const amount = shownAmount(param, value);
  const symbol = amount?.symbol ?? param.shown_in ?? baseSymbol(param.unit);
  // The range holds still during a drag, though the scene's size may not.
  const held = useRef<{ range: [number, number]; gesture: string } | null>(null);
  const range = count === undefined ? sliderRange(param, symbol, amount?.number ?? 0) : [0, Math.max(count - 1, 0)];
  const [least = 0, most = 1] = held.current?.range ?? range;
  const step = param.type === "integer" ? 1 : 10 ** Math.floor(Math.log10((most - least) / 100));
  const share = clamp(((amount?.number ?? least) - least) / (most - least || 1), 0, 1);
  return (
    <div className="amounts">
      <input
        type="range"
        aria-label={`${param.label} slider`}
        className={amount ? undefined : "unset"}
        style={{ backgroundSize: `${100 * share}% 3px, 100% 3px` }}
        min={least}
        max={most}
        step={step}
        value={amount?.number ?? least}
        onPointerDown={() => (held.current = { range: [least, most], gesture: newGesture() })}
        onPointerUp={() => (held.current = null)}
        onChange={(event) =>
          onChange(spell({ number: rounded(event.target.valueAsNumber, 9), symbol }), held.current?.gesture)
        }
      />
      <TextField
        label={param.label}
        className="amount"
        hint="none"
        text={amount ? shownText(amount) : textOf(value)}
        onEnter={(text) => onChange(typedValue(param, text, symbol))}
      />
    </div>
  );
}

/** A lane is in the unit that `old` shows in. It stays a bare number where that means the same. */
function typedLane(param: Param, text: string, old: Value): Value {
  const amount = typedAmount(text);
  if (!amount) return text;
  const shown = shownAmount(param, old)?.symbol ?? "";
  const isBare = shown === baseSymbol(param.unit) && !parseAmount(old)?.symbol;
  return spell({ ...amount, symbol: amount.symbol || (isBare ? "" : shown) });
}

/** One lane that is a formula makes an expression of them all. */
function vectorOf(lanes: Value[]): Value {
  const hasFormula = lanes.some((lane) => !parseAmount(lane) && isFormula(textOf(lane)));
  return hasFormula ? { expr: `(${lanes.map(textOf).join(", ")})` } : lanes;
}

export function VectorField({ param, value, onChange }: Control): ReactElement {
  const bare = (lane: Value) => (parseAmount(lane)?.symbol === "" ? Number(lane) : lane);
  // A default comes as one text.
  const lanes = Array.isArray(value) ? value : lanesOf(value).map(bare);
  const whole = (text: string): Value | null => {
    const parts = text.split(/\s*[,;]\s*|\s+(?=[-\d.])/);
    if (text.includes("(")) return { expr: text };
    if (parts.length === 3) return vectorOf(parts.map((part) => typedLane(param, part, 0)));
    return text ? typedLane(param, text, 0) : null;
  };
  if (lanes.length !== 3) {
    const hint = `x, y, z${param.shown_in ? ` in ${param.shown_in}` : ""}`;
    return <TextField label={param.label} text={textOf(value)} hint={hint} onEnter={(text) => onChange(whole(text))} />;
  }
  const enter = (index: number, text: string) => {
    const isWhole = param.words.includes(text) || /^[^,(]+,[^,]+,[^,]+$/.test(text);
    if (isWhole) onChange(whole(text));
    else if (text) onChange(vectorOf(lanes.with(index, typedLane(param, text, lanes[index] ?? 0))));
  };
  return (
    <div className="lanes">
      {["x", "y", "z"].map((axis, index) => {
        const amount = shownAmount(param, lanes[index]);
        return (
          <TextField
            key={axis}
            label={`${param.label} ${axis}`}
            className={`amount axis-${axis}`}
            text={amount ? shownText(amount) : textOf(lanes[index])}
            onEnter={(text) => enter(index, text)}
          />
        );
      })}
    </div>
  );
}

export function SwitchField({ param, value, onChange }: Control): ReactElement {
  return (
    <label className="switch">
      <input
        type="checkbox"
        aria-label={param.label}
        checked={isOn(value)}
        onChange={(event) => onChange(event.target.checked)}
      />
      {param.words.includes(textOf(value)) && <small>{textOf(value)}</small>}
    </label>
  );
}

export function ChoiceField({ param, value, onChange }: Control): ReactElement {
  const chosen = choiceOf(param, value);
  const isKnown = param.choices.some((choice) => choice.name === chosen);
  return (
    <select
      aria-label={param.label}
      value={chosen}
      onChange={({ target }) => (onChange(target.value || null), target.blur())}
    >
      {(!isKnown || param.default === "") && (
        <option value={isKnown ? "" : chosen}>{(!isKnown && chosen) || "Not set"}</option>
      )}
      {param.choices.map(({ name, label }) => (
        <option key={name} value={name}>
          {label}
        </option>
      ))}
    </select>
  );
}

export function ColorField({ param, value, onChange }: Control): ReactElement {
  const [text, gesture] = [textOf(value), useRef("")];
  return (
    <div className="picked">
      <TextField label={param.label} text={text} hint="none" onEnter={(text) => onChange(text || null)} />
      <input
        type="color"
        aria-label={`${param.label} swatch`}
        value={/^#[0-9a-f]{6}$/i.test(text) ? text : "#cccccc"}
        onFocus={() => (gesture.current = newGesture())}
        onChange={(event) => onChange(event.target.value, gesture.current)}
      />
    </div>
  );
}
