// A ramp of grey. Click it for a new stop, drag a stop, and set its level below.

import { ArrowLeftRight, Trash2 } from "lucide-react";
import { type PointerEvent, type ReactElement, useRef, useState } from "react";

import { clamp } from "../model/numbers";
import { formOf, listOf } from "../model/outline";
import type { Value } from "../model/protocol";
import { newGesture } from "../model/server";
import { parseAmount, rounded, textOf } from "../model/values";
import { IconButton } from "../shell/IconButton";
import { useDeleteKey } from "../shell/keys";
import { nudge, placeIn } from "../shell/pointer";
import { AmountField, type Control } from "./fields";

type Stop = [place: number, level: number];

function shareOf(text: string): number {
  const amount = parseAmount(text);
  if (amount) return amount.symbol === "%" ? amount.number / 100 : amount.number;
  // The browser knows the colours' names.
  const context = document.createElement("canvas").getContext("2d");
  if (context) context.fillStyle = text.trim();
  const channel = (at: number) => parseInt(String(context?.fillStyle).slice(at, at + 2), 16) / 255 || 0;
  return rounded(0.2126 * channel(1) + 0.7152 * channel(3) + 0.0722 * channel(5));
}

function stopsOf(value: Value): Stop[] {
  const items = listOf(formOf(value).keys ?? value).map((item) => listOf(item).map(textOf).join("="));
  const texts = items.join(",").split(",");
  const stops = texts.map((text, index): Stop => {
    const [first = "", second] = text.split("=");
    return second === undefined
      ? [index / Math.max(texts.length - 1, 1), shareOf(first)]
      : [shareOf(first), shareOf(second)];
  });
  return stops.sort((a, b) => a[0] - b[0]);
}

const grey = (level: number) => `hsl(0 0% ${100 * clamp(level, 0, 1)}%)`;

export function GradientEditor({ param, value, onChange }: Control): ReactElement {
  const stops = stopsOf(value);
  const [wanted, choose] = useState(0);
  const bar = useRef<HTMLDivElement>(null);
  const chosen = Math.min(wanted, stops.length - 1);
  const [place, level] = stops[chosen] ?? [0, 0];
  const write = (stops: Stop[], gesture?: string) => onChange(stops.map((stop) => stop.join("=")).join(", "), gesture);
  const snapped = (share: number) => Math.round(100 * share) / 100;

  const grab = (event: PointerEvent, stops: Stop[], index: number, gesture: string) => {
    const [least = 0, most = 1] = [stops[index - 1]?.[0], stops[index + 1]?.[0]];
    const [from = 0, level = 0] = stops[index] ?? [];
    const move = (across: number) =>
      write(stops.with(index, [across ? snapped(clamp(from + across, least, most)) : from, level]), gesture);
    event.stopPropagation();
    choose(index);
    if (bar.current) nudge(event, bar.current, move);
  };
  const insert = (event: PointerEvent) => {
    const at = snapped(placeIn(event, event.currentTarget)[0]);
    const index = stops.filter((stop) => stop[0] <= at).length;
    const [from = [0, 0], to = from] = [stops[index - 1] ?? stops[0], stops[index]];
    const between = from[1] + (to[1] - from[1]) * ((at - from[0]) / (to[0] - from[0] || 1));
    const [more, gesture] = [stops.toSpliced(index, 0, [at, snapped(between)]), newGesture()];
    write(more, gesture);
    grab(event, more, index, gesture);
  };
  const setLevel = (typed: Value | null, gesture?: string) => {
    if (typed === null) return;
    if (!parseAmount(typed) && !CSS.supports("color", textOf(typed)))
      throw new Error("A level is a number from 0 to 1");
    write(stops.with(chosen, [place, shareOf(textOf(typed))]), gesture);
  };
  const erase = () => stops.length > 1 && write(stops.toSpliced(chosen, 1));
  const ownsDelete = useDeleteKey(erase);
  const ramp = stops.map(([place, level]) => `${grey(level)} ${100 * place}%`);
  return (
    <div className="gradient" {...ownsDelete}>
      <div
        className="ramp"
        ref={bar}
        aria-label={`${param.label} ramp`}
        style={{ background: `linear-gradient(to right, ${[ramp[0], ...ramp].join()})` }}
        onPointerDown={insert}
      >
        {stops.map(([place, level], index) => (
          <i
            key={index}
            className={index === chosen ? "current" : undefined}
            style={{ left: `${100 * place}%`, background: grey(level) }}
            onPointerDown={(event) => grab(event, stops, index, newGesture())}
          />
        ))}
      </div>
      <div className="under">
        <small>Level</small>
        <AmountField
          param={{ ...param, label: "Level of the stop", type: "number", default: "0", min: 0, max: 1 }}
          value={level}
          onChange={setLevel}
        />
        <IconButton
          icon={ArrowLeftRight}
          label="Reverse"
          onClick={() => write(stops.map(([at, level]): Stop => [rounded(1 - at), level]).reverse())}
        />
        <IconButton icon={Trash2} label="Delete the stop" disabled={stops.length < 2} onClick={erase} />
      </div>
    </div>
  );
}
