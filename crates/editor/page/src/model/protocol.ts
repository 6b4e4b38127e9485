// What the page and the server say to each other.

/** A value as the graph file holds it. */
export type Value = string | number | boolean | Value[] | Form;
export interface Form {
  from?: string;
  keys?: Value[][];
  expr?: string;
  group?: Value;
}
export type Values = Record<string, Value | undefined>;
export type Point = [number, number];
export type Vector = [number, number, number];

export interface Param {
  key: string;
  label: string;
  type: string;
  unit: string;
  /** Empty for no value; null if it is required. */
  default: string | null;
  help: string;
  min: number | null;
  max: number | null;
  choices: { name: string; label: string }[];
  words: string[];
  percent_of: string | null;
  shown_in: string | null;
  heading: string | null;
  shown_when: { key: string; values: string[] } | null;
  implied_by: string[];
  /** The key of a parameter whose presets decide this one, unless it is written. */
  preset_by: string | null;
  /** The fact that says how many things it can number. */
  runs_over: string | null;
  /** It is a node's, and yet may have keys. */
  takes_curves: boolean;
  /** What a picker offers for it. */
  picks: string | null;
}

export interface Output {
  name: string;
  type: string;
  unit: string;
  help: string;
}

export interface Kind {
  kind: string;
  label: string;
  help: string;
  rule: boolean;
  params: Param[];
  outputs: Output[];
}

export interface Declarations {
  kinds: Kind[];
  timeline: Param[];
  /** The size of each symbol of each unit. */
  units: Record<string, Record<string, number>>;
  examples: { name: string; about: string }[];
  /** The extensions of models, and of the other files that can be dropped. */
  models: string[];
  other_files: string[];
}

/** A node or a rule. */
export interface Member {
  id: string;
  kind: string;
  values: Values;
  rules: Member[];
}

export interface Outline {
  values: Values;
  nodes: Member[];
  layout: Record<string, Point | undefined>;
}

export interface Document extends Outline {
  name: string;
  /** It rises when another graph is opened. */
  opening: number;
  is_chosen: boolean;
  has_file: boolean;
  is_dirty: boolean;
  is_restored: boolean;
  has_conflict: boolean;
  can_undo: boolean;
  can_redo: boolean;
  trouble: string | null;
}

export interface Status {
  errors: { key: string; text: string }[];
  notes: string[];
  facts: Record<string, unknown>;
  waits_for: string | null;
}

export interface Paint {
  color: Vector;
  emission: Vector;
  opacity: number;
  cutoff: number;
  is_glass: boolean;
  metal: number;
  roughness: number;
  image: number | null;
  wrap: [number, number];
}

/** Shapes that are drawn together. Numbers other than counts are those of blobs. */
export interface Batch {
  slots: number;
  points: number;
  corners: number;
  normals: number | null;
  uvs: number | null;
  colors: number | null;
  measures: number;
  runs: { triangles: number; paint: Paint }[];
}

export interface Scene {
  /** Everything is sent relative to this point. */
  origin: Vector;
  bounds: [Vector, Vector] | null;
  batches: Batch[];
  /** For a mesh. */
  still: { rows: number; faces: number; has_pieces: boolean } | null;
  /** For a simulation. */
  reel: { id: number; played: number; cached: number; levels: number[] | null; floor: number | null } | null;
}

export interface Timeline {
  fps: number;
  first: number;
  last: number;
}

export interface Result {
  asked: number;
  viewed: string | null;
  timeline: Timeline;
  statuses: Record<string, Status | undefined>;
  /** Why there is no scene. */
  obstacle: string | null;
  scene: Scene | null;
}

export interface Task {
  name: string;
  done: number;
  total: number;
}

export interface Export {
  task: Task | null;
  files: string[];
  notes: string[];
  error: string | null;
  /** The files that it would replace, if it waits for leave to do so. */
  existing: string[];
  id: string | null;
}

export interface State {
  /** The browser's tab that edits. */
  tab: string | null;
  serial: number;
  document: Document;
  viewed: string | null;
  /** The result is current when it carries this number. */
  asked: number;
  result: Result | null;
  task: Task | null;
  export: Export | null;
}

export type Edit =
  | { op: "add"; id: string; kind: string; owner: string | null }
  | { op: "put"; id: string; key: string; value: Value | null }
  | { op: "remove"; id: string }
  | { op: "place"; id: string; at: Point | null }
  | { op: "shift"; id: string; later: boolean };

export type Command =
  | { do: "edit"; edits: Edit[]; gesture: string | null }
  | { do: "undo" | "redo" | "view" | "revert" | "dismiss" | "attend" }
  | { do: "save"; name: string | null }
  | { do: "export"; id: string | null; asks: boolean }
  | { do: "open"; path: string | null; is_beside?: boolean }
  | { do: "example"; name: string }
  | { do: "start"; model: string; is_new: boolean }
  | { do: "shot"; command: string; model: string; out: string; flags: Record<string, string> };
