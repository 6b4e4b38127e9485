// What there is to start from: a model, a graph of the folder, or an example.

import { FilePlus, FileText, Upload } from "lucide-react";
import { type ReactElement, useEffect, useState } from "react";

import { browse, drop } from "../model/drop";
import type { Command } from "../model/protocol";
import { ask, complain, send } from "../model/server";
import { useStore } from "../model/store";

export function Start({ onDone }: { onDone: () => void }): ReactElement {
  const { examples, models } = useStore((store) => store.declarations);
  const [graphs, setGraphs] = useState<string[]>([]);
  useEffect(() => {
    ask<string[]>("names?picks=graphs").then(setGraphs, complain);
  }, []);
  const start = (command: Command) => () => {
    send(command);
    onDone();
  };
  return (
    <div className="start">
      <div>
        <h1>Take a model apart</h1>
        <div className="ways">
          <button className="dropzone" onClick={() => browse((files) => void drop(files).then(onDone))}>
            <Upload />
            <b>Drop a model, or choose one</b>
            <small>{models.join(", ")}, with its textures</small>
          </button>
          <button aria-label="Empty graph" onClick={start({ do: "open", path: null })}>
            <FilePlus />
            <b>Empty graph</b>
            <small>Build from nodes</small>
          </button>
        </div>
        {graphs.length > 0 && <h2>In this folder</h2>}
        <div className="graphs">
          {graphs.map((path) => (
            <button key={path} className="solid" onClick={start({ do: "open", path })}>
              <FileText /> {path}
            </button>
          ))}
        </div>
        <h2>Examples</h2>
        <div className="examples">
          {examples.map(({ name, about }) => (
            <button key={name} aria-label={name} onClick={start({ do: "example", name })}>
              <img src={`examples/${name}.png`} alt="" />
              <b>{name}</b>
              <small>{about}</small>
            </button>
          ))}
        </div>
      </div>
    </div>
  );
}
