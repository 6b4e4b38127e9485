// A click on the model that says where it is hit.

import * as three from "three";

import type { Point } from "../model/protocol";
import { edit } from "../model/server";
import { aiming } from "../model/shots";
import { get, goTo, set, timelineOf } from "../model/store";
import { useShown } from "./follow";
import { ROW } from "./shading";
import type { Stage } from "./stage";

/** A hit is aimed at the model as it stands at the start, so a shot is wound back first. */
async function rewind(stage: Stage): Promise<void> {
  const { first } = timelineOf(get());
  const isThere = () => !useShown.getState().scene?.reel || useShown.getState().frame === first;
  set({ isPlaying: false });
  goTo(first);
  while (!isThere() && get().frame === first) await stage.draw(true);
  await stage.draw();
}

/** The level direction into the surface at a pixel, from its slope across the screen. */
function inward(stage: Stage, [x, y]: Point, ray: three.Vector3): three.Vector3 {
  const REACH = 4;
  const [left, right] = [x - REACH, x + REACH].map((side) => stage.pointAt(side, y)?.point);
  return left && right ? new three.Vector3(0, 1, 0).cross(right.sub(left)) : ray;
}

export async function aimAt(stage: Stage, [x, y]: Point): Promise<void> {
  const { isPlaying, frame } = get();
  await rewind(stage);
  const [batch = 0, row = 0] = stage.pick(x, y) ?? [];
  const seen = stage.pointAt(x, y);
  const { scene } = useShown.getState();
  const aim = aiming(get());
  if (!seen || !scene || !aim) return set({ isPlaying, frame });

  const point = seen.point.add(new three.Vector3(...scene.origin));
  // A still piece may have been spread out from its place.
  if (scene.still) point.sub(new three.Vector3().fromArray(stage.batches.drawn[batch]?.rows ?? [], ROW * row));
  edit(aim(point.toArray(), inward(stage, [x, y], seen.ray).toArray()));
  set({ isPlaying: scene.reel !== null });
}
