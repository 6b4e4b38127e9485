// The parameters of the selected node or rule, made from its declaration.

import { ArrowDown, ArrowUp } from "lucide-react";
import type { ReactElement } from "react";

import { rename } from "../model/actions";
import { write } from "../model/exporting";
import { messagesOf } from "../model/health";
import { kindOf, membersIn, ownerOf } from "../model/outline";
import type { Kind, Member, Param } from "../model/protocol";
import { edit } from "../model/server";
import { useStore } from "../model/store";
import { isShown } from "../model/values";
import { IconButton } from "../shell/IconButton";
import { TextField } from "./fields";
import { Aside, Fold, Messages } from "./parts";
import { Row } from "./Row";

function sectionsOf(kind: Kind, member: Member): { heading: string | null; params: Param[] }[] {
  const sections = [{ heading: null as string | null, params: [] as Param[] }];
  for (const param of kind.params) {
    if (param.heading) sections.push({ heading: param.heading, params: [] });
    if (isShown(kind, member.values, param)) sections.at(-1)?.params.push(param);
  }
  return sections.filter((section) => section.params.length);
}

const factText = (fact: unknown) =>
  JSON.stringify(fact, (_, value: unknown) =>
    typeof value === "number" && value % 1 ? Number(value.toPrecision(4)) : value,
  )
    .replace(/["{}[\]]/g, "")
    .replace(/[,:]/g, "$& ");

function Order({ id }: { id: string }): ReactElement {
  const graph = useStore((store) => store.graph);
  const rules = membersIn(graph, ownerOf(graph, id));
  const place = rules.findIndex((rule) => rule.id === id) + 1;
  const shift = (later: boolean) => () => edit([{ op: "shift", id, later }]);
  return (
    <>
      <small>
        {place} of {rules.length}
      </small>
      <IconButton icon={ArrowUp} label="Run earlier" disabled={place === 1} onClick={shift(false)} />
      <IconButton icon={ArrowDown} label="Run later" disabled={place === rules.length} onClick={shift(true)} />
    </>
  );
}

export function Panel(): ReactElement {
  const graph = useStore((store) => store.graph);
  const result = useStore((store) => store.state?.result);
  const timeline = useStore((store) => store.declarations.timeline);
  const chosen = useStore((store) => store.graph.members.get(store.selected.at(-1) ?? store.scope ?? ""));

  const member = chosen ?? { id: "", kind: "", values: graph.values, rules: [] };
  const ofGraph = {
    kind: "",
    label: "Graph",
    help: "Select a node to edit it",
    rule: false,
    params: timeline,
    outputs: [],
  };
  const kind = chosen ? kindOf(graph, chosen) : ofGraph;
  const messages = messagesOf(graph, result, member);
  const facts = result?.statuses[member.id]?.facts ?? {};
  const sections = sectionsOf(kind, member);
  const shownKeys = sections.flatMap((section) => section.params.map((param) => param.key));
  const isWrong = ({ key }: Param) => messages.some((message) => message.key === key && message.level === "error");
  const hasStatusRow = sections.some((section) => section.params.some((param) => param.runs_over));
  const isEnd = chosen && !kind.rule && !kind.outputs.length;
  const writes = isEnd && kind.params.some((param) => param.type === "path");
  const unknown = Object.keys(member.values).filter(
    (key) => messages.some((it) => it.key === key) && !kind.params.some((it) => it.key === key),
  );
  return (
    <Aside help={kind.help}>
      <header>
        <h2>{kind.label}</h2>
        {chosen && (
          <TextField
            key={member.id}
            label="ID"
            className="id"
            text={member.id}
            onEnter={(id) => rename(member.id, id)}
          />
        )}
        {kind.rule && <Order id={member.id} />}
      </header>
      <Messages messages={messages.filter((message) => !shownKeys.includes(message.key))} />
      <div className="rows" key={member.id}>
        {sections.map(({ heading, params }) => (
          <Fold key={heading} heading={heading} startsOpen hasError={params.some(isWrong)}>
            {params.map((param) => (
              <Row key={param.key} isRule={kind.rule} {...{ member, param, messages, facts }} />
            ))}
          </Fold>
        ))}
        {!hasStatusRow && typeof facts.status === "string" && <p className="status">{facts.status}</p>}
        {isEnd && (
          <dl>
            {Object.entries(facts).map(([name, fact]) => (
              <div key={name}>
                <dt>{name.replaceAll("_", " ")}</dt>
                <dd>{factText(fact)}</dd>
              </div>
            ))}
          </dl>
        )}
        {writes && (
          <button className="solid" onClick={() => write(member.id)}>
            Write this file
          </button>
        )}
        {unknown.map((key) => (
          <button key={key} className="solid" onClick={() => edit([{ op: "put", id: member.id, key, value: null }])}>
            Remove {key}
          </button>
        ))}
      </div>
    </Aside>
  );
}
