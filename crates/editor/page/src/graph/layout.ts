// Where nodes stand: as the file says, or else in layers from left to right.

import dagre from "@dagrejs/dagre";

import type { Graph } from "../model/outline";
import type { Member, Point } from "../model/protocol";
import { inputsOf, linksIn, outputsOf, shownIn } from "./links";

const WIDTH = 190;
const GAP = 50;

const heightOf = (graph: Graph, member: Member) =>
  62 + 20 * Math.max(inputsOf(graph, member).length, outputsOf(graph, member).length);

export function placesOf(graph: Graph, scope: string | null): Map<string, Point> {
  const members = shownIn(graph, scope);
  const isOutside = (member: Member) => scope !== null && graph.nodes.includes(member);
  const saved = (member: Member) => (isOutside(member) ? undefined : graph.layout[member.id]);
  const layers = new dagre.graphlib.Graph().setGraph({ rankdir: "LR", ranksep: GAP, nodesep: 14 });
  const links = linksIn(graph, scope);
  for (const member of members) layers.setNode(member.id, { width: WIDTH, height: heightOf(graph, member) });
  for (const { source, target } of links) if (layers.hasNode(source)) layers.setEdge(source, target, {});
  if (!members.every(saved)) dagre.layout(layers);
  const laidOut = (member: Member): Point => {
    const { x = 0, y = 0 } = layers.node(member.id) as { x?: number; y?: number };
    return [Math.round(x - WIDTH / 2), Math.round(y - heightOf(graph, member) / 2)];
  };
  const places = new Map(members.map((member) => [member.id, saved(member) ?? laidOut(member)]));
  // A node from outside has no place of its own in a simulation, so it goes before the rule that it feeds.
  for (const member of members.filter(isOutside)) {
    const at = graph.layout[links.find((link) => link.source === member.id)?.target ?? ""];
    places.delete(member.id);
    places.set(member.id, at ? clearOf(places, [at[0] - WIDTH - GAP, at[1]]) : laidOut(member));
  }
  return places;
}

function clearOf(places: Map<string, Point>, [x, top]: Point): Point {
  let y = top;
  while ([...places.values()].some((at) => Math.abs(at[0] - x) < WIDTH && Math.abs(at[1] - y) < 120)) y += 20;
  return [x, y];
}

/** To the right of `beside`, or of all. */
export function freeSpot(graph: Graph, scope: string | null, beside = ""): Point {
  const places = placesOf(graph, scope);
  const at = places.get(beside) ?? [...places.values()].sort((a, b) => a[0] - b[0]).at(-1);
  return at ? clearOf(places, [at[0] + WIDTH + GAP, at[1]]) : [0, 0];
}
