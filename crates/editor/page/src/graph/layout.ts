// Where nodes stand: as the file says, or else in layers from left to right.

import dagre from "@dagrejs/dagre";

import type { Graph } from "../model/outline";
import type { Member, Point } from "../model/protocol";
import { inputsOf, linksIn, outputsOf, shownIn } from "./links";

export const WIDTH = 190;
const GAP = 50;
const MARGIN = 12;

/** With its header, the button of a simulation, and a footer at its tallest. */
function heightOf(graph: Graph, member: Member): number {
  const ports = Math.max(inputsOf(graph, member).length, outputsOf(graph, member).length);
  return 48 + 20 * ports + (member.kind === "simulation" ? 28 : 0) + 42;
}

/** The first place at or below `[x, top]` where `member` covers none of the cards at `places`. */
function clearOf(graph: Graph, places: Map<string, Point>, member: Member, [x, top]: Point): Point {
  let y = top;
  const height = heightOf(graph, member) + MARGIN;
  const column = [...places].filter(([, at]) => Math.abs(at[0] - x) < WIDTH + MARGIN);
  for (const [id, at] of column.sort((a, b) => a[1][1] - b[1][1])) {
    const bottom = at[1] + heightOf(graph, graph.members.get(id) ?? member) + MARGIN;
    if (y < bottom && at[1] < y + height) y = bottom;
  }
  return [x, y];
}

export function placesOf(graph: Graph, scope: string | null): Map<string, Point> {
  const members = shownIn(graph, scope);
  const isOutside = (member: Member) => scope !== null && graph.nodes.includes(member);
  const saved = (member: Member) => (isOutside(member) ? undefined : graph.layout[member.id]);
  const layers = new dagre.graphlib.Graph().setGraph({ rankdir: "LR", ranksep: GAP, nodesep: MARGIN + 2 });
  const links = linksIn(graph, scope);
  for (const member of members) layers.setNode(member.id, { width: WIDTH, height: heightOf(graph, member) });
  for (const { source, target } of links) if (layers.hasNode(source)) layers.setEdge(source, target, {});
  if (!members.every(saved)) dagre.layout(layers);

  const places = new Map<string, Point>();
  for (const member of members) {
    const at = saved(member);
    if (at) places.set(member.id, at);
  }
  for (const member of members.filter((member) => !saved(member))) {
    const { x = 0, y = 0 } = layers.node(member.id) as { x?: number; y?: number };
    const laidOut: Point = [Math.round(x - WIDTH / 2), Math.round(y - heightOf(graph, member) / 2)];
    // A node from outside has no place of its own in a simulation, so it goes before the rule that it feeds.
    const fed = isOutside(member) && graph.layout[links.find((link) => link.source === member.id)?.target ?? ""];
    places.set(member.id, clearOf(graph, places, member, fed ? [fed[0] - WIDTH - GAP, fed[1]] : laidOut));
  }
  return places;
}

/** A place for `member` to the right of `beside`, or of all. */
export function freeSpot(graph: Graph, scope: string | null, member: Member, beside = ""): Point {
  const places = placesOf(graph, scope);
  const at = places.get(beside) ?? [...places.values()].sort((a, b) => a[0] - b[0]).at(-1);
  return at ? clearOf(graph, places, member, [at[0] + WIDTH + GAP, at[1]]) : [0, 0];
}

/** A place for a copy of the card at `at`, below it and any others. It is added to `places`. */
export function spotBelow(graph: Graph, places: Map<string, Point>, member: Member, copy: string, at: Point): Point {
  const spot = clearOf(graph, places, member, at);
  places.set(copy, spot);
  return spot;
}
