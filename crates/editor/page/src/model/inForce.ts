// The number that a word such as `auto` stands for just now, from which a key or an expression starts.

import { kindOf } from "./outline";
import type { Member, Param, Value } from "./protocol";
import { centreOf, get, tidyPoint, timelineOf } from "./store";
import { isOn, lanesOf, parseAmount, rounded, textOf, valueOf } from "./values";

function meaningOf(member: Member, param: Param, word: string): Value | null {
  const store = get();
  const other = (key: string) => {
    const found = kindOf(store.graph, member).params.find((param) => param.key === key);
    return found ? valueOf(member.values, found) : "";
  };
  const isFromFile = other("mesh") !== "";
  const { fps, last } = timelineOf(store);
  switch (word === "auto" ? param.key : word) {
    case "under":
      return rounded(store.state?.result?.scene?.reel?.floor ?? store.bounds?.[0][1] ?? 0, 7);
    // These have no number, so they get one that is out of reach.
    case "forever":
      return `${Math.ceil((10 * (last + 1)) / fps)}s`;
    case "endless":
    case "unlimited":
      return `${rounded(1000 * store.size, 1)}m`;
    case "same":
      return other("thickness");
    case "middle":
      return tidyPoint(centreOf(store));
    case "own":
      return isFromFile ? null : [0, 0, 0];
    case "threshold":
      return Number(isOn(other("use_lights")) || isOn(other("use_helpers")));
    case "intensity":
      return isFromFile ? null : 2;
    case "rate":
      return parseAmount(other("burst"))?.number ? 0 : 100;
    case "die_when_fragged":
      return other("remaining") !== "solid";
    case "":
      return param.key === "travel" ? [0, 0, 0] : null;
    default:
      return null;
  }
}

/** Null if no one value is in force: it differs from particle to particle, or only the simulation knows it. */
export function valueInForce(member: Member, param: Param, value: Value): Value | null {
  const isWord = value === "" || param.words.includes(textOf(value));
  const plain = isWord ? meaningOf(member, param, textOf(value)) : value;
  if (plain === null) return null;
  if (/switch|choice/.test(param.type)) return typeof plain === "object" ? null : plain;
  return lanesOf(plain).every(parseAmount) ? plain : null;
}
