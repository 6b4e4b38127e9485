// The page: viewport, timeline and graph on the left, the panel on the right.

import { ReactFlowProvider } from "@xyflow/react";
import { type ReactElement, useState } from "react";

import { GraphPane } from "../graph/GraphPane";
import { drop, filesIn } from "../model/drop";
import { clamp } from "../model/numbers";
import { isShotInHand } from "../model/shots";
import { useStore } from "../model/store";
import { Panel } from "../panel/Panel";
import { ShotPanel } from "../panel/ShotPanel";
import { Table } from "../viewport/Table";
import { Timeline } from "../viewport/Timeline";
import { Viewport } from "../viewport/Viewport";
import { Menu } from "./Menu";
import { Elsewhere, Notices } from "./Notices";
import { drag } from "./pointer";
import { ShotBar } from "./ShotBar";
import { Start } from "./Start";
import { TopBar } from "./TopBar";

function Workspace(): ReactElement {
  const [share, setShare] = useState(0.68);
  const [tab, setTab] = useState("Graph");
  const isShot = useStore(isShotInHand);
  const tabs = (
    <div className="tabs" role="tablist">
      {["Graph", "Table"].map((name) => (
        <button key={name} role="tab" aria-selected={tab === name} onClick={() => setTab(name)}>
          {name}
        </button>
      ))}
    </div>
  );
  return (
    <div className="workspace">
      <main style={{ gridTemplateRows: `${100 * share}% 1px minmax(0, 1fr)` }}>
        <div className="upper">
          <ShotBar />
          <Viewport />
          <Timeline />
        </div>
        <div
          className="splitter"
          onPointerDown={(event) => {
            const main = event.currentTarget.parentElement;
            if (main) drag(event, main, (_, y) => setShare(clamp(y, 0.15, 0.9)));
          }}
        />
        {tab === "Table" ? (
          <Table tabs={tabs} />
        ) : (
          <ReactFlowProvider>
            <GraphPane tabs={tabs} />
          </ReactFlowProvider>
        )}
      </main>
      {isShot ? <ShotPanel /> : <Panel />}
    </div>
  );
}

export function App(): ReactElement {
  const isChosen = useStore((store) => store.state?.document.is_chosen);
  const [isStarting, setIsStarting] = useState(false);
  const [isOver, setIsOver] = useState(false);
  return (
    <div
      className={isOver ? "app dropping" : "app"}
      onDragEnter={(event) => event.preventDefault()}
      onDragOver={(event) => (event.preventDefault(), setIsOver(event.dataTransfer.types.includes("Files")))}
      onDragLeave={() => setIsOver(false)}
      onDrop={(event) => {
        event.preventDefault();
        setIsOver(false);
        setIsStarting(false);
        void drop(filesIn(event.dataTransfer), isStarting);
      }}
    >
      <TopBar isStarting={isStarting || !isChosen} onOpen={() => setIsStarting(!isStarting)} />
      {isChosen !== undefined &&
        (isStarting || !isChosen ? <Start onDone={() => setIsStarting(false)} /> : <Workspace />)}
      <Notices />
      <Menu />
      <Elsewhere />
    </div>
  );
}
