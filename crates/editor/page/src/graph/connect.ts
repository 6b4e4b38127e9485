// What drawing and cutting links does to the graph.

import { settled, wire, withoutWire } from "../model/actions";
import { add } from "../model/adding";
import { groupsValue, put } from "../model/changes";
import { canReach, fits, groupOf, isNumeric, kindOf, namesIn } from "../model/outline";
import type { Member, Param, Point } from "../model/protocol";
import { edit } from "../model/server";
import { get, set } from "../model/store";
import { openMenu } from "../shell/Menu";
import { ANY, GROUP, type Link } from "./links";

interface Drawn {
  source: string;
  sourceHandle?: string | null;
  target: string;
  targetHandle?: string | null;
}

/** Each thing that a link between these ports could mean. */
export function meanings({ source, sourceHandle, target, targetHandle }: Drawn): { label: string; run: () => void }[] {
  const { graph } = get();
  const [from, to] = [graph.members.get(source), graph.members.get(target)];
  if (!from || !to || !canReach(graph, from, to)) return [];
  const { outputs } = kindOf(graph, from);
  const output = outputs.find((output) => output.name === sourceHandle);
  const end = outputs.length > 1 ? `${source}.${sourceHandle}` : source;
  const sourceKind = graph.kinds.get("object_to_particle");
  if (to.kind === "simulation" && targetHandle === ANY) {
    const run = () => {
      set({ scope: target });
      if (sourceKind) add(sourceKind, null, { mesh: { from: end } });
    };
    return output?.type === "mesh" ? [{ label: "Source", run }] : [];
  }
  const [ruleId, ruleKey] = (targetHandle ?? "").split(".");
  const holder = to.rules.find((rule) => rule.id === ruleId) ?? to;
  const kind = kindOf(graph, holder);
  const accepts = (param: Param) =>
    output ? fits(param, output) && (kind.rule || !isNumeric(param.type)) : param.type === "particles";
  const join = (param: Param) => {
    const names = [...namesIn(holder.values[param.key]), groupOf(graph, from) ?? ""];
    edit([...settled(), put(holder.id, param.key, groupsValue(names))]);
  };
  return kind.params
    .filter((param) => (targetHandle === ANY || param.key === (ruleKey ?? targetHandle)) && accepts(param))
    .map((param) => ({ label: param.label, run: () => (output ? wire(holder, param, end) : join(param)) }));
}

/** Why a link that has no meaning has none. */
export function refusal({ source, target }: Drawn): string {
  const { graph } = get();
  const [from, to] = [graph.members.get(source), graph.members.get(target)];
  return from && to && !canReach(graph, from, to)
    ? `That wire would make a loop: ${source} already depends on ${target}`
    : `${target} can't take there what ${source} gives`;
}

export function connect(drawn: Drawn, at: Point): void {
  const found = meanings(drawn);
  if (found.length > 1) openMenu(at, found, "What does it drive?");
  else found[0]?.run();
}

export function cut(links: Link[]): void {
  const holders = new Map<string, Member>();
  const edits = links.map(({ holder, key, end, output }) => {
    const now = holders.get(holder.id) ?? holder;
    const groups = namesIn(now.values[key]).filter((name) => name !== end);
    const value = output !== GROUP ? withoutWire(now, key, end) : groupsValue(groups);
    holders.set(holder.id, { ...now, values: { ...now.values, [key]: value ?? undefined } });
    return put(holder.id, key, value);
  });
  if (edits.length) edit([...settled(), ...edits]);
}
