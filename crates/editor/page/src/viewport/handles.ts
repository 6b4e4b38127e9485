// Draws the graph's spots over the scene, and lets one of them be dragged by its arrows.

import * as three from "three";
import { TransformControls } from "three/addons/controls/TransformControls.js";

import { edit, newGesture } from "../model/server";
import { isShotInHand } from "../model/shots";
import { get, set, useStore } from "../model/store";
import { useShown } from "./follow";
import { type Spot, spotsIn } from "./spots";
import type { Stage } from "./stage";

type Mark = three.Mesh<three.BufferGeometry, three.Material> | three.Line<three.BufferGeometry, three.Material>;

/** What is drawn for a spot, about the origin. `size` is the scene's. */
function marksOf({ color, line, normal, toggle }: Spot, size: number): Mark[] {
  const paint = { color, depthTest: false, transparent: true };
  const side = size / 40;
  const shape = toggle ? new three.BoxGeometry(side, side, side) : new three.OctahedronGeometry(size / 60);
  const marks: Mark[] = [new three.Mesh(shape, new three.MeshBasicMaterial(paint))];
  if (line) {
    const ends = new three.BufferGeometry().setFromPoints([new three.Vector3(), line]);
    marks.push(new three.Line(ends, new three.LineBasicMaterial(paint)));
  }
  if (normal) {
    const sheet = new three.PlaneGeometry(0.7 * size, 0.7 * size).lookAt(normal);
    const veil = { color, transparent: true, opacity: 0.2, depthWrite: false, side: three.DoubleSide };
    marks.push(new three.Mesh(sheet, new three.MeshBasicMaterial(veil)));
  }
  return marks;
}

export class Handles {
  private readonly controls: TransformControls;
  private readonly grip = new three.Object3D();
  private readonly marks = new three.Group();
  private readonly stop: (() => void)[];
  private spots: Spot[] = [];
  private active: Spot | undefined;
  private gesture = "";
  private signature = "";

  constructor(private readonly stage: Stage) {
    this.controls = new TransformControls(stage.camera, stage.canvas);
    this.controls.size = 0.9;
    stage.overlay.add(this.marks, this.grip, this.controls.getHelper());
    this.controls.addEventListener("change", () => void stage.draw(true));
    this.controls.addEventListener("dragging-changed", ({ value }) => {
      stage.orbit.enabled = !value;
      this.gesture = newGesture();
    });
    this.controls.addEventListener("objectChange", () => {
      edit(this.active?.move?.(this.grip.position.clone().add(this.origin())) ?? [], this.gesture);
    });
    this.stop = [useStore.subscribe(() => this.refresh()), useShown.subscribe(() => this.refresh())];
  }

  dispose(): void {
    for (const stop of this.stop) stop();
    this.controls.dispose();
  }

  /** Whether the pointer is on the arrows. */
  get isBusy(): boolean {
    return this.controls.axis !== null;
  }

  private origin(): three.Vector3 {
    return new three.Vector3(...(useShown.getState().scene?.origin ?? []));
  }

  /** Takes hold of the handle at a pixel of the canvas, if there is one. */
  click(x: number, y: number): boolean {
    const { camera, canvas } = this.stage;
    const distanceTo = ({ at }: Spot) => {
      const seen = at.clone().sub(this.origin()).project(camera);
      const across = ((seen.x + 1) / 2) * canvas.clientWidth - x;
      return seen.z < 1 ? Math.hypot(across, ((1 - seen.y) / 2) * canvas.clientHeight - y) : Infinity;
    };
    const [hit] = this.spots.filter((spot) => distanceTo(spot) < 14).sort((a, b) => distanceTo(a) - distanceTo(b));
    if (!hit) return this.isBusy;
    if (hit.toggle) {
      edit(hit.toggle());
      return true;
    }
    this.active = hit;
    const owner = get().graph.nodes.find((node) => node.rules.includes(hit.member));
    if (!isShotInHand(get())) set({ scope: owner?.id ?? null, selected: [hit.member.id] });
    this.refresh();
    return true;
  }

  private refresh(): void {
    const store = get();
    this.spots = spotsIn(store);
    const isShot = isShotInHand(store);
    const own = this.spots.filter((spot) => spot.move && (isShot || store.selected.includes(spot.member.id)));
    // The arrows of a shot's hit would be in the way of the next click, so they come only when it is asked for.
    this.active = own.find((spot) => spot.name === this.active?.name) ?? own.find((spot) => !isShot || spot.normal);
    const looks = this.spots.map(({ at, line, color }) => [at, line, color]);
    const signature = JSON.stringify([this.active?.name, store.size, this.origin(), looks]);
    if (signature === this.signature) return;
    this.signature = signature;
    for (const mark of [...this.marks.children] as Mark[]) {
      for (const part of [mark.removeFromParent().geometry, mark.material]) part.dispose();
    }
    for (const spot of this.spots) {
      for (const mark of marksOf(spot, store.size)) {
        mark.position.copy(spot.at).sub(this.origin());
        this.marks.add(mark);
      }
    }
    if (!this.active) this.controls.detach();
    else if (!this.controls.dragging)
      this.controls.attach(this.grip).object.position.copy(this.active.at).sub(this.origin());
    void this.stage.draw(true);
  }
}
