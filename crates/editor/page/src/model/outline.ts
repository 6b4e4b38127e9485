// The graph as the page reads it: its members by ID, and their wires.

import type { Declarations, Edit, Form, Kind, Member, Outline, Output, Param, Value } from "./protocol";

export interface Graph extends Outline {
  members: Map<string, Member>;
  kinds: Map<string, Kind>;
}

export function graphOf(outline: Outline, declarations: Declarations): Graph {
  const members = outline.nodes.flatMap((node) => [node, ...node.rules]);
  return {
    ...outline,
    layout: Object.assign(Object.create(null) as Outline["layout"], outline.layout),
    members: new Map(members.map((member) => [member.id, member])),
    kinds: new Map(declarations.kinds.map((kind) => [kind.kind, kind])),
  };
}

/** The outline as the server will have it after `edits`. It may have some of them already. */
export function applied({ values, nodes, layout }: Outline, edits: Edit[]): Outline {
  const outline = structuredClone({ values, nodes, layout });
  const find = (id: string | null) => outline.nodes.flatMap((node) => [node, ...node.rules]).find((it) => it.id === id);
  for (const edit of edits) {
    const member = find(edit.id);
    if (edit.op === "add" && !member) {
      (find(edit.owner)?.rules ?? outline.nodes).push({ id: edit.id, kind: edit.kind, values: {}, rules: [] });
    } else if (edit.op === "put" && edit.key === "id" && member) {
      member.id = String(edit.value);
    } else if (edit.op === "put" && (member || !edit.id)) {
      (member ?? outline).values[edit.key] = edit.value ?? undefined;
    } else if (edit.op === "place") {
      outline.layout[edit.id] = edit.at ?? undefined;
    } else if (edit.op === "remove") {
      outline.nodes = outline.nodes.filter((node) => node !== member);
      for (const node of outline.nodes) node.rules = node.rules.filter((rule) => rule !== member);
    }
  }
  return outline;
}

export function kindOf(graph: Graph, member: Member): Kind {
  const { kind } = member;
  return graph.kinds.get(kind) ?? { kind, label: kind || "No kind", help: "", rule: false, params: [], outputs: [] };
}

/** The simulation that holds a rule. */
export function ownerOf(graph: Graph, id: string): string | null {
  return graph.nodes.find((node) => node.rules.some((rule) => rule.id === id))?.id ?? null;
}

export function membersIn(graph: Graph, scope: string | null): Member[] {
  return scope === null ? graph.nodes : (graph.members.get(scope)?.rules ?? []);
}

export const formOf = (value: Value | undefined): Form =>
  typeof value === "object" && !Array.isArray(value) ? value : {};
export const listOf = (value: Value | undefined): Value[] =>
  value === undefined ? [] : Array.isArray(value) ? value : [value];
export const isBypassed = (member: Member): boolean => member.values.bypass === true;

/** The ends of the wires in a value: `id` or `id.output`. */
export const endsIn = (value: Value | undefined): string[] => listOf(value).flatMap((item) => formOf(item).from ?? []);
export const idOf = (end: string): string => String(end).split(".")[0] ?? "";

/** The names in a list, in text with commas, or in `{ group = ... }`. */
export function namesIn(value: Value | undefined): string[] {
  const items = listOf(formOf(value).group ?? value).filter((item) => typeof item !== "object");
  return items.flatMap((item) => String(item).split(",")).flatMap((name) => name.trim() || []);
}

/** The group that a rule puts particles in. */
export function groupOf(graph: Graph, rule: Member): string | null {
  const param = kindOf(graph, rule).params.find((param) => param.type === "group");
  return (param && String(rule.values[param.key] ?? param.default ?? "")) || null;
}

/** The IDs that a member and its rules are wired to. */
function upstreamOf(member: Member): string[] {
  return [member, ...member.rules].flatMap((one) => Object.values(one.values).flatMap(endsIn)).map(idOf);
}

/** Whether `id` is `other`, or is wired to it by any way. */
export function dependsOn(graph: Graph, id: string, other: string): boolean {
  const reached = new Set([id]);
  for (const each of reached) {
    const member = graph.members.get(each);
    for (const input of member ? upstreamOf(member) : []) reached.add(input);
  }
  return reached.has(other);
}

const NUMERIC = ["switch", "integer", "number", "vector", "number_or_vector", "choice", "unit", "value"];
const CARRIED: Record<string, string[] | undefined> = {
  meshes: ["mesh"],
  mesh_or_clip: ["mesh", "mesh_or_clip"],
  footage: ["mesh", "mesh_or_clip", "footage"],
  points: ["vector", "value"],
  vector: ["vector", "value"],
  number_or_vector: ["number", "integer", "vector", "value"],
  value: NUMERIC,
};

export const isNumeric = (type: string): boolean => NUMERIC.includes(type);
export const isWire = (param: Param): boolean => /^(mesh|meshes|mesh_or_clip|footage|particles)$/.test(param.type);
export const takesSeveral = (param: Param): boolean => /^(meshes|points|lights)$/.test(param.type);

/** Whether a wire from `output` can go to `param`. The server has the last word on units. */
export function fits(param: Param, output: Output): boolean {
  const types =
    CARRIED[param.type] ?? (isNumeric(param.type) ? ["switch", "integer", "number", "value"] : [param.type]);
  const units = [param.unit, output.unit];
  return types.includes(output.type) && (param.unit === output.unit || units.includes("plain"));
}

/** Whether a wire from `source` may go to a parameter of `target`, whatever it carries. */
export function canReach(graph: Graph, source: Member, target: Member): boolean {
  const [from, to] = [ownerOf(graph, source.id), ownerOf(graph, target.id)];
  const makesCycle =
    dependsOn(graph, source.id, target.id) || (from === null && to !== null && dependsOn(graph, source.id, to));
  return (from === null || from === to) && !makesCycle;
}

/** Each end that `param` of `target` can be wired to. */
export function sourcesFor(graph: Graph, target: Member, param: Param): string[] {
  return [...graph.members.values()].flatMap((source) => {
    const { outputs } = kindOf(graph, source);
    const fitting = outputs.filter((output) => fits(param, output));
    if (!fitting.length || !canReach(graph, source, target)) return [];
    return fitting.map((output) => (outputs.length > 1 ? `${source.id}.${output.name}` : source.id));
  });
}

export const isEmpty = (value: Value | undefined): boolean =>
  value === undefined || value === "" || !listOf(value).length;

/** The required inputs that have no wire. */
export function unwired(graph: Graph, member: Member): Param[] {
  return kindOf(graph, member).params.filter(
    (it) => isWire(it) && it.default === null && isEmpty(member.values[it.key]),
  );
}
