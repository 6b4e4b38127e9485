// The places in the scene that can be dragged or switched: lights and helpers, a hit, slicing planes and anchors.

import { Vector3 } from "three";

import { changed } from "../model/changes";
import { kindOf, namesIn } from "../model/outline";
import type { Edit, Member, Param, Value } from "../model/protocol";
import { isShotInHand, shownParam } from "../model/shots";
import { centreOf, keyFrameOf, type Store, tidyPoint } from "../model/store";
import { inSi, isShown, itemsOf, keysOf, lanesOf, rounded, sample, valueOf, withKey } from "../model/values";

export interface Spot {
  name: string;
  member: Member;
  at: Vector3;
  color: number;
  /** A line runs from it by this much. */
  line?: Vector3;
  /** The normal of a plane through it. */
  normal?: Vector3;
  /** One of these two says what a drag or a click does. */
  move?: (to: Vector3) => Edit[];
  toggle?: () => Edit[];
}

const PLACES = ["position", "target", "centre", "at"];
const [POINT, LIGHT, DIRECTION, ANCHOR, NO_ANCHOR] = [0xe58cff, 0xffd45e, 0x62d3e0, 0xff2a1a, 0xa4abb9];

/** Reads and writes one member's vectors at the current frame. */
class Vectors {
  constructor(
    readonly store: Store,
    readonly member: Member,
  ) {}

  param(key: string): Param | undefined {
    return shownParam(this.store.graph, this.member, key);
  }

  read(param: Param, value = valueOf(this.member.values, param)): Vector3 | undefined {
    const keys = keysOf(value);
    const now = keys.length ? sample(param, keys, keyFrameOf(this.store)) : value;
    const lanes = lanesOf(now).flatMap((lane) => inSi(param.unit, lane) ?? []);
    return lanes.length === 3 ? new Vector3(...lanes) : undefined;
  }

  named(key: string): Vector3 | undefined {
    const param = this.param(key);
    return param && this.read(param);
  }

  keyed(old: Value | undefined, now: Value): Value {
    return keysOf(old).length ? withKey(keysOf(old), keyFrameOf(this.store), now) : now;
  }

  write(param: Param, now: Value): Edit[] {
    return changed(this.member, param, this.keyed(this.member.values[param.key], now));
  }
}

const pointValue = (point: Vector3) => tidyPoint(point.toArray());
const directionValue = (way: Vector3) =>
  way
    .clone()
    .normalize()
    .toArray()
    .map((lane) => rounded(Math.round(1000 * lane) / 1000));

function placeSpots(vectors: Vectors): Spot[] {
  const { member, store } = vectors;
  return PLACES.flatMap((key): Spot[] => {
    const param = vectors.param(key);
    const at = param?.type === "vector" && param.unit === "length" && vectors.read(param);
    if (!at) return [];
    const isLight = member.kind === "light";
    const aim =
      isLight && key === "position" ? (vectors.named("target")?.sub(at) ?? vectors.named("direction")) : undefined;
    const move = (to: Vector3) => vectors.write(param, pointValue(to));
    return [{ name: key, member, at, color: isLight ? LIGHT : POINT, line: aim?.setLength(store.size / 3), move }];
  });
}

function listSpots(vectors: Vectors, param: Param): Spot[] {
  const { member } = vectors;
  const items = itemsOf(param, member.values[param.key]);
  return items.flatMap((item, index): Spot[] => {
    const at = vectors.read(param, item);
    const move = (to: Vector3) => changed(member, param, items.with(index, vectors.keyed(item, pointValue(to))));
    return at ? [{ name: `${param.key}.${index}`, member, at, color: POINT, move }] : [];
  });
}

