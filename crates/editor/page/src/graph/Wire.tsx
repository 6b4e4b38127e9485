// A wire, which goes around the cards in its way, so that it never seems to end at one of them.

import { BaseEdge, type EdgeProps } from "@xyflow/react";
import type { ReactElement } from "react";

import type { Point } from "../model/protocol";

export interface Box {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

const CLEARANCE = 8;

/** The height nearest to `wanted` at which a level line passes all of `boxes`. */
function clearHeight(boxes: Box[], wanted: number): number {
  const isClear = (y: number) => boxes.every((box) => y <= box.top - CLEARANCE / 2 || y >= box.bottom + CLEARANCE / 2);
  const heights = [wanted, ...boxes.flatMap((box) => [box.top - CLEARANCE, box.bottom + CLEARANCE])];
  return heights.filter(isClear).sort((a, b) => Math.abs(a - wanted) - Math.abs(b - wanted))[0] ?? wanted;
}

/** It runs level past each column of cards between its ends, and bends only in the gaps. */
function route(from: Point, to: Point, boxes: Box[]): Point[] {
  const between = boxes.filter((box) => box.left > from[0] && box.right < to[0]).sort((a, b) => a.left - b.left);
  const columns: Box[][] = [];
  const rightOf = (column: Box[]) => Math.max(...column.map((box) => box.right));
  for (const box of between) {
    const last = columns.at(-1);
    if (last && box.left < rightOf(last)) last.push(box);
    else columns.push([box]);
  }
  const points = [from];
  for (const column of columns) {
    const y = clearHeight(column, points.at(-1)?.[1] ?? 0);
    points.push([column[0]?.left ?? 0, y], [rightOf(column), y]);
  }
  return [...points, to];
}

export function Wire({ sourceX, sourceY, targetX, targetY, data }: EdgeProps): ReactElement {
  const points = route([sourceX, sourceY], [targetX, targetY], data?.boxes as Box[]);
  const curves = points.slice(1).map(([x, y], index) => {
    const [fromX = 0, fromY = 0] = points[index] ?? [];
    const reach = x >= fromX ? (x - fromX) / 2 : 100;
    return `C${fromX + reach} ${fromY} ${x - reach} ${y} ${x} ${y}`;
  });
  return <BaseEdge path={`M${sourceX} ${sourceY} ${curves.join(" ")}`} />;
}
