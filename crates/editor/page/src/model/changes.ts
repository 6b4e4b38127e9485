// The edits for one change of a value, with those that must follow from it elsewhere in the graph.

import { type Graph, groupOf, kindOf, membersIn, namesIn, ownerOf } from "./outline";
import type { Edit, Member, Param, Value } from "./protocol";
import { get } from "./store";
import { textOf } from "./values";

export const put = (id: string, key: string, value: Value | null): Edit => ({ op: "put", id, key, value });

export function groupsValue(names: string[]): Value | null {
  const [only, ...more] = new Set(names);
  return only === undefined ? null : { group: more.length ? [only, ...more] : only };
}

/** Gives each of `rules` the groups that `replace` puts in the place of those that it runs on. */
export function regrouped(graph: Graph, rules: Member[], replace: (group: string) => string[]): Edit[] {
  return rules.flatMap((rule) =>
    kindOf(graph, rule).params.flatMap(({ key, type }) => {
      const old = type === "particles" ? namesIn(rule.values[key]) : [];
      const names = old.flatMap(replace);
      return names.join() === old.join() ? [] : [put(rule.id, key, groupsValue(names))];
    }),
  );
}

/** The rules that ran on a group follow it to its new name. If another rule still fills the old one, they get both. */
function followingGroup(graph: Graph, rule: Member, name: string): Edit[] {
  const old = groupOf(graph, rule);
  const others = membersIn(graph, ownerOf(graph, rule.id)).filter((other) => other.id !== rule.id);
  const isShared = others.some((other) => groupOf(graph, other) === old);
  return regrouped(graph, others, (group) => (group !== old ? [group] : isShared ? [old, name] : [name]));
}

/** A shot's small pieces lie around its hit, unless Shatter has been given a place of its own. */
function followingHit(graph: Graph, hit: Member, at: Value | null): Edit[] {
  const cutter = graph.members.get("shatter");
  const isAimed = ["ball", "bullet", "blast"].includes(textOf(hit.values.by));
  const isPoint = at === null || Array.isArray(at);
  return cutter && isAimed && isPoint && textOf(cutter.values.at) === textOf(hit.values.at)
    ? [put(cutter.id, "at", at)]
    : [];
}

export function changed({ id }: Member, param: Param, value: Value | null): Edit[] {
  const { graph } = get();
  const member = graph.members.get(id);
  const edits = [put(id, param.key, value)];
  const group = textOf(value ?? param.default ?? "");
  if (member && param.type === "group" && group) edits.push(...followingGroup(graph, member, group));
  if (member?.kind === "smash" && param.key === "at") edits.push(...followingHit(graph, member, value));
  return edits;
}
