// Adds a node or a rule, wired so that it works at once.

import { freeSpot } from "../graph/layout";
import { freeId, rewired, settled } from "./actions";
import { groupsValue, put } from "./changes";
import {
  endsIn,
  fits,
  type Graph,
  groupOf,
  idOf,
  isWire,
  kindOf,
  membersIn,
  namesIn,
  sourcesFor,
  takesSeveral,
} from "./outline";
import type { Edit, Kind, Member, Param, Point, Value, Values } from "./protocol";
import { edit } from "./server";
import { centreOf, get, set, shownNode, tidyPoint } from "./store";

/** These hold or hit what is still whole, not what has broken off it. */
const FOR_SOURCES = ["bonds", "smash"];

/** The selected rule's group, or else the last. */
function firstGroups(graph: Graph, member: Member): string[] {
  const { scope, selected } = get();
  const fillers = membersIn(graph, scope).filter((rule) => groupOf(graph, rule) && rule.kind !== "smash");
  const preferred = (rules: Member[]) => rules.find((rule) => selected.includes(rule.id)) ?? rules.at(-1);
  const breaker = preferred(fillers.filter((rule) => rule.kind === "fragment"));
  if (breaker && FOR_SOURCES.includes(member.kind)) return namesIn(breaker.values.particle);
  const filler = preferred(fillers);
  return filler ? [groupOf(graph, filler) ?? ""] : [];
}

/** The selected node, or else the one in view, or else the last that fits. */
function firstSource(graph: Graph, member: Member, param: Param): string | undefined {
  const { scope, selected } = get();
  const nodes = graph.nodes.map((node) => (node.id === scope ? { ...node, rules: [member] } : node));
  const ends = sourcesFor({ ...graph, nodes }, member, param);
  const among = (ids: (string | null)[]) => ends.find((end) => ids.includes(idOf(end)));
  return among(selected) ?? among([shownNode(get())]) ?? ends.at(-1);
}

function firstInput(graph: Graph, member: Member, param: Param): Value | null {
  if (param.type === "particles") return groupsValue(firstGroups(graph, member));
  const from = firstSource(graph, member, param);
  return from === undefined ? null : takesSeveral(param) ? [{ from }] : { from };
}

/** What a kind starts with besides its inputs. */
function firstValues({ kind }: Kind, id: string): Values {
  const store = get();
  const stem = store.state?.document.name.replace(/\.toml$/, "") ?? "untitled";
  if (kind === "export") return { path: `${stem}-${id}.glb` };
  if (kind === "render") return { path: `${stem}-${id}.png` };
  if (kind !== "light" || !store.bounds) return {};
  // Over the model, and within the sphere that the camera frames.
  const offset = [0, 0.42, 0.1];
  return { position: tidyPoint(centreOf(store).map((lane, axis) => lane + store.size * (offset[axis] ?? 0))) };
}

/** What `from` fed is fed by the new node instead, if it can be. */
function chained(graph: Graph, from: string, id: string, { outputs: [output] }: Kind): Edit[] {
  return [...graph.members.values()].flatMap((member) =>
    kindOf(graph, member).params.flatMap((param) => {
      const value = member.values[param.key] ?? "";
      const follows = output && fits(param, output) && endsIn(value).includes(from);
      return follows
        ? [
            put(
              member.id,
              param.key,
              rewired(value, (end) => (end === from ? id : end)),
            ),
          ]
        : [];
    }),
  );
}

function creation({ id, kind, values, rules }: Member, owner: string | null): Edit[] {
  const puts = Object.entries(values).map(([key, value]) => put(id, key, value ?? null));
  return [{ op: "add", id, kind, owner }, ...puts, ...rules.flatMap((rule) => creation(rule, id))];
}

/** A graph whose nodes have never been moved lays itself out anew. */
function placement(member: Member, at: Point | null): Edit[] {
  const { graph, scope, selected } = get();
  const members = membersIn(graph, scope);
  if (!at && !members.some(({ id }) => graph.layout[id])) return [];
  const [group] = namesIn(member.values.particle);
  const beside = members.find((rule) => groupOf(graph, rule) === group)?.id ?? selected.at(-1);
  return [...settled(), { op: "place", id: member.id, at: at ?? freeSpot(graph, scope, member, beside) }];
}

/** Rules for a new simulation, by their kinds. They are given the node that is its source. */
type Rules = (source: Member | undefined) => Record<string, Values>;

export function add(kind: Kind, at: Point | null, values: Values = {}, rulesFor: Rules = () => ({})): void {
  const { graph, scope } = get();
  const taken = new Set(graph.members.keys());
  const id = freeId(kind.kind, taken);
  const member: Member = { id, kind: kind.kind, values: { ...values }, rules: [] };
  for (const param of kind.params.filter((param) => isWire(param) && param.default === null)) {
    member.values[param.key] ??= firstInput(graph, member, param) ?? undefined;
  }
  member.values = { ...member.values, ...firstValues(kind, id), ...values };

  let [from] = kind.rule ? [] : Object.values(member.values).flatMap(endsIn);
  const mesh = graph.kinds.get("object_to_particle")?.params[0];
  if (kind.kind === "simulation" && mesh) {
    from = firstSource(graph, member, mesh);
    const source: Record<string, Values> = from === undefined ? {} : { object_to_particle: { mesh: { from } } };
    const rules = Object.entries<Values>({ ...source, ...rulesFor(graph.members.get(from ?? "")) });
    member.rules = rules.map(([kind, values]) => ({ id: freeId(kind, taken), kind, values, rules: [] }));
  }
  const isInView = kind.rule || scope === null;
  edit([
    ...creation(member, kind.rule ? scope : null),
    ...(from === undefined ? [] : chained(graph, from, id, kind)),
    ...(isInView ? placement(member, at) : []),
  ]);
  if (isInView) set({ selected: [id] });
}

/** The rules by which a model crumbles to a floor, as in `flinders fragment`. */
export const crumbling: Rules = (source) => ({
  fragment: {
    particle: { group: "objects" },
    ...(["shatter", "slice"].includes(source?.kind ?? "") ? { type: "pieces" } : { clean_edges: true }),
    threshold: {
      keys: [
        ["0s", 1],
        ["2s", 0],
      ],
    },
    spin: "180deg/s",
    thickness: "2%",
  },
  gravity: { particle: { group: "fragments" } },
  floor: { particle: { group: "fragments" } },
});
