// Keeps the stage in step with the server's scene and the current frame, and says when it is.

import { create } from "zustand";

import type { Batch, Scene, Vector } from "../model/protocol";
import { fetchBlobs, request } from "../model/server";
import { frameOf, get, isCooked, set, type Store, timelineOf, useStore } from "../model/store";
import type { Frame } from "./batches";
import { MEASURES, ROW } from "./shading";
import type { Stage } from "./stage";

/** What the viewport holds, for the table and the pointer. */
export interface Shown {
  scene: Scene | null;
  rows: Float32Array[];
  frame: number;
}

export const useShown = create<Shown>(() => ({ scene: null, rows: [], frame: 0 }));

/** A frame is the rows of each batch, and then their bends if any has some. */
function split(bytes: ArrayBuffer): Frame {
  let at = 0;
  /** A count of lists, each one's count of floats, and then those floats. */
  const lists = () => {
    if (at === bytes.byteLength) return [];
    const counts = new Uint32Array(bytes, at + 4, new DataView(bytes).getUint32(at, true));
    at += 4 + counts.byteLength;
    return [...counts].map((count) => new Float32Array(bytes, (at += 4 * count) - 4 * count, count));
  };
  return { rows: lists(), bends: lists() };
}

async function fetchFrame({ still, reel }: Scene, frame: number): Promise<Frame> {
  if (reel) return split(await (await request(`frame?reel=${reel.id}&frame=${frame}`)).arrayBuffer());
  const blob = still && (await fetchBlobs([still.rows])).get(still.rows);
  return { rows: blob ? [new Float32Array(blob)] : [], bends: [] };
}

/** The rows of a still mesh, with each piece moved out from the centre. */
async function spreadRows({ batches, bounds }: Scene, [rows]: Float32Array[], spread: number): Promise<Frame> {
  const [measures] = await measuresOf(batches);
  const moved = new Float32Array(rows ?? []);
  for (let slot = 0; ROW * slot < moved.length; slot++) {
    for (const axis of [0, 1, 2] as const) {
      const middle = bounds ? (bounds[0][axis] + bounds[1][axis]) / 2 : 0;
      moved[ROW * slot + axis] = spread * ((measures?.[MEASURES * slot + 2 + axis] ?? 0) - middle);
    }
  }
  return { rows: [moved], bends: [] };
}

/** Stands for what should be in view. Null while the server has not got as far as the frame. */
function wanted(store: Store): string | null {
  const scene = store.state?.result?.scene;
  if (!scene?.reel) return JSON.stringify([scene ?? null, store.spread]);
  const frame = frameOf(store);
  return frame < timelineOf(store).first + scene.reel.played ? `${scene.reel.id}@${frame}` : null;
}

/** Which model is in view: when this changes, the camera may move. */
const subjectOf = ({ state }: Store) =>
  JSON.stringify([
    state?.document.opening,
    state?.document.nodes.filter((it) => it.kind === "import").map((it) => it.values),
    state?.result?.scene?.reel !== null,
    state?.document.nodes.find((it) => it.id === "out")?.values.path,
  ]);

export function follow(stage: Stage): () => void {
  let [drawn, failed, subject, isBusy] = ["", "", "", false];
  const show = async (store: Store) => {
    const scene = store.state?.result?.scene ?? null;
    const old = useShown.getState();
    const hasRows = scene?.still && scene.still.rows === old.scene?.still?.rows;
    const [frame] = await Promise.all([
      scene && !hasRows ? fetchFrame(scene, frameOf(store)) : { rows: scene ? old.rows : [], bends: [] },
      stage.batches.load(scene?.batches ?? []),
    ]);
    const isSpread = scene?.still?.has_pieces && store.spread > 0;
    stage.batches.show(scene?.batches ?? [], isSpread ? await spreadRows(scene, frame.rows, store.spread) : frame);
    if (scene?.bounds) {
      const isNew = store.state?.result?.asked === store.state?.asked && subject !== subjectOf(store);
      const [min, max] = scene.bounds;
      const inWorld = (corner: Vector) => corner.map((lane, axis) => lane + (scene.origin[axis] ?? 0)) as Vector;
      if (String([inWorld(min), inWorld(max)]) !== String(store.bounds)) set({ bounds: [inWorld(min), inWorld(max)] });
      if (isNew) subject = subjectOf(store);
      const still = store.spread > 0 ? "spreads" : "none";
      if (stage.setBounds(scene.bounds, isNew, scene.reel ? "falls" : still) || isNew)
        set({ size: Math.hypot(...max.map((it, axis) => it - (min[axis] ?? 0))) || 1 });
    }
    useShown.setState({ scene, rows: frame.rows, frame: frameOf(store) });
    await stage.draw();
  };
  const step = async () => {
    const store = get();
    const target = wanted(store);
    const isDrawn = isCooked(store) && target === drawn;
    const drawnAs = target === drawn ? (store.state?.result?.asked ?? 0) : store.drawnAs;
    if (isDrawn !== store.isDrawn || drawnAs !== store.drawnAs) return set({ isDrawn, drawnAs });
    if (isBusy || target === null || target === drawn || target === failed) return;
    isBusy = true;
    try {
      await show(store);
      drawn = target;
    } catch {
      // A newer scene has taken its place, or the server is gone. Either is on its way to the store.
      failed = target;
      setTimeout(() => ((failed = ""), void step()), 500);
    }
    isBusy = false;
    void step();
  };
  void step();
  return useStore.subscribe(() => void step());
}

const measured = new Map<number, Float32Array>();

/** For each slot of each batch: its faces, its size, and its centre about its pivot. */
export async function measuresOf(batches: Batch[]): Promise<Float32Array[]> {
  const numbers = batches.map((batch) => batch.measures);
  const fetched = await fetchBlobs(numbers.filter((number) => !measured.has(number)));
  for (const [number, bytes] of fetched) measured.set(number, new Float32Array(bytes));
  for (const number of measured.keys()) if (!numbers.includes(number)) measured.delete(number);
  return numbers.map((number) => measured.get(number) ?? new Float32Array());
}
