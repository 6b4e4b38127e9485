// The keys of the selected rule, on the timeline. A diamond stands for all of its keys at one time.

import type { PointerEvent, ReactElement } from "react";

import { put } from "../model/changes";
import { clamp } from "../model/numbers";
import { kindOf } from "../model/outline";
import type { Edit, Value } from "../model/protocol";
import { edit, newGesture } from "../model/server";
import { isShotInHand } from "../model/shots";
import { chooseKey, keyFrameOf, timelineOf, useStore } from "../model/store";
import { frameOfKey, freeFrame, isAtFrame, type Key, keysOf, withKeyMoved, withoutKey } from "../model/values";
import { useDeleteKey } from "../shell/keys";
import { nudge } from "../shell/pointer";

/** A list of points may have a curve for each. */
const keysIn = (value: Value | undefined): Key[] => (Array.isArray(value) ? value.flatMap(keysIn) : keysOf(value));

function withCurves(value: Value, frame: number, change: (keys: Key[]) => Value): Value {
  if (Array.isArray(value)) return value.map((item) => withCurves(item, frame, change));
  return keysOf(value).some((key) => isAtFrame(key, frame)) ? change(keysOf(value)) : value;
}

export function TimelineKeys(): ReactElement {
  const graph = useStore((store) => store.graph);
  const id = useStore((store) => store.selected.at(-1) ?? store.scope);
  const isShot = useStore(isShotInHand);
  const { first, last } = useStore(timelineOf);
  const current = useStore(keyFrameOf);
  const span = Math.max(last - first, 1);

  const members = [...graph.members.values()].filter((member) => isShot || member.id === id);
  const tracks = members.flatMap((member) =>
    kindOf(graph, member).params.flatMap(({ key, type }) => {
      const value = member.values[key];
      return value !== undefined && type !== "gradient" && keysIn(value).length ? [{ id: member.id, key, value }] : [];
    }),
  );
  const frames = [...new Set(tracks.flatMap((track) => keysIn(track.value).map(frameOfKey)))].sort((a, b) => a - b);
  const editsAt = (frame: number, change: (keys: Key[]) => Value): Edit[] =>
    tracks.map(({ id, key, value }) => put(id, key, withCurves(value, frame, change)));
  const ownsDelete = useDeleteKey(() => edit(editsAt(current, (keys) => withoutKey(keys, current))));

  const grab = (event: PointerEvent, from: number) => {
    const gesture = newGesture();
    const track = event.currentTarget.parentElement;
    const move = (across: number) => {
      const wanted = clamp(clamp(from, first, last) + across * span, first, last);
      const to = across ? freeFrame(frames, from, wanted) : from;
      edit(
        editsAt(from, (keys) => withKeyMoved(keys, from, to)),
        gesture,
      );
      chooseKey(to);
    };
    event.stopPropagation();
    chooseKey(from);
    if (track) nudge(event, track, move);
  };
  return (
    <>
      {frames.map((frame, index) => (
        <i
          key={index}
          className={[
            "keyframe",
            Math.abs(frame - current) < 0.01 && "current",
            frame !== clamp(frame, first, last) && "beyond",
          ]
            .filter(Boolean)
            .join(" ")}
          title={`Key at frame ${frame}`}
          style={{ left: `${100 * clamp((frame - first) / span, 0, 1)}%` }}
          onPointerDown={(event) => grab(event, frame)}
          {...ownsDelete}
        />
      ))}
    </>
  );
}
