// All that the page knows: the server's state, the edits on their way to it, and what the artist is looking at.

import { create } from "zustand";

import { clamp } from "./numbers";
import { applied, ownerOf, type Graph, graphOf } from "./outline";
import type { Command, Declarations, State, Timeline } from "./protocol";

export type ColorBy = "material" | "piece" | "sensor" | "stress";

export interface Store {
  declarations: Declarations;
  state: State | null;
  /** The commands that the server has not answered yet. */
  queue: Command[];
  /** The server's graph, with the queue's edits. */
  graph: Graph;
  isLost: boolean;
  complaint: string | null;
  uploading: string | null;
  /** The simulation that is open. */
  scope: string | null;
  selected: string[];
  pinned: string | null;
  frame: number;
  /** The viewport shows the latest result, at `frame`. */
  isDrawn: boolean;
  /** The number of the result that it shows. */
  drawnAs: number;
  /** The diagonal of the scene, which sliders of lengths go by. */
  size: number;
}

const declarations: Declarations = { kinds: [], timeline: [], units: {}, examples: [], models: [] };

export const useStore = create<Store>(() => ({
  declarations,
  state: null,
  queue: [],
  graph: graphOf({ values: {}, nodes: [], layout: {} }, declarations),
  isLost: false,
  complaint: null,
  uploading: null,
  scope: null,
  selected: [],
  pinned: null,
  frame: 0,
  isDrawn: false,
  drawnAs: 0,
  size: 1,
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
}

/** The node whose result is wanted in the viewport. Without one, the server shows the graph's result. */
export function wantedView({ pinned, selected, scope, graph }: Store): string | null {
  const id = pinned ?? scope ?? selected.at(-1);
  return id === undefined ? null : (ownerOf(graph, id) ?? id);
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