/** Where a projectile comes from. */
function directionSpots(vectors: Vectors): Spot[] {
  const param = vectors.param("direction");
  const hit = vectors.named("at");
  const line = vectors.named("direction")?.setLength(0.3 * vectors.store.size);
  if (!param || !hit || !line) return [];
  const move = (to: Vector3) => vectors.write(param, directionValue(hit.clone().sub(to)));
  return [{ name: "direction", member: vectors.member, at: hit.clone().sub(line), color: DIRECTION, line, move }];
}

/** Each plane has a spot in its middle, and one at the tip of its normal. With no cut given, Slice halves the model. */
function planeSpots(vectors: Vectors, param: Param): Spot[] {
  const { member, store } = vectors;
  let items = itemsOf(param, member.values.planes);
  if (!items.length && store.bounds && member.values.grid === undefined && member.values.fit === undefined) {
    const extent = new Vector3(...store.bounds[1]).sub(new Vector3(...store.bounds[0])).toArray();
    const longest = extent.indexOf(Math.max(...extent));
    items = [tidyPoint(centreOf(store)), extent.map((_, axis) => Number(axis === longest))];
  }
  const spots: Spot[] = [];
  for (let index = 0; index + 1 < items.length; index += 2) {
    const [at, normal] = items.slice(index, index + 2).map((item) => vectors.read(param, item));
    if (!at || !normal) continue;
    const line = normal.clone().setLength(0.3 * store.size);
    const move = (to: Vector3) => changed(member, param, items.with(index, pointValue(to)));
    const turn = (to: Vector3) => changed(member, param, items.with(index + 1, directionValue(to.clone().sub(at))));
    spots.push(
      { name: `plane.${index}`, member, at, color: POINT, line, normal, move },
      { name: `normal.${index}`, member, at: at.clone().add(line), color: DIRECTION, move: turn },
    );
  }
  return spots;
}

/** A switch on each side of the model's box. */
function anchorSpots({ member, store }: Vectors, param: Param): Spot[] {
  const names = namesIn(valueOf(member.values, param)).filter((name) => name !== "none");
  const sides = [
    ["left", "floor", "back"],
    ["right", "top", "front"],
  ];
  return (store.bounds ?? []).flatMap((corner, end) =>
    corner.map((reach, axis): Spot => {
      const name = sides[end]?.[axis] ?? "";
      const isOn = names.includes(name);
      const toggled = isOn ? names.filter((other) => other !== name) : [...names, name];
      const at = new Vector3(...centreOf(store)).setComponent(axis, reach);
      const toggle = () => changed(member, param, toggled.join(", ") || "none");
      return { name, member, at, color: isOn ? ANCHOR : NO_ANCHOR, toggle };
    }),
  );
}

function spotsOf(store: Store, member: Member, isChosen: boolean): Spot[] {
  const vectors = new Vectors(store, member);
  const kind = kindOf(store.graph, member);
  const spots: Spot[] = [];
  if (isChosen || member.kind === "light" || member.kind === "node") spots.push(...placeSpots(vectors));
  if (isChosen && member.kind === "smash") spots.push(...directionSpots(vectors));
  for (const param of kind.params.filter((param) => isShown(kind, member.values, param))) {
    if (param.key === "planes") spots.push(...planeSpots(vectors, param));
    else if (param.type === "points") spots.push(...listSpots(vectors, param));
    else if (param.key === "anchors" && store.showsAnchors) spots.push(...anchorSpots(vectors, param));
  }
  return spots.map((spot) => ({ ...spot, name: `${member.id}.${spot.name}` }));
}

/** Those of the selected members and of the simulation in view. For a shot, the node in view counts as selected. */
export function spotsIn(store: Store): Spot[] {
  const viewed = store.graph.members.get(store.state?.result?.viewed ?? "");
  const isChosen = (member: Member) =>
    store.selected.includes(member.id) || (isShotInHand(store) && (member === viewed || member.kind === "smash"));
  const members = [...(viewed?.rules ?? []), ...store.graph.nodes.filter(isChosen)];
  return members.flatMap((member) => spotsOf(store, member, isChosen(member)));
}
