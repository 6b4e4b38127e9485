// The node graph, and its toolbar.

import { Background, type Edge, type Node, ReactFlow, useReactFlow } from "@xyflow/react";
import { Ban, ChevronRight, Copy, Maximize, Network, Plus, Trash2 } from "lucide-react";
import { type ReactElement, useEffect, useMemo, useRef, useState } from "react";

import { duplicate, layOut, remove, settled, toggleBypass, togglePin } from "../model/actions";
import { add, crumbling } from "../model/adding";
import { ownerOf } from "../model/outline";
import type { Edit, Point } from "../model/protocol";
import { complain, edit } from "../model/server";
import { get, set, useStore } from "../model/store";
import { IconButton } from "../shell/IconButton";
import { useKeys } from "../shell/keys";
import { below, type Item, openMenu } from "../shell/Menu";
import { connect, cut, meanings, refusal } from "./connect";
import { placesOf, WIDTH } from "./layout";
import { linksIn } from "./links";
import { NodeCard } from "./NodeCard";
import { type Box, Wire } from "./Wire";

const NODE_TYPES = { card: NodeCard };
const EDGE_TYPES = { wire: Wire };
const BREAKING = ["break", "crumble", "disintegrate", "destroy"];
const FIT = { padding: "20px", maxZoom: 1 } as const;

function search(at: Point, place: Point | null): void {
  const { graph, scope } = get();
  const kinds = [...graph.kinds.values()].filter((kind) => kind.rule === (scope !== null));
  const items = kinds.map(
    (kind): Item => ({
      label: kind.label,
      detail: kind.help,
      synonyms: kind.kind === "fragment" ? BREAKING : [],
      run: () => add(kind, place),
    }),
  );
  const simulation = kinds.find((kind) => kind.kind === "simulation");
  if (simulation) {
    const detail = "A Simulation in which the model crumbles to a floor";
    items.push({ label: "Fragment", detail, synonyms: BREAKING, run: () => add(simulation, place, {}, crumbling) });
  }
  openMenu(at, items, scope === null ? "Search nodes" : "Search rules");
}

