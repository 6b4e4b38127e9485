// Controls that choose among things that exist: files, selections, groups, lights, helpers and wires.

import { ChevronDown, Plus, X } from "lucide-react";
import type { MouseEvent, ReactElement } from "react";

import { browse, upload } from "../model/drop";
import {
  endsIn,
  formOf,
  groupOf,
  listOf,
  membersIn,
  namesIn,
  ownerOf,
  sourcesFor,
  takesSeveral,
} from "../model/outline";
import type { Member, Param, Value } from "../model/protocol";
import { ask, complain } from "../model/server";
import { get } from "../model/store";
import { lanesOf, parseAmount, textOf } from "../model/values";
import { IconButton } from "../shell/IconButton";
import { below, type Item, openMenu } from "../shell/Menu";
import { type Control, TextField, VectorField } from "./fields";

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
function offer(event: MouseEvent, { member, param }: Picker, others: Item[], item: (name: string) => Item): void {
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
    run: () => take({ from }),
  }));
}

/** One name or several, typed or picked. */
export function NameField(picker: Picker): ReactElement {
  const { param, value, onChange } = picker;
  const names = namesIn(value);
  const toggled = (name: string) =>
    (names.includes(name) ? names.filter((it) => it !== name) : [...names, name]).join(", ");
  const choose = (name: string) => onChange((param.type === "names" ? toggled(name) : name) || null);
  const fromComputer = () => browse(([file]) => file && void upload(file).then(onChange, complain));
  const words = param.words.map((word) => ({ label: word, isOn: word === value, run: () => onChange(word) }));
  const isFile = param.picks === "models" || param.picks === "images";
  const others = [...(isFile ? [{ label: "From this computer…", run: fromComputer }] : []), ...words];
  const item = (name: string) => ({ label: name, isOn: names.includes(name), run: () => choose(name) });
  return (
    <div className="picked">
      <TextField
        label={param.label}
        text={textOf(value)}
        hint={param.picks === "selections" ? "all faces" : "none"}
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
  const item = (group: string) => ({
    label: group,
    detail: "group",
    isOn: groups.includes(group),
    run: () => onChange({ group }),
  });
  const open = (event: MouseEvent) => {
    const wires = wireItems(picker, onChange);
    if (param.type !== "particles") return openMenu(below(event), wires, "Wire from");
    const at = below(event);
    void namesFor(picker.member, param).then((names) =>
      openMenu(at, [...names.map(item), ...wires], "A group or a stream"),
    );
  };
  const text = [...endsIn(value), ...groups].join(", ");
  return (
    <button className={`origin type-${groups.length ? "group" : param.type}`} aria-label={param.label} onClick={open}>
      {text ? <span>{text}</span> : <small>none</small>} <ChevronDown />
    </button>
  );
}

const isPoint = (value: Value) => lanesOf(value).length === 3 && lanesOf(value).every(parseAmount);

/** The items of a list of meshes, points or lights. One point may stand for the list. */
export function itemsOf(param: Param, value: Value | undefined): Value[] {
  if (value === undefined || value === "" || !takesSeveral(param)) return [];
  return param.type === "points" && isPoint(value) ? [value] : listOf(value);
}

export function ListField(picker: Picker): ReactElement {
  const { param, value, onChange } = picker;
  const items = itemsOf(param, value);
  const append = (item: Value) => onChange([...items, item]);
  const point = param.type === "points" ? [{ label: "A point", run: () => append([0, 0, 0]) }] : [];
  const others = () => [...point, ...wireItems(picker, append)];
  const describe = (item: Value) =>
    formOf(item).from ?? formOf(item).expr ?? (formOf(item).keys ? "keyframed point" : textOf(item));
  return (
    <div className="list">
      {items.map((item, index) => (
        <div className="picked" key={index}>
          {isPoint(item) ? (
            <VectorField
              param={param}
              value={item}
              onChange={(point) => onChange(items.with(index, point ?? [0, 0, 0]))}
            />
          ) : (
            <span className="chip">{describe(item)}</span>
          )}
          <IconButton
            icon={X}
            label={`Remove from ${param.label}`}
            onClick={() => onChange(items.length > 1 ? items.toSpliced(index, 1) : null)}
          />
        </div>
      ))}
      <button
        className="plain"
        aria-label={`Add to ${param.label}`}
        onClick={(event) =>
          offer(event, picker, others(), (name) => ({ label: name, detail: "from a file", run: () => append(name) }))
        }
      >
        <Plus /> Add
      </button>
    </div>
  );
}
