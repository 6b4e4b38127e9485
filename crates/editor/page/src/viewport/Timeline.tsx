// Plays and scrubs a simulation. It shows which frames are cached, the level, and the selected rule's keys.

import { Pause, Play, Repeat, SkipBack } from "lucide-react";
import { type PointerEvent, type ReactElement, useEffect, useState } from "react";

import { put } from "../model/changes";
import { edit } from "../model/server";
import { frameOf, get, goTo, set, timelineOf, useStore } from "../model/store";
import { typedAmount, typedFrame } from "../model/typed";
import { TextField } from "../panel/fields";
import { IconButton } from "../shell/IconButton";
import { useKeys } from "../shell/keys";
import { drag, placeIn } from "../shell/pointer";
import { TimelineKeys } from "./TimelineKeys";

/** Moves on by the clock. It skips frames that take too long to draw, and waits for those not yet simulated. */
function play(loops: boolean): () => void {
  let due = performance.now();
  let waiting = 0;
  let reelId = get().state?.result?.scene?.reel?.id;
  const tick = (now: number) => {
    waiting = requestAnimationFrame(tick);
    const store = get();
    const { fps, first, last } = timelineOf(store);
    const frame = frameOf(store);
    const reel = store.state?.result?.scene?.reel;
    // A changed simulation starts again, so its first frames are the first that can be shown.
    if (reel && reel.id !== reelId) {
      reelId = reel.id;
      due = now;
      return goTo(first);
    }
    const steps = Math.floor(((now - due) * fps) / 1000);
    if (!store.isDrawn || !reel || steps < 1) return;
    const ready = first + reel.played - 1;
    due = frame + steps > ready ? now : due + (1000 * steps) / fps;
    if (frame < last) goTo(Math.max(frame, Math.min(frame + steps, ready)));
    else if (loops) goTo(first);
    else set({ isPlaying: false });
  };
  waiting = requestAnimationFrame(tick);
  return () => cancelAnimationFrame(waiting);
}

function ticksOf(first: number, last: number): number[] {
  const rough = Math.max((last - first) / 10, 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const start = Math.ceil(first / step);
  return Array.from({ length: Math.floor((last - step / 4) / step) - start + 1 }, (_, index) => (start + index) * step);
}

/** The range and the rate of the frames, which belong to the graph as a whole. */
function Range(): ReactElement {
  const { fps, first, last } = useStore(timelineOf);
  const setFrames = (text: string) => {
    const ends = text
      .split(/\s*(?:\.\.|(?<=\S)\s*[-–])\s*/)
      .filter(Boolean)
      .map((end) => Math.round(typedFrame(end)));
    edit([put("", "frames", ends.length ? [first, ...ends].slice(-2).join("..") : null)]);
  };
  const setRate = (text: string) => edit([put("", "fps", typedAmount(text)?.number ?? (text || null))]);
  return (
    <>
      <TextField label="Frame range" className="amount range" text={`${first}..${last}`} onEnter={setFrames} />
      <TextField label="Frame rate" className="amount range" text={`${fps} fps`} onEnter={setRate} />
    </>
  );
}

function Track(): ReactElement {
  const reel = useStore((store) => store.state?.result?.scene?.reel);
  const { first, last } = useStore(timelineOf);
  const frame = useStore(frameOf);
  const isPlaying = useStore((store) => store.isPlaying);
  const [loops, setLoops] = useState(true);
  useEffect(() => (isPlaying ? play(loops) : undefined), [isPlaying, loops]);
  const toggle = () => {
    if (!isPlaying && frame === last) goTo(first);
    set({ isPlaying: !isPlaying });
  };
  useKeys({
    " ": toggle,
    arrowleft: () => goTo(frame - 1),
    arrowright: () => goTo(frame + 1),
    home: () => goTo(first),
    end: () => goTo(last),
  });

  const span = Math.max(last - first, 1);
  const x = (frame: number) => `${(100 * (frame - first)) / span}%`;
  const scrub = (event: PointerEvent) => {
    set({ isPlaying: false });
    goTo(first + span * placeIn(event, event.currentTarget)[0]);
    drag(event, event.currentTarget, (across) => goTo(first + span * across));
  };
  const levels = reel?.levels ?? [];
  const level = levels[frame - first];
  const line = levels.map((level, index) => `${index},${1 - level}`).join(" ");
  return (
    <div className="timeline" data-cached={reel?.cached ?? 0}>
      <IconButton icon={SkipBack} label="To the start" keys="Home" onClick={() => goTo(first)} />
      <IconButton icon={isPlaying ? Pause : Play} label={isPlaying ? "Pause" : "Play"} keys="Space" onClick={toggle} />
      <IconButton icon={Repeat} label="Loop" isOn={loops} onClick={() => setLoops(!loops)} />
      <span onFocus={() => set({ isPlaying: false })}>
        <TextField
          label="Current frame"
          className="amount"
          text={String(frame)}
          onEnter={(text) => goTo(typedFrame(text))}
        />
      </span>
      <div className="track" onPointerDown={scrub}>
        <svg viewBox={`0 0 ${span} 1`} preserveAspectRatio="none" aria-label="Level">
          {line && <polygon points={`0,1 ${line} ${span},1`} />}
          <polyline points={line} />
        </svg>
        {ticksOf(first, last).map((tick) => (
          <small key={tick} style={{ left: x(tick) }}>
            {tick}
          </small>
        ))}
        <i
          className="cached"
          title="Cached frames"
          style={{ width: x(first + Math.max((reel?.cached ?? 0) - 1, 0)) }}
        />
        <i className="head" style={{ left: x(frame) }} />
        <TimelineKeys />
      </div>
      <span className="level" title="The share of the sources that is still attached">
        {level !== undefined && (
          <>
            level <b>{Math.round(100 * level)}%</b>
          </>
        )}
      </span>
      <Range />
    </div>
  );
}

export function Timeline(): ReactElement | null {
  const isMoving = useStore(
    ({ graph, state }) =>
      Boolean(state?.result?.scene?.reel) || graph.members.get(state?.result?.viewed ?? "")?.kind === "simulation",
  );
  return isMoving ? <Track /> : null;
}
