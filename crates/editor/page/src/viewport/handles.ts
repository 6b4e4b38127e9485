// Handles for the points of the graph: lights and helpers always, and those of the selected node.

import * as three from "three";
import { TransformControls } from "three/addons/controls/TransformControls.js";

import { put } from "../model/actions";
import { kindOf } from "../model/outline";
import type { Member, Param, Value } from "../model/protocol";
import { edit, newGesture } from "../model/server";
import { frameOf, get, set, type Store, useStore } from "../model/store";
import { inSi, isShown, keysOf, lanesOf, sample, valueOf, withKey } from "../model/values";
import { itemsOf } from "../panel/pickers";
import { useShown } from "./follow";
import type { Stage } from "./stage";

interface Spot {
  name: string;
  member: Member;
  at: three.Vector3;
  /** Which way it shines. */
  aim: three.Vector3 | null;
  write: (point: Value, gesture: string) => void;
}

const PLACES = ["position", "target", "centre", "at"];

function pointOf(param: Param, value: Value, frame: number): three.Vector3 | null {
  const keys = keysOf(value);
  const lanes = lanesOf(keys.length ? sample(param, keys, frame) : value).flatMap(
    (lane) => inSi(param.unit, lane) ?? [],
  );
  return lanes.length === 3 ? new three.Vector3(...lanes) : null;
}

function spotsOf(store: Store, member: Member): Spot[] {
  const [kind, frame] = [kindOf(store.graph, member), frameOf(store)];
  const params = kind.params.filter((param) => isShown(kind, member.values, param));
  const vector = (key: string) =>
    params.filter((it) => it.key === key).map((it) => pointOf(it, valueOf(member.values, it), frame))[0];
  const keyed = (old: Value, point: Value) => (keysOf(old).length ? withKey(keysOf(old), frame, point) : point);
  const isChosen = store.selected.includes(member.id) || ["light", "node"].includes(member.kind);
  return params.flatMap((param) => {
    const value = valueOf(member.values, param);
    const isPlace = isChosen && param.type === "vector" && param.unit === "length" && PLACES.includes(param.key);
    const items = param.type === "points" ? itemsOf(param, value) : isPlace ? [value] : [];
    return items.flatMap((item, index): Spot[] => {
      const at = pointOf(param, item, frame);
      if (!at) return [];
      const shines = member.kind === "light" && param.key === "position";
      const aim = shines ? (vector("target")?.sub(at) ?? vector("direction") ?? null) : null;
      const write = (point: Value, gesture: string) =>
        edit(
          [put(member.id, param.key, isPlace ? keyed(item, point) : items.with(index, keyed(item, point)))],
          gesture,
        );
      return [{ name: `${member.id}.${param.key}.${index}`, member, at, aim, write }];
    });
  });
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
      const digits = Math.max(0, 3 - Math.floor(Math.log10(get().size)));
      const point = this.grip.position.clone().add(this.origin()).toArray();
      this.active?.write(
        point.map((lane) => Number(lane.toFixed(digits))),
        this.gesture,
      );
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
    const hit = this.spots.find(({ at }) => {
      const seen = at.clone().sub(this.origin()).project(camera);
      return (
        seen.z < 1 &&
        Math.hypot(((seen.x + 1) / 2) * canvas.clientWidth - x, ((1 - seen.y) / 2) * canvas.clientHeight - y) < 14
      );
    });
    if (!hit) return false;
    this.active = hit;
    const owner = get().graph.nodes.find((node) => node.rules.includes(hit.member));
    set({ scope: owner?.id ?? null, selected: [hit.member.id] });
    return true;
  }

  private refresh(): void {
    const store = get();
    const rules = store.graph.members.get(store.state?.result?.viewed ?? "")?.rules ?? [];
    const chosen = store.graph.nodes.filter((node) => store.selected.includes(node.id));
    this.spots = [...rules, ...chosen].flatMap((member) => spotsOf(store, member));
    const own = this.spots.filter((spot) => store.selected.includes(spot.member.id));
    this.active = own.find((spot) => spot.name === this.active?.name) ?? own[0];
    const signature = JSON.stringify([
      this.active?.name,
      store.size,
      this.origin(),
      this.spots.map((it) => [it.at, it.aim]),
    ]);
    if (signature === this.signature) return;
    this.signature = signature;
    for (const mark of [...this.marks.children] as three.Mesh<three.BufferGeometry, three.Material>[]) {
      for (const part of [mark.removeFromParent().geometry, mark.material]) part.dispose();
    }
    for (const { member, at, aim } of this.spots) {
      const color = member.kind === "light" ? 0xffd45e : 0xe58cff;
      const mark = new three.Mesh(
        new three.OctahedronGeometry(store.size / 60),
        new three.MeshBasicMaterial({ color, depthTest: false }),
      );
      const ray = new three.BufferGeometry().setFromPoints([
        new three.Vector3(),
        aim?.clone().setLength(store.size / 3) ?? new three.Vector3(),
      ]);
      for (const object of [mark, new three.Line(ray, new three.LineBasicMaterial({ color }))]) {
        object.position.copy(at).sub(this.origin());
        this.marks.add(object);
      }
    }
    if (!this.active) this.controls.detach();
    else if (!this.controls.dragging)
      this.controls.attach(this.grip).object.position.copy(this.active.at).sub(this.origin());
    void this.stage.draw(true);
  }
}
