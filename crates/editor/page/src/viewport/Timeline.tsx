// Plays and scrubs a simulation. It shows which frames are cached, the level, and the selected rule's keys.

import { Pause, Play, Repeat, SkipBack } from "lucide-react";
import { type PointerEvent, type ReactElement, useEffect, useState } from "react";

import { clamp } from "../model/numbers";
import { frameOf, get, set, timelineOf, useStore } from "../model/store";
import { keysOf } from "../model/values";
import { TextField } from "../panel/fields";
import { IconButton } from "../shell/IconButton";
import { useKeys } from "../shell/keys";
import { drag, placeIn } from "../shell/pointer";

/** Moves on by the clock. It skips frames that take too long to draw, and waits for those not yet simulated. */
function play(loops: boolean, onEnd: () => void): () => void {
  let [due, waiting] = [performance.now(), 0];
  const tick = (now: number) => {
    waiting = requestAnimationFrame(tick);
    const store = get();
    const [{ fps, first, last }, frame] = [timelineOf(store), frameOf(store)];
    const steps = Math.floor(((now - due) * fps) / 1000);
    if (!store.isDrawn || steps < 1) return;
    const ready = first + (store.state?.result?.scene?.reel?.played ?? 0);
    due = frame + steps > ready ? now : due + (1000 * steps) / fps;
    if (frame < last) set({ frame: Math.min(frame + steps, ready, last) });
    else if (loops) set({ frame: first });
    else onEnd();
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

function Track(): ReactElement {
  const reel = useStore((store) => store.state?.result?.scene?.reel);
  const { fps, first, last } = useStore(timelineOf);
  const frame = useStore(frameOf);
  const member = useStore((store) => store.graph.members.get(store.selected.at(-1) ?? ""));
  const [isPlaying, setIsPlaying] = useState(false);
  const [loops, setLoops] = useState(true);
  useEffect(() => (isPlaying ? play(loops, () => setIsPlaying(false)) : undefined), [isPlaying, loops]);
  const go = (to: number) => set({ frame: clamp(Math.round(to), first, last) });
  const toggle = () => {
    if (!isPlaying && frame === last) go(first);
    setIsPlaying(!isPlaying);
  };
  useKeys({
    " ": toggle,
    arrowleft: () => go(frame - 1),
    arrowright: () => go(frame + 1),
    home: () => go(first),
    end: () => go(last),
  });

  const span = Math.max(last - first, 1);
  const x = (frame: number) => `${(100 * (frame - first)) / span}%`;
  const scrub = (event: PointerEvent) => {
    setIsPlaying(false);
    go(first + span * placeIn(event, event.currentTarget)[0]);
    drag(event, event.currentTarget, (across) => go(first + span * across));
  };
  const keyed = Object.values(member?.values ?? {}).flatMap((value) => keysOf(value).map((key) => key.time * fps));
  const levels = reel?.levels ?? [];
  const level = levels[frame - first];
  const line = levels.map((level, index) => `${index},${1 - level}`).join(" ");
  return (
    <div className="timeline" data-cached={reel?.cached ?? 0}>
      <IconButton icon={SkipBack} label="To the start" keys="Home" onClick={() => go(first)} />
      <IconButton icon={isPlaying ? Pause : Play} label={isPlaying ? "Pause" : "Play"} keys="Space" onClick={toggle} />
      <IconButton icon={Repeat} label="Loop" isOn={loops} onClick={() => setLoops(!loops)} />
      <TextField
        label="Current frame"
        className="amount"
        text={String(frame)}
        onEnter={(text) => go(Number(text) || 0)}
      />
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
        {[...new Set(keyed)]
          .filter((at) => at >= first && at <= last)
          .map((at) => (
            <i key={at} className="keyframe" style={{ left: x(at) }} />
          ))}
        <i className="head" style={{ left: x(frame) }} />
      </div>
      <span className="level" title="The share of the sources that is still attached">
        level <b>{level === undefined ? "…" : `${Math.round(100 * level)}%`}</b>
      </span>
    </div>
  );
}

export function Timeline(): ReactElement | null {
  const isSimulation = useStore(
    (store) => store.graph.members.get(store.state?.result?.viewed ?? "")?.kind === "simulation",
  );
  return isSimulation ? <Track /> : null;
}
