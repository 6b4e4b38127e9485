// Draws the bonds and anchors of the current frame over the scene.

import * as three from "three";

import { request } from "../model/server";
import { frameOf, get } from "../model/store";
import { useShown } from "./follow";
import type { Stage } from "./stage";

/** The floats of a bond: its two ends, and 1 if it is an anchor. */
const BOND = 7;
const BOND_COLOR = [1, 1, 1];
const ANCHOR_COLOR = [1, 0.1, 0.06];

function geometryOf(floats: Float32Array): three.BufferGeometry {
  const points: number[] = [];
  const colors: number[] = [];
  for (let at = 0; at < floats.length; at += BOND) {
    const color = floats[at + BOND - 1] ? ANCHOR_COLOR : BOND_COLOR;
    points.push(...floats.subarray(at, at + BOND - 1));
    colors.push(...color, ...color);
  }
  return new three.BufferGeometry()
    .setAttribute("position", new three.Float32BufferAttribute(points, 3))
    .setAttribute("color", new three.Float32BufferAttribute(colors, 3));
}

/** Shows them until the function that it returns is called. */
export function showBonds(stage: Stage): () => void {
  const paint = new three.LineBasicMaterial({ vertexColors: true, depthTest: false });
  const lines = new three.LineSegments(new three.BufferGeometry(), paint);
  let isBusy = false;
  let isStale = false;

  const update = async () => {
    isStale = isBusy;
    if (isBusy) return;
    isBusy = true;
    const reel = useShown.getState().scene?.reel;
    let floats = new Float32Array();
    try {
      if (reel)
        floats = new Float32Array(await (await request(`bonds?reel=${reel.id}&frame=${frameOf(get())}`)).arrayBuffer());
    } catch {
      // A newer scene has taken its place, and will bring its own bonds.
    }
    lines.geometry.dispose();
    lines.geometry = geometryOf(floats);
    stage.canvas.dataset.bonds = String(floats.length / BOND);
    await stage.draw(true);
    isBusy = false;
    if (isStale) void update();
  };

  stage.overlay.add(lines);
  void update();
  const unsubscribe = useShown.subscribe(() => void update());
  return () => {
    unsubscribe();
    stage.overlay.remove(lines);
    lines.geometry.dispose();
    paint.dispose();
    void stage.draw(true);
  };
}
