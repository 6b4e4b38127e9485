// Controls that choose among things that exist: files, selections, groups, lights, helpers and wires.

import { ChevronDown } from "lucide-react";
import type { MouseEvent, ReactElement } from "react";

import { groupsValue } from "../model/changes";
import { browse, upload } from "../model/drop";
import { endsIn, groupOf, membersIn, namesIn, ownerOf, sourcesFor } from "../model/outline";
import type { Member, Param, Value } from "../model/protocol";
import { ask, complain } from "../model/server";
import { get } from "../model/store";
import { textOf } from "../model/values";
import { IconButton } from "../shell/IconButton";
import { below, type Item, openMenu } from "../shell/Menu";
import { type Control, TextField } from "./fields";

export interface Picker extends Control {
  member: Member;
}

async function namesFor(member: Member, param: Param): Promise<string[]> {
  const { graph } = get();
  if (param.type === "particles" || param.type === "group") {
    const rules = membersIn(graph, ownerOf(graph, member.id)).filter((rule) => rule.id !== member.id);
    return [...new Set(rules.flatMap((rule) => groupOf(graph, rule) ?? []))];
  }
  const query = new URLSearchParams({ picks: param.picks ?? "", id: member.id });
  return param.picks ? ask<string[]>(`names?${query.toString()}`) : [];
}

/** Opens a menu of the names that `param` can take, after `others`. */
export function offer(
  event: MouseEvent,
  { member, param }: Picker,
  others: Item[],
  item: (name: string) => Item,
): void {
  const at = below(event);
  namesFor(member, param).then(
    (names) => openMenu(at, [...others, ...names.map(item)], `Search ${param.picks ?? "here"}`),
    complain,
  );
}

export function wireItems({ member, param, value }: Picker, take: (wire: Value) => void): Item[] {
  const wired = endsIn(value);
  const sources = sourcesFor(get().graph, member, param);
  return sources.map((from) => ({
    label: from,
    detail: "wire",
    isOn: wired.includes(from),
    run: () => wired.includes(from) || take({ from }),
  }));
}

/** One name or several, typed or picked. */
export function NameField(picker: Picker): ReactElement {
  const { param, value, onChange } = picker;
  const names = namesIn(value);
  const toggled = (name: string) =>
    (names.includes(name) ? names.filter((it) => it !== name) : [...names, name]).join(", ");
  const choose = (name: string) => onChange((param.type === "names" ? toggled(name) : name) || null);
  const fromComputer = () => browse(([one]) => one && void upload(one.file).then(onChange, complain));
  const words = param.words.map((word) => ({ label: word, isOn: word === value, run: () => onChange(word) }));
  const isFile = param.picks === "models" || param.picks === "images";
  const others = [...(isFile ? [{ label: "From this computer…", run: fromComputer }] : []), ...words];
  const item = (name: string) => ({ label: name, isOn: names.includes(name), run: () => choose(name) });
  return (
    <div className="picked">
      <TextField
        label={param.label}
        text={textOf(value)}
        hint={param.key === "apply_to" ? "all faces" : "none"}
        onEnter={(text) => onChange(text || null)}
      />
      <IconButton
        icon={ChevronDown}
        label={`Pick ${param.label}`}
        onClick={(event) => offer(event, picker, others, item)}
      />
    </div>
  );
}

/** Where particles or a mesh come from, or any value that is wired. */
export function SourceField(picker: Picker): ReactElement {
  const { param, value, onChange } = picker;
  const groups = param.type === "particles" ? namesIn(value) : [];
  const item = (group: string, filled: string[]) => ({
    label: group,
    detail: filled.includes(group) ? "group" : "no rule fills this group",
    isOn: groups.includes(group),
    run: () => onChange(groupsValue(groups.includes(group) ? groups.filter((it) => it !== group) : [...groups, group])),
  });
  const open = (event: MouseEvent) => {
    const wires = wireItems(picker, onChange);
    if (param.type !== "particles") return openMenu(below(event), wires, "Wire from");
    const at = below(event);
    void namesFor(picker.member, param).then((names) =>
      openMenu(
        at,
        [...[...new Set([...names, ...groups])].map((name) => item(name, names)), ...wires],
        "Groups, or a stream",
      ),
    );
  };
  const text = [...endsIn(value), ...groups].join(", ");
  return (
    <button className={`origin type-${groups.length ? "group" : param.type}`} aria-label={param.label} onClick={open}>
      {text ? <span>{text}</span> : <small>{param.default === null ? "none" : "not set"}</small>} <ChevronDown />
    </button>
  );
}
