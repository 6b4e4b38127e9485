// The bar at the top: the file, its history, and export.

import { ChevronDown, Download, FolderOpen, Redo2, Undo2 } from "lucide-react";
import { type ReactElement, useEffect } from "react";

import { exportAll } from "../model/exporting";
import type { Point } from "../model/protocol";
import { send } from "../model/server";
import { useStore } from "../model/store";
import { IconButton } from "./IconButton";
import { useKeys } from "./keys";
import { below, openMenu } from "./Menu";

export function saveAs(at: Point): void {
  openMenu(at, [], "A name for the graph", (name) => ({
    label: `Save as ${name}`,
    run: () => send({ do: "save", name }),
  }));
}

export function TopBar({ isStarting, onOpen }: { isStarting: boolean; onOpen: () => void }): ReactElement {
  const { name = "", is_dirty, is_chosen, can_undo, can_redo } = useStore((store) => store.state?.document) ?? {};
  const isExporting = useStore((store) => Boolean(store.state?.export?.task));
  const [undo, redo] = [() => send({ do: "undo" }), () => send({ do: "redo" })];
  const save = () => send({ do: "save", name: null });
  useKeys(isStarting ? {} : { "mod+z": undo, "mod+shift+z": redo, "mod+y": redo, "mod+s": save, "mod+e": exportAll });
  useEffect(() => {
    document.title = is_chosen ? `${is_dirty ? "• " : ""}${name} – flinders` : "flinders";
  }, [name, is_dirty, is_chosen]);
  return (
    <header className="top">
      <img src="icon.svg" alt="" />
      <b>flinders</b>
      {is_chosen && (
        <>
          <span className="file" data-dirty={is_dirty}>
            {name} {is_dirty && <small>unsaved</small>}
          </span>
          <IconButton icon={FolderOpen} label="Open" isOn={isStarting} onClick={onOpen} />
        </>
      )}
      <span className="spring" />
      {!isStarting && (
        <>
          <IconButton icon={Undo2} label="Undo" keys="Ctrl+Z" disabled={!can_undo} onClick={undo} />
          <IconButton icon={Redo2} label="Redo" keys="Ctrl+Shift+Z" disabled={!can_redo} onClick={redo} />
          <span className="joined">
            <button className="solid" title="Ctrl+S" onClick={save}>
              Save
            </button>
            <button className="solid" aria-label="Save as" title="Save as" onClick={(event) => saveAs(below(event))}>
              <ChevronDown />
            </button>
          </span>
          <button className="solid primary" title="Ctrl+E" disabled={isExporting} onClick={exportAll}>
            <Download /> Export
          </button>
        </>
      )}
    </header>
  );
}
