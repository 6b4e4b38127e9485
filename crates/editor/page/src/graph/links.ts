// The ports of nodes and the links between them, in one scope: the graph itself, or a simulation.

import { endsIn, fits, type Graph, groupOf, idOf, isEmpty, isWire, kindOf, membersIn, namesIn } from "../model/outline";
import type { Member, Param } from "../model/protocol";

/** The output that stands for a rule's group, and the input that stands for any parameter without a port. */
export const GROUP = ":group";
export const ANY = ":any";

export interface Port {
  id: string;
  label: string;
  type: string;
  help: string;
}

export interface Link {
  source: string;
  output: string;
  target: string;
  input: string;
  type: string;
  /** The member and the key that hold it, and the wire's end or the group's name there. */
  holder: Member;
  key: string;
  end: string;
}

function linksInto(graph: Graph, holder: Member, param: Param, siblings: Member[]): Link[] {
  const [value, { key }] = [holder.values[param.key], param];
  const base = { target: holder.id, input: key, holder, key };
  const wires = endsIn(value).flatMap((end) => {
    const source = graph.members.get(idOf(end));
    const outputs = source ? kindOf(graph, source).outputs : [];
    const named = outputs.find((it) => end === `${idOf(end)}.${it.name}`);
    const output = named ?? outputs.find((it) => fits(param, it)) ?? outputs[0];
    return output ? [{ ...base, source: idOf(end), output: output.name, type: output.type, end }] : [];
  });
  const groups = (param.type === "particles" ? namesIn(value) : []).flatMap((end) =>
    siblings
      .filter((rule) => rule !== holder && groupOf(graph, rule) === end)
      .map((rule) => ({ ...base, source: rule.id, output: GROUP, type: "group", end })),
  );
  return [...wires, ...groups];
}

export function linksIn(graph: Graph, scope: string | null): Link[] {
  const members = membersIn(graph, scope);
  const into = (member: Member) => kindOf(graph, member).params.flatMap((it) => linksInto(graph, member, it, members));
  const fromOutside = (owner: Member) =>
    owner.rules
      .flatMap(into)
      .filter((link) => graph.nodes.some((node) => node.id === link.source))
      .map((link) => ({ ...link, target: owner.id, input: `${link.target}.${link.key}` }));
  return members.flatMap((member) => [...into(member), ...fromOutside(member)]);
}

/** Inside a simulation, the nodes that feed it show too. */
export function shownIn(graph: Graph, scope: string | null): Member[] {
  const sources = new Set(scope === null ? [] : linksIn(graph, scope).map((link) => link.source));
  return [...graph.nodes.filter((node) => sources.has(node.id)), ...membersIn(graph, scope)];
}

/** A parameter has a port if it is a required wire, or is wired. */
export function inputsOf(graph: Graph, member: Member): Port[] {
  const kind = kindOf(graph, member);
  const hasPort = ({ values }: Member, param: Param) =>
    isWire(param) ? param.default === null || !isEmpty(values[param.key]) : endsIn(values[param.key]).length > 0;
  const own = kind.params.filter((param) => hasPort(member, param)).map((param) => ({ ...param, id: param.key }));
  const ofRules = member.rules.flatMap((rule) =>
    kindOf(graph, rule)
      .params.filter((param) => param.type.startsWith("mesh") && hasPort(rule, param))
      .map((param) => ({ ...param, id: `${rule.id}.${param.key}`, label: rule.id })),
  );
  const any = { id: ANY, label: "…", type: "any", help: "Drop a wire here, and choose what it drives" };
  const source = { id: ANY, label: "Add a mesh", type: "any", help: "A mesh that is dropped here becomes a source" };
  return [...own, ...ofRules, ...(kind.rule ? [any] : member.kind === "simulation" ? [source] : [])];
}

export function outputsOf(graph: Graph, member: Member): Port[] {
  const group = groupOf(graph, member);
  const own = kindOf(graph, member).outputs.map((it) => ({ ...it, id: it.name, label: it.name.replaceAll("_", " ") }));
  const help = "The group that it fills: all of its particles, for as long as they are in it";
  return [...(group === null ? [] : [{ id: GROUP, label: group, type: "group", help }]), ...own];
}
