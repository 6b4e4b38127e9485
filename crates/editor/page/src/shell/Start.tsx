// What there is to start from: a model, a graph of the folder, or an example.

import { Box, FileClock, FilePlus, FileText, type LucideIcon, Upload } from "lucide-react";
import { type ReactElement, useEffect, useState } from "react";

import { browse, drop } from "../model/drop";
import type { Command } from "../model/protocol";
import { ask, complain, send } from "../model/server";
import { useStore } from "../model/store";

interface FilesProps {
  heading: string;
  /** The request that lists them. */
  query: string;
  icon: LucideIcon;
  onOpen: (path: string) => void;
}

const MOST_FILES = 40;

function Files({ heading, query, icon: Icon, onOpen }: FilesProps): ReactElement | null {
  const [paths, setPaths] = useState<string[]>([]);
  useEffect(() => {
    ask<string[]>(query).then(setPaths, complain);
  }, [query]);
  if (!paths.length) return null;
  return (
    <section aria-label={heading}>
      <h2>{heading}</h2>
      <div className="graphs">
        {paths.slice(0, MOST_FILES).map((path) => (
          <button key={path} className="solid" onClick={() => onOpen(path)}>
            <Icon /> {path}
          </button>
        ))}
        {paths.length > MOST_FILES && <small>and {paths.length - MOST_FILES} more</small>}
      </div>
    </section>
  );
}

export function Start({ onDone }: { onDone: () => void }): ReactElement {
  const { examples, models } = useStore((store) => store.declarations);
  const start = (command: Command) => () => {
    send(command);
    onDone();
  };
  const open = (path: string) => start({ do: "open", path })();
  const openModel = (model: string) => start({ do: "start", model, is_new: true })();
  return (
    <div className="start">
      <div>
        <h1>Take a model apart</h1>
        <div className="ways">
          <button className="dropzone" onClick={() => browse((files) => void drop(files, true).then(onDone))}>
            <Upload />
            <b>Drop a model, or choose one</b>
            <small>{models.join(", ")}, with its textures, or its folder</small>
          </button>
          <button aria-label="Empty graph" onClick={start({ do: "open", path: null })}>
            <FilePlus />
            <b>Empty graph</b>
            <small>Build from nodes</small>
          </button>
        </div>
        <Files heading="Unsaved work" query="drafts" icon={FileClock} onOpen={open} />
        <Files heading="Graphs in this folder" query="names?picks=graphs" icon={FileText} onOpen={open} />
        <Files heading="Models in this folder" query="names?picks=models" icon={Box} onOpen={openModel} />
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
