// A value's keys over time. Drag a key, double-click for a new one, and choose one to type its time.

import { Trash2 } from "lucide-react";
import { type PointerEvent, type ReactElement, useRef, useState } from "react";

import { clamp } from "../model/numbers";
import type { Param, Value } from "../model/protocol";
import { newGesture } from "../model/server";
import { chooseKey, keyFrameOf, timelineOf, useStore } from "../model/store";
import { typedFrame } from "../model/typed";
import * as values from "../model/values";
import { IconButton } from "../shell/IconButton";
import { useDeleteKey } from "../shell/keys";
import { nudge, placeIn } from "../shell/pointer";
import { type Control, TextField } from "./fields";

const [WIDTH, HEIGHT] = [270, 84];

/** Each lane of a value as a height: in SI units, or the place of a choice. */
function heights(param: Param, value: Value): number[] {
  if (param.type === "switch") return [Number(values.isOn(value))];
  if (param.type === "choice") return [param.choices.findIndex((it) => it.name === values.choiceOf(param, value))];
  return values.lanesOf(value).map((lane) => values.inSi(param.unit, lane) ?? 0);
}

function atHeight(param: Param, value: Value, lane: number, wanted: number, span: number): Value {
  if (param.type === "switch") return wanted > 0.5;
  const height = clamp(wanted, param.min ?? -Infinity, param.max ?? Infinity);
  if (param.type === "choice") return param.choices[Math.round(height)]?.name ?? value;
  const lanes = values.lanesOf(value);
  const symbol = values.parseAmount(lanes[lane])?.symbol ?? "";
  const size = values.sizeOf(param.unit, symbol);
  const step = param.type === "integer" ? 1 : 10 ** Math.floor(Math.log10(span / size / 50));
  const moved = values.spell({ number: values.rounded(Math.round(height / size / step) * step, 9), symbol });
  return lanes.length > 1 ? lanes.with(lane, moved) : moved;
}

export function CurveEditor({ param, value, onChange }: Control): ReactElement {
  const { first, last } = useStore(timelineOf);
  const frame = useStore(keyFrameOf);
  const [held, setHeld] = useState<[number, number] | null>(null);
  const plot = useRef<SVGSVGElement>(null);
  const keys = values.keysOf(value);
  const all = keys.flatMap((key) => heights(param, key.value));
  const [least, most] = [Math.min(0, ...all), Math.max(0, ...all)];
  const [low, high] = held ?? [least, most > least ? most : least + 1];
  const frames = keys.map(values.frameOfKey);
  const [start, end] = [Math.min(first, ...frames), Math.max(last, first + 1, ...frames)];
  const x = (frame: number) => (WIDTH * (frame - start)) / (end - start);
  const y = (height: number) => (HEIGHT * (high - height)) / (high - low);
  const frameAt = (across: number) => Math.round(start + clamp(across, 0, 1) * (end - start));
  const isStepped = /switch|choice/.test(param.type);

  const grab = (event: PointerEvent, key: values.Key, lane: number) => {
    const gesture = newGesture();
    const from = values.frameOfKey(key);
    const height = heights(param, key.value)[lane] ?? 0;
    const move = (across: number, down: number) => {
      const to = across ? values.freeFrame(frames, from, clamp(from + across * (end - start), start, end)) : from;
      const value = down ? atHeight(param, key.value, lane, height - down * (high - low), high - low) : key.value;
      onChange(values.withKeyMoved(keys.with(keys.indexOf(key), { ...key, value }), from, to), gesture);
      chooseKey(to);
    };
    chooseKey(from);
    setHeld([low, high]);
    if (plot.current) nudge(event, plot.current, move, () => setHeld(null));
  };
  const line = (lane: number) => {
    const points = keys.map((key) => [x(values.frameOfKey(key)), y(heights(param, key.value)[lane] ?? 0)]);
    const steps = points.map(([x, y]) => (isStepped ? `H${x} V${y}` : `L${x} ${y}`));
    return `M0 ${points[0]?.[1] ?? 0} ${steps.join(" ")} H${WIDTH}`;
  };
  const lanes = heights(param, keys[0]?.value ?? 0).map((_, lane, lanes) =>
    lanes.length > 1 ? `axis-${"xyz"[lane]}` : "axis",
  );
  const current = keys.find((key) => values.isAtFrame(key, frame));
  const retime = (text: string) => {
    const to = typedFrame(text);
    if (keys.some((key) => key !== current && values.isAtFrame(key, to)))
      throw new Error(`Frame ${to} has a key already`);
    onChange(values.withKeyMoved(keys, frame, to));
    chooseKey(to);
  };
  const erase = () => current && onChange(values.withoutKey(keys, frame));
  const ownsDelete = useDeleteKey(erase);
  const symbol = values.shownAmount(param, values.lanesOf(keys[0]?.value)[0])?.symbol ?? "";
  const heightText = (height: number) =>
    param.type === "switch"
      ? ["off", "on"][height]
      : (param.choices[height]?.label ?? `${values.rounded(height / values.sizeOf(param.unit, symbol), 3)} ${symbol}`);
  return (
    <div className="curve" {...ownsDelete}>
      <svg
        ref={plot}
        viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
        aria-label={`${param.label} curve`}
        onDoubleClick={(event) => {
          const to = frameAt(placeIn(event, event.currentTarget)[0]);
          onChange(values.withKey(keys, to, values.sample(param, keys, to)));
          chooseKey(to);
        }}
      >
        <path className="rule" d={`M0 0H${WIDTH} M0 ${HEIGHT / 2}H${WIDTH} M0 ${HEIGHT}H${WIDTH}`} />
        <text y={-5} x={WIDTH} textAnchor="end">
          {heightText(high)}
        </text>
        <text y={HEIGHT - 5} x={WIDTH} textAnchor="end">
          {heightText(low)}
        </text>
        {(["start", "middle", "end"] as const).map((anchor, half) => (
          <text key={anchor} x={(half * WIDTH) / 2} y={HEIGHT + 15} textAnchor={anchor}>
            {values.rounded(start + (half * (end - start)) / 2)}
          </text>
        ))}
        <path className="now" d={`M${x(frame)} -6V${HEIGHT + 6}`} />
        {lanes.map((name, lane) => (
          <g key={name} className={name}>
            <path d={line(lane)} />
            {keys.map((key, index) => (
              <circle
                key={index}
                className={key === current ? "current" : undefined}
                cx={x(values.frameOfKey(key))}
                cy={y(heights(param, key.value)[lane] ?? 0)}
                r={4.5}
                onPointerDown={(event) => grab(event, key, lane)}
              />
            ))}
          </g>
        ))}
      </svg>
      <div className="under">
        {current ? (
          <>
            <small>Key at frame</small>
            <TextField label="Frame of the key" className="amount" text={String(frame)} onEnter={retime} />
            <span className="spring" />
            <IconButton icon={Trash2} label="Delete the key" onClick={erase} />
          </>
        ) : (
          <small>Change the value to set a key at frame {frame}</small>
        )}
      </div>
    </div>
  );
}
