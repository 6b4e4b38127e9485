// What the artist does to a graph, each as one step to undo.

import { placesOf, spotBelow } from "../graph/layout";
import { put, regrouped } from "./changes";
import {
  endsIn,
  formOf,
  groupOf,
  idOf,
  isBypassed,
  kindOf,
  listOf,
  membersIn,
  namesIn,
  ownerOf,
  takesSeveral,
} from "./outline";
import type { Edit, Member, Param, Value } from "./protocol";
import { complain, edit } from "./server";
import { get, set } from "./store";
import { itemsOf } from "./values";

export function freeId(wanted: string, taken: Set<string>): string {
  const stem = wanted.replace(/_\d+$/, "");
  let id = stem;
  for (let copy = 2; taken.has(id); copy++) id = `${stem}_${copy}`;
  taken.add(id);
  return id;
}

/** Pins down the nodes that have only been laid out, so that a change of the wires does not move them. */
export function settled(): Edit[] {
  const { graph, scope } = get();
  const loose = [...placesOf(graph, scope)].filter(
    ([id]) => !graph.layout[id] && membersIn(graph, scope).some((it) => it.id === id),
  );
  return loose.map(([id, at]) => ({ op: "place", id, at }));
}

function chosen(): Member[] {
  const { graph, scope, selected } = get();
  return membersIn(graph, scope).filter((member) => selected.includes(member.id));
}

/** The value with each wire's end replaced. Where there is none, the wire goes. */
export function rewired(value: Value, replace: (end: string) => string | null): Value | null {
  if (!endsIn(value).length) return value;
  const items = listOf(value).flatMap<Value>((item) => {
    const end = formOf(item).from;
    const from = end === undefined ? undefined : replace(end);
    return from === undefined ? [item] : from === null ? [] : [{ from }];
  });
  return Array.isArray(value) && items.length ? items : (items[0] ?? null);
}

function rewireAll(members: Member[], replace: (end: string) => string | null): Edit[] {
  return members.flatMap(({ id, values }) =>
    Object.entries(values).flatMap(([key, old]) => {
      const value = old === undefined ? undefined : rewired(old, replace);
      return value === undefined || JSON.stringify(value) === JSON.stringify(old) ? [] : [put(id, key, value)];
    }),
  );
}

/** What ran on a group that nothing fills any more runs on the groups that its deleted rule ran on. */
function healedGroups(gone: Member[]): Edit[] {
  const { graph, scope } = get();
  const rest = membersIn(graph, scope).filter((rule) => !gone.includes(rule));
  const heal = (group: string, seen: Member[] = []): string[] => {
    const fillers = gone.filter((rule) => groupOf(graph, rule) === group);
    if (!fillers.length || rest.some((rule) => groupOf(graph, rule) === group)) return [group];
    const inputs = fillers.filter((rule) => !seen.includes(rule)).flatMap((rule) => namesIn(rule.values.particle));
    return inputs.flatMap((input) => heal(input, [...seen, ...fillers]));
  };
  return regrouped(graph, rest, (group) => heal(group));
}

/** What a deleted node fed is fed by its input instead. */
export function remove(): void {
  const { graph } = get();
  const gone = new Map(
    chosen()
      .flatMap((it) => [it, ...it.rules])
      .map((it) => [it.id, it]),
  );
  const heal = (start: string) => {
    let end: string | undefined = start;
    for (let step = 0; end !== undefined && step <= gone.size; step++) {
      const member = gone.get(idOf(end));
      if (!member) return end;
      end = endsIn(member.values.input)[0];
    }
    return null;
  };
  const rest = [...graph.members.values()].filter((member) => !gone.has(member.id));
  const removals = chosen().map(({ id }): Edit => ({ op: "remove", id }));
  const places = [...gone.keys()].map((id): Edit => ({ op: "place", id, at: null }));
  if (gone.size) edit([...settled(), ...rewireAll(rest, heal), ...healedGroups(chosen()), ...removals, ...places]);
}

export function duplicate(): void {
  const { graph, scope } = get();
  const [originals, taken] = [chosen(), new Set(graph.members.keys())];
  const all = originals.flatMap((member) => [member, ...member.rules]);
  const copies = new Map(all.map((member) => [member.id, freeId(member.id, taken)]));
  const copied = (end: string) => (copies.get(idOf(end)) ?? idOf(end)) + end.slice(idOf(end).length);
  const places = placesOf(graph, scope);
  const edits = all.flatMap((member): Edit[] => {
    const [id, owner, at] = [copied(member.id), ownerOf(graph, member.id), places.get(member.id)];
    const values = Object.entries(member.values);
    return [
      { op: "add", id, kind: member.kind, owner: owner && copied(owner) },
      ...values.map(([key, value]) => put(id, key, value === undefined ? null : rewired(value, copied))),
      { op: "place", id, at: at ? spotBelow(graph, places, member, id, at) : (graph.layout[member.id] ?? null) },
    ];
  });
  if (!edits.length) return;
  edit([...settled(), ...edits]);
  set({ selected: originals.map((member) => copied(member.id)) });
}

export function rename(old: string, id: string): void {
  const { graph, selected, pinned, scope } = get();
  if (!/^[^.=,]+$/.test(id)) return complain("An ID can't be empty, or hold a full stop, a comma or =");
  if (graph.members.has(id)) return complain(`The ID ${id} is taken`);
  const wires = rewireAll([...graph.members.values()], (end) => (idOf(end) === old ? id + end.slice(old.length) : end));
  const at = graph.layout[old] ?? null;
  edit([...wires, put(old, "id", id), { op: "place", id: old, at: null }, { op: "place", id, at }]);
  const renamed = (one: string | null) => (one === old ? id : one);
  set({ selected: selected.map((one) => (one === old ? id : one)), pinned: renamed(pinned), scope: renamed(scope) });
}

export function toggleBypass(members = chosen()): void {
  const value = members.every(isBypassed) ? null : true;
  edit(members.map(({ id }) => put(id, "bypass", value)));
}

export function togglePin(id = get().scope ?? get().selected.at(-1) ?? null): void {
  set({ pinned: get().pinned === id ? null : id });
}

export function wire(target: Member, param: Param, from: string): void {
  const old = target.values[param.key];
  if (endsIn(old).includes(from)) return complain(`${from} is wired to ${target.id} already`);
  const value = takesSeveral(param) ? [...itemsOf(param, old), { from }] : { from };
  edit([...settled(), put(target.id, param.key, value)]);
}

export function withoutWire(target: Member, key: string, gone: string): Value | null {
  return rewired(target.values[key] ?? [], (end) => (end === gone ? null : end));
}

export function layOut(): void {
  const { graph, scope } = get();
  edit(membersIn(graph, scope).map(({ id }) => ({ op: "place", id, at: null })));
}

/** The parameter that a click on a piece sets: that of the selected node, or else of the one in view. */
export function pieceSetter(): ((piece: number) => void) | null {
  const { graph, selected, state } = get();
  const member = graph.members.get(selected.at(-1) ?? state?.result?.viewed ?? "");
  const source = member?.kind === "export" ? graph.members.get(state?.result?.viewed ?? "") : member;
  const param = source && kindOf(graph, source).params.find((param) => param.runs_over);
  if (!source || !param) return null;
  return (piece) => {
    const shown = param.shown_when ? [put(source.id, param.shown_when.key, param.shown_when.values[0] ?? null)] : [];
    edit([...shown, put(source.id, param.key, piece)]);
    set({ selected: [source.id] });
  };
}
