// How a node or a rule is doing: its colour, and the texts behind it.

import { type Graph, isBypassed, unwired } from "./outline";
import type { Member, Result } from "./protocol";

export interface Message {
  level: "error" | "unwired" | "note" | "waiting";
  /** The parameter that it is about, if any. */
  key: string;
  text: string;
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
    ...errors.map((error): Message => ({ level: "error", ...error })),
    ...missing.map(({ key, label }): Message => ({ level: "unwired", key, text: `${label} needs a wire` })),
    ...inner,
    ...(status?.notes ?? []).map((text): Message => ({ level: "note", key: "", text })),
    ...waits.map((id): Message => ({ level: "waiting", key: "", text: `waits for ${id}` })),
  ];
  const rank = (message: Message) => ["error", "unwired", "note", "waiting"].indexOf(message.level);
  return all.sort((a, b) => rank(a) - rank(b));
}
