// The pieces or the particles in view. Only the lines that can be seen are made.

import { type ReactElement, useMemo, useState } from "react";

import { pieceSetter } from "../model/actions";
import { useStore } from "../model/store";
import { counted, factsOf, grouped, length, useMeasures } from "./facts";
import { useShown } from "./follow";
import { Column, ROW, Showing } from "./shading";

const LINE = 24;
const LINES_MADE = 60;

export function Table({ tabs }: { tabs: ReactElement }): ReactElement {
  const shown = useShown();
  const measures = useMeasures();
  const isDrawn = useStore((store) => store.isDrawn);
  const [top, setTop] = useState(0);
  const lines = useMemo(() => {
    const lines: [id: number, batch: number, row: number][] = [];
    shown.rows.forEach((rows, batch) => {
      for (let row = 0; ROW * row < rows.length; row++) {
        const showing = rows[ROW * row + Column.Showing];
        if (showing !== Showing.Never && showing !== Showing.AsCracks)
          lines.push([rows[ROW * row + Column.Id] ?? 0, batch, row]);
      }
    });
    return lines.sort((a, b) => a[0] - b[0]);
  }, [shown.rows]);
  const isMoving = Boolean(shown.scene?.reel);
  const noun = isMoving ? "particle" : "piece";
  const first = Math.min(Math.floor(top / LINE), Math.max(lines.length - LINES_MADE, 0));
  const heads = [noun, "faces", "size", "x", "y", "z", ...(isMoving ? ["sensor", "state"] : [])];
  return (
    <section className="lower" data-current={isDrawn}>
      <div className="toolbar">
        {tabs}
        <small>
          {shown.scene?.still?.has_pieces === false
            ? "Separate Pieces numbers this mesh's pieces"
            : counted(lines.length, noun)}
        </small>
      </div>
      <div className="table" role="table" onScroll={(event) => setTop(event.currentTarget.scrollTop)}>
        <div role="row" className="heads">
          {heads.map((head) => (
            <span key={head} role="columnheader">
              {head}
            </span>
          ))}
        </div>
        <div style={{ height: LINE * lines.length, paddingTop: LINE * first }}>
          {lines.slice(first, first + LINES_MADE).map(([, batch, row]) => {
            const { id, faces, size, centre, sensor, isAttached } = factsOf(shown, measures, batch, row);
            const moving = isMoving ? [sensor < 0 ? "" : sensor.toFixed(3), isAttached ? "attached" : "free"] : [];
            const cells = [
              id < 0 ? "other" : id,
              grouped(faces),
              length(size),
              ...centre.map((lane) => lane.toFixed(3)),
              ...moving,
            ];
            return (
              <div key={`${batch}/${row}`} role="row" onClick={() => !isMoving && id >= 0 && pieceSetter()?.(id)}>
                {cells.map((cell, index) => (
                  <span key={index} role="cell">
                    {cell}
                  </span>
                ))}
              </div>
            );
          })}
        </div>
      </div>
    </section>
  );
}
