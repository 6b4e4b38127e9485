// The controls of a shot as a whole: its substance, the few that matter, and then each node's, folded away.

import type { ReactElement } from "react";

import { put } from "../model/changes";
import { messagesOf } from "../model/health";
import { type Graph, isWire, kindOf } from "../model/outline";
import type { Member, Param } from "../model/protocol";
import { edit } from "../model/server";
import { type Shot, shotOf, shownParam, startShot } from "../model/shots";
import { useStore } from "../model/store";
import { textOf } from "../model/values";
import { Aside, Fold, Messages } from "./parts";
import { Row } from "./Row";

/** What a shot that is no solid is made of. */
const SHELL = "shell";

function Swatches({ graph, shot }: { graph: Graph; shot: Shot }): ReactElement {
  const cutter = graph.members.get("shatter");
  const names = graph.kinds.get("shatter")?.params.find((param) => param.key === "substance")?.words ?? [];
  const current = cutter ? textOf(cutter.values.substance).split(",")[0] : SHELL;
  const choose = (name: string) => {
    if (name === SHELL || !cutter) return startShot(shot, name === SHELL ? {} : { substance: name });
    // What single materials are made of, such as the windows, stays.
    const own = textOf(cutter.values.substance)
      .split(",")
      .filter((entry) => entry.includes("="));
    edit([put(cutter.id, "substance", [name, ...own].join(","))]);
  };
  return (
    <div className="swatches" role="radiogroup" aria-label="Substance">
      {[...(shot.command === "fragment" ? [SHELL] : []), ...names].map((name) => (
        <button
          key={name}
          role="radio"
          aria-checked={name === current}
          onClick={() => name !== current && choose(name)}
        >
          <i className={name} />
          {name.replace("_", " ")}
        </button>
      ))}
    </div>
  );
}

interface Control {
  member: Member;
  param: Param;
}

function mainControls(graph: Graph, shot: Shot): Control[] {
  const isCharacter = graph.members.get("model")?.values.clip !== undefined;
  return [...shot.controls, "out.path"].flatMap((name) => {
    const [id = "", key = ""] = name.split(".");
    const member = graph.members.get(id);
    const param = member && shownParam(graph, member, key);
    return param && (isCharacter || (key !== "clip" && key !== "travel")) ? [{ member, param }] : [];
  });
}

export function ShotPanel(): ReactElement | null {
  const graph = useStore((store) => store.graph);
  const result = useStore((store) => store.state?.result);
  const shot = shotOf(graph);
  if (!shot) return null;

  const main = mainControls(graph, shot);
  const members = [...graph.members.values()];
  const isMain = (member: Member, key: string) => main.some((it) => it.member === member && it.param.key === key);
  const messagesFor = (member: Member) => messagesOf(graph, result, { ...member, rules: [] });
  const others = (member: Member) =>
    kindOf(graph, member).params.filter(
      (it) => !isWire(it) && !isMain(member, it.key) && shownParam(graph, member, it.key),
    );
  const row = ({ member, param }: Control) => (
    <Row
      key={`${member.id}.${param.key}`}
      isRule={kindOf(graph, member).rule}
      messages={messagesFor(member)}
      facts={{ ...result?.statuses[member.id]?.facts }}
      {...{ member, param }}
    />
  );
  const isWrong = (member: Member, { key }: Param) =>
    messagesFor(member).some((it) => it.level === "error" && it.key === key);
  const loose = members.flatMap((member) =>
    messagesFor(member).filter((it) => it.level !== "waiting" && !isMain(member, it.key)),
  );
  const status = ["shatter", "slice", "pieces", "sim"].map((id) => result?.statuses[id]?.facts.status).find(Boolean);
  return (
    <Aside help={shot.help}>
      <header>
        <h2>{shot.name}</h2>
        {typeof status === "string" && <small>{status}</small>}
      </header>
      <Messages messages={loose.filter((message) => message.level !== "note")} />
      <div className="rows" key={shot.name}>
        {shot.command !== "separate" && shot.command !== "slice" && <Swatches graph={graph} shot={shot} />}
        {main.map(row)}
        <Messages messages={loose.filter((message) => message.level === "note")} />
        {members.map((member) => (
          <Fold
            key={member.id}
            heading={kindOf(graph, member).label}
            startsOpen={false}
            hasError={others(member).some((param) => isWrong(member, param))}
          >
            {others(member).map((param) => row({ member, param }))}
          </Fold>
        ))}
      </div>
    </Aside>
  );
}
