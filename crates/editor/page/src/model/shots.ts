// The shots that one click starts. The server builds each one's graph as its command does.

import { changed } from "./changes";
import { type Graph, kindOf } from "./outline";
import type { Edit, Member, Param, Vector } from "./protocol";
import { ask, send } from "./server";
import { get, set, type Store, tidyPoint } from "./store";
import { inSi, isShown, lanesOf, textOf } from "./values";

export interface Shot {
  name: string;
  help: string;
  command: string;
  flags: Record<string, string>;
  /** The controls that matter most, each as the ID and the key that the command gives it. */
  controls: string[];
}

function smash(name: string, help: string, flags: Record<string, string>): Shot {
  const hit = ["power", "height", "knock_out", "at", "direction"].map((key) => `hit.${key}`);
  const model = ["shatter.count", "shatter.hollow", "shatter.real_size"];
  return {
    name,
    help,
    command: "smash",
    flags,
    controls: [...hit, ...model, "bonds.anchors", "dust.dust", "sim.time_scale"],
  };
}

export const SHOTS: Shot[] = [
  {
    name: "Explode",
    help: "Its pieces move apart, and close again",
    command: "separate",
    flags: { animate: "1.5s", hold: "0.5s", reassemble: "true" },
    controls: [
      "pieces.by",
      ...["mode", "distance", "animate", "stagger", "hold", "reassemble"].map((key) => `apart.${key}`),
    ],
  },
  {
    name: "Crumble",
    help: "It falls apart bit by bit, even while it moves",
    command: "fragment",
    flags: {},
    controls: [
      "model.clip",
      "source.travel",
      "shatter.count",
      ...["count", "from_to", "thickness", "speed", "threshold"].map((key) => `break.${key}`),
    ],
  },
  {
    name: "Shatter",
    help: "It is cut into solid pieces, which stay in place. Click it for small ones around a blow",
    command: "shatter",
    flags: { substance: "concrete", split: "true" },
    controls: [...["count", "exact_count", "at", "hollow", "seed"].map((key) => `shatter.${key}`), "out.colliders"],
  },
  {
    name: "Slice",
    help: "It is cut by planes. Drag a plane's middle to move it, and its tip to turn it",
    command: "slice",
    flags: { split: "true" },
    controls: ["planes", "grid", "fit", "dowels", "hollow"].map((key) => `slice.${key}`),
  },
  smash("Drop", "It falls, and breaks on the floor", { by: "drop" }),
  smash("Ball", "A wrecking ball goes through it. Click it to aim", { by: "ball" }),
  smash("Bullet", "A bullet goes through it. Click it to aim", { by: "bullet" }),
  smash("Blast", "A charge goes off in it. Click it to place that", { by: "blast" }),
  smash("Collapse", "It loses its foot, and falls by its weight. Click it to say where", {
    by: "weight",
    knock_out: "30%",
  }),
];

/** The nodes and rules that the commands make. */
const OWN_IDS = "model pieces apart shatter slice sim source break bonds hit dust fall floor collide out".split(" ");

/** The shot that a graph is, as far as its IDs tell. */
export function shotOf({ members }: Graph): Shot | undefined {
  const hit = members.get("hit");
  const has = (id: string, kind: string) => members.get(id)?.kind === kind;
  if (!has("model", "import")) return undefined;
  if (hit?.kind === "smash") return SHOTS.find((shot) => shot.flags.by === (hit.values.by ?? "drop"));
  const marks = {
    fragment: has("break", "fragment"),
    separate: has("apart", "explode"),
    shatter: has("shatter", "shatter"),
    slice: has("slice", "slice"),
  };
  const [command] = Object.entries(marks).find(([, isThere]) => isThere) ?? [];
  return SHOTS.find((shot) => shot.command === command);
}

/** Whether the panel shows the shot as a whole, not one of its nodes. */
export const isShotInHand = ({ graph, selected, scope }: Store): boolean =>
  !selected.length && scope === null && shotOf(graph) !== undefined;

export const modelOf = (graph: Graph): Member | undefined =>
  graph.nodes.find((node) => node.kind === "import" && textOf(node.values.path));

export const stemOf = (path: string): string => path.replace(/^.*[/\\]|\.[^./\\]*$/g, "");

