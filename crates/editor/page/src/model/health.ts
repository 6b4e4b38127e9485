// How a node or a rule is doing: its colour, and the texts behind it.

import { type Graph, isBypassed, kindOf, unwired } from "./outline";
import type { Member, Param, Result } from "./protocol";

export interface Message {
  level: "error" | "unwired" | "note" | "waiting";
  /** The parameter that it is about, if any. */
  key: string;
  text: string;
}

const keyOfFlag = (flag: string) => flag.replaceAll("-", "_");

/** A message names controls where the command's names flags. Those of `own` come first. */
export function advised(graph: Graph, text: string, own: Param[] = []): string {
  const params = [...own, ...[...graph.kinds.values()].flatMap((kind) => kind.params)];
  const control = (_: string, flag: string, value?: string) => {
    if (/^(max-|allow$)/.test(flag)) return `flinders edit --${flag}`;
    const label =
      params.find((param) => param.key === keyOfFlag(flag))?.label ?? flag.replace(/^./, (it) => it.toUpperCase());
    return value ? `“${label}” ${{ true: "on", false: "off" }[value] ?? value}` : `“${label}”`;
  };
  return text
    .replace("`flinders convert --fuse`", "a Fuse node")
    .replace("--force writes over it", "choose another name")
    .replace(/(?<=^|\s)--([a-z][a-z-]*)(?:=(\w+))?/g, control);
}

/** A message that is about no parameter goes by the first that it names. */
function placed(graph: Graph, member: Member, { level, key, text }: Message): Message {
  const { params } = kindOf(graph, member);
  const named = [...text.matchAll(/`(\w+)`|--([a-z-]+)/g)].map(([, key, flag]) => key ?? keyOfFlag(flag ?? ""));
  const path = member.values.path;
  if (typeof path === "string" && path && text.includes(path) && level === "error") named.push("path");
  const found = named.find((name) => params.some((param) => param.key === name));
  return { level, key: key || (found ?? ""), text: advised(graph, text, params) };
}

/** The worst comes first. */
export function messagesOf(graph: Graph, result: Result | null | undefined, member: Member): Message[] {
  const status = result && Object.hasOwn(result.statuses, member.id) ? result.statuses[member.id] : undefined;
  const missing = isBypassed(member) ? [] : unwired(graph, member);
  const errors = (status?.errors ?? []).filter((error) => !missing.some((param) => param.key === error.key));
  const inner = member.rules.flatMap((rule) =>
    messagesOf(graph, result, rule).map((message) => ({ ...message, key: "", text: `${rule.id}: ${message.text}` })),
  );
  const waits = status?.waits_for && !missing.length && !inner.length ? [status.waits_for] : [];
  const all: Message[] = [
    ...errors.map((error) => placed(graph, member, { level: "error", ...error })),
    ...missing.map(({ key, label }): Message => ({ level: "unwired", key, text: `${label} needs a wire` })),
    ...inner,
    ...(status?.notes ?? []).map((text) => placed(graph, member, { level: "note", key: "", text })),
    ...waits.map((id): Message => ({ level: "waiting", key: "", text: `waits for ${id}` })),
  ];
  const rank = (message: Message) => ["error", "unwired", "note", "waiting"].indexOf(message.level);
  return all.sort((a, b) => rank(a) - rank(b));
}
