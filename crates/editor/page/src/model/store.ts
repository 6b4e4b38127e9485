// All that the page knows: the server's state, the edits on their way to it, and what the artist is looking at.

import { create } from "zustand";

import { clamp } from "./numbers";
import { applied, endsIn, type Graph, graphOf, idOf, kindOf, ownerOf } from "./outline";
import type { Command, Declarations, State, Timeline, Vector } from "./protocol";

export type ColorBy = "material" | "piece" | "sensor" | "stress";

export interface Question {
  text: string;
  answers: { label: string; run: () => void }[];
}

export interface Store {
  declarations: Declarations;
  state: State | null;
  /** The commands that the server has not answered yet. */
  queue: Command[];
  /** The server's graph, with the queue's edits. */
  graph: Graph;
  isLost: boolean;
  complaint: string | null;
  /** News that is no fault. */
  remark: string | null;
  question: Question | null;
  uploading: string | null;
  /** The simulation that is open. */
  scope: string | null;
  selected: string[];
  pinned: string | null;
  frame: number;
  /** The frame of the chosen key, which may lie between two frames or outside the range. */
  keyFrame: number | null;
  /** The editor of keys or stops that was last clicked, if the last click was in one. Delete is then its own. */
  keyOwner: string | null;
  isPlaying: boolean;
  /** How far the viewport moves still pieces apart, as a share of their distance from the centre. */
  spread: number;
  showsAnchors: boolean;
  /** The viewport shows the latest result, at `frame`. */
  isDrawn: boolean;
  /** The number of the result that it shows. */
  drawnAs: number;
  /** The diagonal of the scene, which sliders of lengths go by. */
  size: number;
  /** The box of the scene at its start. */
  bounds: [Vector, Vector] | null;
}

const declarations: Declarations = { kinds: [], timeline: [], units: {}, examples: [], models: [], other_files: [] };

export const useStore = create<Store>(() => ({
  declarations,
  state: null,
  queue: [],
  graph: graphOf({ values: {}, nodes: [], layout: {} }, declarations),
  isLost: false,
  complaint: null,
  remark: null,
  question: null,
  uploading: null,
  scope: null,
  selected: [],
  pinned: null,
  frame: 0,
  keyFrame: null,
  keyOwner: null,
  isPlaying: false,
  spread: 0,
  showsAnchors: false,
  isDrawn: false,
  drawnAs: 0,
  size: 1,
  bounds: null,
}));

export const { getState: get, setState: set } = useStore;

/** Takes a new state or queue, and lets go of nodes that are gone. */
export function update(state: State, queue: Command[]): void {
  const old = get();
  const isSame = old.queue === queue && JSON.stringify(old.state?.document) === JSON.stringify(state.document);
  const edits = queue.flatMap((command) => (command.do === "edit" ? command.edits : []));
  const graph = isSame ? old.graph : graphOf(applied(state.document, edits), old.declarations);
  const kept = (id: string | null) =>
    id !== null && graph.members.has(id) && old.state?.document.opening === state.document.opening ? id : null;
  const selected = old.selected.every(kept) ? old.selected : old.selected.filter(kept);
  set({ state, queue, graph, selected, scope: kept(old.scope), pinned: kept(old.pinned) });
  if (old.state?.document.opening !== state.document.opening) set({ isPlaying: false, spread: 0, question: null });
}

/** The node whose result is wanted in the viewport. Without one, the server shows the graph's result. */
export function wantedView({ pinned, selected, scope, graph }: Store): string | null {
  const id = pinned ?? scope ?? selected.at(-1);
  return id === undefined ? null : (ownerOf(graph, id) ?? id);
}

/** The node whose result that is. An end of the graph shows its input. */
export function shownNode(store: Store): string | null {
  const node = store.graph.members.get(wantedView(store) ?? "");
  if (node && kindOf(store.graph, node).outputs.length) return node.id;
  return endsIn(node?.values.input).map(idOf)[0] ?? store.state?.result?.viewed ?? null;
}

/** Whether the server's result is that of the graph as the page shows it. */
export function isCooked(store: Store): boolean {
  const { state, queue, isLost } = store;
  return !isLost && !queue.length && state?.result?.asked === state?.asked && state?.viewed === wantedView(store);
}

const DEFAULT_TIMELINE: Timeline = { fps: 24, first: 0, last: 96 };

export function timelineOf({ state }: Store): Timeline {
  return state?.result?.timeline ?? DEFAULT_TIMELINE;
}

export function frameOf(store: Store): number {
  const { first, last } = timelineOf(store);
  return clamp(store.frame, first, last);
}

/** The frame at which values are shown and keyed. */
export const keyFrameOf = (store: Store): number => store.keyFrame ?? frameOf(store);

export function goTo(frame: number): void {
  const { first, last } = timelineOf(get());
  set({ frame: clamp(Math.round(frame), first, last), keyFrame: null });
}

export function chooseKey(frame: number): void {
  set({ frame: Math.round(frame), keyFrame: frame, isPlaying: false });
}

export function centreOf({ bounds }: Store): Vector {
  const [min, max] = bounds ?? [];
  const middle = (axis: 0 | 1 | 2) => ((min?.[axis] ?? 0) + (max?.[axis] ?? 0)) / 2;
  return [middle(0), middle(1), middle(2)];
}

/** To about a thousandth of the scene's size. */
export function tidyPoint(point: number[]): number[] {
  const digits = clamp(3 - Math.floor(Math.log10(get().size)), 0, 12);
  return point.map((lane) => Number(lane.toFixed(digits)) || 0);
}
