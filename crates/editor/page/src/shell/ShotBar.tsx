// The row of shots, over the viewport of a graph that has a model.

import {
  ArrowDownToLine,
  Bomb,
  Building2,
  CircleDot,
  Crosshair,
  Expand,
  Grip,
  type LucideIcon,
  Slice,
  Zap,
} from "lucide-react";
import type { ReactElement } from "react";

import { modelOf, type Shot, shotOf, SHOTS, startShot } from "../model/shots";
import { set, useStore } from "../model/store";

const ICONS: Record<string, LucideIcon> = {
  Explode: Expand,
  Crumble: Grip,
  Shatter: Zap,
  Slice,
  Drop: ArrowDownToLine,
  Ball: CircleDot,
  Bullet: Crosshair,
  Blast: Bomb,
  Collapse: Building2,
};

export function ShotBar(): ReactElement | null {
  const graph = useStore((store) => store.graph);
  if (!modelOf(graph)) return null;
  const current = shotOf(graph);
  // The shot that is open is not started again, which would lose its settings. Its controls come back instead.
  const choose = (shot: Shot) => (shot === current ? set({ selected: [], scope: null }) : startShot(shot));
  return (
    <div className="shots" role="radiogroup" aria-label="Shot">
      {SHOTS.map((shot) => {
        const Icon = ICONS[shot.name] ?? Zap;
        return (
          <button
            key={shot.name}
            className="plain"
            role="radio"
            aria-checked={shot === current}
            title={shot.help}
            onClick={() => choose(shot)}
          >
            <Icon /> {shot.name}
          </button>
        );
      })}
    </div>
  );
}