export function GraphPane({ tabs }: { tabs: ReactElement }): ReactElement {
  const graph = useStore((store) => store.graph);
  const scope = useStore((store) => store.scope);
  const selected = useStore((store) => store.selected);
  const opening = useStore((store) => store.state?.document.opening);
  const flow = useReactFlow();
  const pointer = useRef<Point>([200, 400]);
  const pane = useRef<HTMLDivElement>(null);
  /** What React Flow knows and the graph does not: sizes, and places during a drag. */
  const [live, setLive] = useState<Node[]>([]);
  const [chosenLinks, setChosenLinks] = useState<string[]>([]);

  const places = useMemo(() => placesOf(graph, scope), [graph, scope]);
  const links = useMemo(() => linksIn(graph, scope), [graph, scope]);
  const nodes = useMemo(() => {
    const known = new Map(live.map((node) => [node.id, node]));
    return [...places].map(([id, [x, y]]): Node => {
      const { measured, dragging, position = { x, y } } = known.get(id) ?? {};
      const draggable = ownerOf(graph, id) === scope;
      const place = { position: dragging ? position : { x, y }, measured, dragging, draggable };
      return { id, type: "card", data: {}, selected: selected.includes(id), ...place };
    });
  }, [places, live, selected, graph, scope]);
  const edges = useMemo(() => {
    const boxes = nodes.map(
      ({ position: { x, y }, measured }): Box => ({
        left: x,
        right: x + WIDTH,
        top: y,
        bottom: y + (measured?.height ?? 0),
      }),
    );
    return links.map(({ source, output, target, input, type }): Edge => {
      const id = JSON.stringify([source, output, target, input]);
      const ends = { source, sourceHandle: output, target, targetHandle: input };
      return {
        id,
        ...ends,
        type: "wire",
        data: { boxes },
        className: `type-${type}`,
        selected: chosenLinks.includes(id),
      };
    });
  }, [nodes, links, chosenLinks]);

  const isLaidOut = [...places.keys()].every((id) => !graph.layout[id] || ownerOf(graph, id) !== scope);
  const isMeasured = nodes.every((node) => node.measured);
  const fitted = useRef("");
  useEffect(() => {
    const occasion = JSON.stringify([opening, scope, places.size, isLaidOut]);
    const isNewScope = !fitted.current.startsWith(JSON.stringify([opening, scope]).slice(0, -1));
    if (!isMeasured || !places.size || occasion === fitted.current) return;
    fitted.current = occasion;
    const box = pane.current?.getBoundingClientRect();
    const isHidden = ([x, y]: Point) => {
      const [near, far] = [flow.flowToScreenPosition({ x, y }), flow.flowToScreenPosition({ x: x + 190, y: y + 90 })];
      return !box || near.x < box.left || near.y < box.top || far.x > box.right || far.y > box.bottom;
    };
    const isNewHidden = get().selected.some((id) => isHidden(places.get(id) ?? [0, 0]));
    if (isNewScope || isLaidOut || isNewHidden) void flow.fitView(FIT);
  }, [flow, opening, scope, places, isLaidOut, isMeasured]);

  const searchHere = ([x, y]: Point) => {
    const isOnPane = document.elementFromPoint(x, y)?.classList.contains("react-flow__pane");
    const place = flow.screenToFlowPosition({ x, y });
    search([x, y], isOnPane ? [Math.round(place.x), Math.round(place.y)] : null);
  };
  const erase = () => {
    if (selected.length) remove();
    else cut(links.filter((_, index) => edges[index]?.selected));
  };
  const eraseByKey = () => get().keyOwner === null && erase();
  useKeys({
    a: () => searchHere(pointer.current),
    delete: eraseByKey,
    backspace: eraseByKey,
    "mod+d": duplicate,
    b: () => toggleBypass(),
    p: () => togglePin(),
    l: layOut,
    escape: () => set({ scope: null, selected: [] }),
  });

  const none = !selected.length;
  return (
    <section className="lower">
      <div className="toolbar">
        {tabs}
        {scope !== null && (
          <nav className="crumbs">
            <button onClick={() => set({ scope: null, selected: [scope] })}>All nodes</button>
            <ChevronRight /> <b>{scope}</b>
          </nav>
        )}
        <span className="spring" />
        <button className="plain" title="A, or double-click the graph" onClick={(event) => search(below(event), null)}>
          <Plus /> {scope === null ? "Add node" : "Add rule"}
        </button>
        <IconButton icon={Copy} label="Duplicate" keys="Ctrl+D" disabled={none} onClick={duplicate} />
        <IconButton icon={Ban} label="Bypass selected" keys="B" disabled={none} onClick={() => toggleBypass()} />
        <IconButton icon={Trash2} label="Delete" keys="Del" disabled={none && !chosenLinks.length} onClick={erase} />
        <IconButton icon={Network} label="Lay out" keys="L" onClick={layOut} />
        <IconButton icon={Maximize} label="Fit the graph" onClick={() => void flow.fitView(FIT)} />
      </div>
      <div
        className="flow"
        ref={pane}
        onPointerMoveCapture={(event) => (pointer.current = [event.clientX, event.clientY])}
        onDoubleClick={({ target, clientX, clientY }) => {
          if ((target as Element).classList.contains("react-flow__pane")) searchHere([clientX, clientY]);
        }}
      >
        <ReactFlow
          nodes={nodes}
          edges={edges}
          nodeTypes={NODE_TYPES}
          edgeTypes={EDGE_TYPES}
          minZoom={0.2}
          maxZoom={1.5}
          deleteKeyCode={null}
          panActivationKeyCode={null}
          zoomOnDoubleClick={false}
          disableKeyboardA11y
          attributionPosition="bottom-left"
          onNodesChange={(changes) => {
            const changed = changes.applyTo(nodes);
            setLive((old) =>
              changes.applyTo(
                nodes.map((node) => ({ ...node, measured: old.find((it) => it.id === node.id)?.measured })),
              ),
            );
            const ids = changed.filter((node) => node.selected).map((node) => node.id);
            if (
              ids.join() !==
              nodes
                .filter((node) => node.selected)
                .map((node) => node.id)
                .join()
            )
              set({ selected: ids });
          }}
          onEdgesChange={(changes) =>
            setChosenLinks(changes.applyTo(edges).flatMap((it) => (it.selected ? it.id : [])))
          }
          onNodeDragStop={(_event, _node, moved) => {
            const place = ({ id, position }: Node): Edit => ({
              op: "place",
              id,
              at: [Math.round(position.x), Math.round(position.y)],
            });
            edit([...settled(), ...moved.map(place)]);
          }}
          onNodeDoubleClick={(_, { id }) =>
            graph.members.get(id)?.kind === "simulation" && set({ scope: id, selected: [] })
          }
          isValidConnection={(drawn) => meanings(drawn).length > 0}
          onConnectEnd={(_, { isValid, fromHandle: from, toHandle: to }) => {
            if (isValid || !from || !to || from.type === to.type) return;
            const [source, target] = from.type === "source" ? [from, to] : [to, from];
            complain(refusal({ source: source.nodeId, target: target.nodeId }));
          }}
          onConnect={(drawn) => connect(drawn, pointer.current)}
        >
          <Background gap={20} size={1.2} />
        </ReactFlow>
        {!places.size && (
          <p className="hint">Double-click to add a {scope === null ? "node, or drop a model" : "rule"}</p>
        )}
      </div>
    </section>
  );
}