function flagsOf(member: Member | undefined, keys: string[]): Record<string, string> {
  const given = keys.map((key) => [key, member?.values[key]] as const);
  return Object.fromEntries(
    given.flatMap(([key, value]) => (/^(string|number|boolean)$/.test(typeof value) ? [[key, textOf(value)]] : [])),
  );
}

/** What the artist has said about the model itself goes on into the next shot. */
async function carriedFlags(graph: Graph, model: Member, { command }: Shot): Promise<Record<string, string>> {
  const flags = flagsOf(model, ["unit", "up", "weld", "clip", model.values.clip === undefined ? "pose" : ""]);
  const isSolid = command === "smash" || command === "shatter";
  const keys = ["substance", "real_size", "hollow", ...(shotOf(graph)?.command === command ? ["count"] : [])];
  if (isSolid) Object.assign(flags, flagsOf(graph.members.get("shatter"), keys));
  if (command !== "shatter" && command !== "slice")
    Object.assign(flags, flagsOf({ ...model, values: graph.values }, ["fps"]));
  // A flag's file would be looked for in the server's folder, not in the graph's.
  if (flags.substance?.includes(".toml")) delete flags.substance;
  if (command === "fragment" && !flags.clip) {
    const [clip] = await ask<string[]>(`names?picks=clips&id=${encodeURIComponent(model.id)}`);
    if (clip !== undefined) flags.clip = clip || "0";
  }
  return flags;
}

/** `more` are flags besides its own. It asks first if the graph has nodes of the artist's. */
export function startShot(shot: Shot, more: Record<string, string> = {}): void {
  const { graph } = get();
  const model = modelOf(graph);
  if (!model) return;
  const start = async () => {
    const path = textOf(model.values.path);
    const flags = { ...shot.flags, ...(await carriedFlags(graph, model, shot)), ...more };
    const isStill = shot.flags.split !== undefined;
    set({
      selected: [],
      scope: null,
      pinned: null,
      frame: 0,
      keyFrame: null,
      isPlaying: !isStill,
      spread: isStill ? 0.2 : 0,
    });
    send({
      do: "shot",
      command: shot.command,
      model: path,
      out: `${stemOf(path)}-${shot.name.toLowerCase()}.glb`,
      flags,
    });
  };
  const others = [...graph.members.keys()].filter((id) => id !== model.id && !OWN_IDS.includes(id));
  if (!others.length) return void start();
  const text = `The shot takes the place of this graph, with ${others.slice(0, 3).join(", ")}. Undo brings it back.`;
  set({ question: { text, answers: [{ label: `Start ${shot.name}`, run: () => void start() }] } });
}

/** A member's parameter, if it applies. */
export function shownParam(graph: Graph, member: Member, key: string): Param | undefined {
  const kind = kindOf(graph, member);
  return kind.params.find((param) => param.key === key && isShown(kind, member.values, param));
}

/** The edits for a click on the model, if that says where it is hit. `inward` leads into the surface there. */
export function aiming(store: Store): ((point: Vector, inward: Vector) => Edit[]) | null {
  const { graph, selected } = store;
  const id = isShotInHand(store) ? { smash: "hit", shatter: "shatter" }[shotOf(graph)?.command ?? ""] : selected.at(-1);
  const member = graph.members.get(id ?? "");
  const at = member && ["smash", "shatter"].includes(member.kind) ? shownParam(graph, member, "at") : undefined;
  if (!member || !at) return null;
  return (point, [x, , z]) => {
    const direction = shownParam(graph, member, "direction");
    const [oldX = 0, , oldZ = 0] = lanesOf(member.values.direction).map((lane) => inSi("plain", lane) ?? 0);
    const level = Math.hypot(x, z);
    // A projectile comes level from the side that was clicked, unless it does so already.
    const isBehind = oldX * x + oldZ * z <= 0.3 * level * Math.hypot(oldX, oldZ);
    const turn =
      direction && isBehind && level
        ? changed(
            member,
            direction,
            [x, 0, z].map((lane) => Math.round((10 * lane) / level) / 10 || 0),
          )
        : [];
    return [...changed(member, at, tidyPoint(point)), ...turn];
  };
}
