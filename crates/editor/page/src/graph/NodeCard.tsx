// A node or a rule in the graph.

import { Handle, type NodeProps, Position, useUpdateNodeInternals } from "@xyflow/react";
import { Ban, Eye, LogIn, Pin } from "lucide-react";
import { type ReactElement, useEffect } from "react";

import { toggleBypass, togglePin } from "../model/actions";
import { messagesOf } from "../model/health";
import { isBypassed, kindOf, ownerOf } from "../model/outline";
import { set, useStore } from "../model/store";
import { textOf } from "../model/values";
import { IconButton } from "../shell/IconButton";
import { inputsOf, outputsOf, type Port } from "./links";

function Ports({ ports, side }: { ports: Port[]; side: "target" | "source" }): ReactElement {
  return (
    <div className={`ports ${side}s`}>
      {ports.map(({ id, label, type, help }) => (
        <div key={id} className={`port type-${type}`} title={help}>
          <Handle id={id} type={side} position={side === "target" ? Position.Left : Position.Right} />
          <span>{label}</span>
        </div>
      ))}
    </div>
  );
}

export function NodeCard({ id, selected }: NodeProps): ReactElement | null {
  const graph = useStore((store) => store.graph);
  const result = useStore((store) => store.state?.result);
  const isPinned = useStore((store) => store.pinned === id);
  const isOutside = useStore((store) => store.scope !== ownerOf(store.graph, id));
  const member = graph.members.get(id);
  const inputs = member && !isOutside ? inputsOf(graph, member) : [];
  const outputs = member ? outputsOf(graph, member) : [];
  const [measure, portIds] = [useUpdateNodeInternals(), [...inputs, ...outputs].map((port) => port.id).join()];
  useEffect(() => measure(id), [measure, id, portIds]);
  if (!member) return null;

  const kind = kindOf(graph, member);
  const [worst, ...more] = messagesOf(graph, result, member);
  const status = result?.statuses[id]?.facts?.status;
  const summary = typeof status === "string" ? status : textOf(member.values.path).split("/").at(-1);
  const classes = [
    "card",
    worst?.level,
    selected && "selected",
    isBypassed(member) && "bypassed",
    isOutside && "outside",
  ];
  return (
    <div className={classes.filter(Boolean).join(" ")} data-node={id} data-health={worst?.level ?? "well"}>
      <header title={kind.help}>
        <div>
          <b>{kind.label}</b>
          <small>{id}</small>
        </div>
        {result?.viewed === id && !isPinned && <Eye className="viewed" aria-label="In view" />}
        <span className="tools nodrag">
          {!isOutside && (
            <IconButton
              icon={Ban}
              label="Bypass"
              keys="B"
              isOn={isBypassed(member)}
              onClick={() => toggleBypass([member])}
            />
          )}
          {!kind.rule && <IconButton icon={Pin} label="Pin" keys="P" isOn={isPinned} onClick={() => togglePin(id)} />}
        </span>
      </header>
      <div className="sides">
        <Ports ports={inputs} side="target" />
        <Ports ports={outputs} side="source" />
      </div>
      {member.kind === "simulation" && (
        <button
          className="enter nodrag"
          onClick={(event) => (event.stopPropagation(), set({ scope: id, selected: [] }))}
        >
          <LogIn /> Open {member.rules.length === 1 ? "1 rule" : `${member.rules.length} rules`}
        </button>
      )}
      {worst ? (
        <footer title={[worst, ...more].map((message) => message.text).join("\n")}>{worst.text}</footer>
      ) : (
        summary && <footer className="summary">{summary}</footer>
      )}
    </div>
  );
}
