// What can be said of one piece or particle in view.

import { useEffect, useState } from "react";

import { rounded } from "../model/values";
import { measuresOf, type Shown, useShown } from "./follow";
import { Column, MEASURES, ROW } from "./shading";

export interface Facts {
  id: number;
  faces: number;
  size: number;
  centre: number[];
  sensor: number;
  isAttached: boolean;
}

/** The measures of what is in view, fetched only while something shows them. */
export function useMeasures(): Float32Array[] | null {
  const batches = useShown((shown) => shown.scene?.batches);
  const [known, setKnown] = useState<{ of: string; measures: Float32Array[] }>();
  const of = batches?.map((batch) => batch.measures).join() ?? "";
  useEffect(() => {
    const batches = useShown.getState().scene?.batches;
    const take = (measures: Float32Array[]) => setKnown({ of, measures });
    // They fail only with their scene, and the next one asks again.
    if (batches) measuresOf(batches).then(take, () => undefined);
  }, [of]);
  return known?.of === of ? known.measures : null;
}

export function factsOf({ scene, rows }: Shown, measures: Float32Array[] | null, batch: number, row: number): Facts {
  const floats = rows[batch]?.subarray(ROW * row, ROW * (row + 1)) ?? [];
  const slot = row % (scene?.batches[batch]?.slots ?? 1);
  const [faces = NaN, size = NaN, ...offset] =
    measures?.[batch]?.subarray(MEASURES * slot, MEASURES * (slot + 1)) ?? [];
  const centre = [0, 1, 2].map((axis) => (scene?.origin[axis] ?? 0) + (floats[axis] ?? 0) + (offset[axis] ?? 0));
  return {
    id: floats[Column.Id] ?? -1,
    faces,
    size: size * (floats[Column.Scale] ?? 1),
    centre,
    sensor: floats[Column.Sensor] ?? -1,
    isAttached: (floats[Column.IsAttached] ?? 0) >= 1,
  };
}

export function length(metres: number): string {
  if (Number.isNaN(metres)) return "…";
  return metres >= 1
    ? `${rounded(metres, 3)} m`
    : metres >= 0.01
      ? `${rounded(100 * metres, 3)} cm`
      : `${rounded(1000 * metres, 3)} mm`;
}

export const grouped = (count: number): string => (Number.isNaN(count) ? "…" : count.toLocaleString("en"));

export const counted = (count: number, noun: string): string => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
