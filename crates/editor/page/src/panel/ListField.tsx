// A list of meshes, points, planes or lights.

import { Plus, X } from "lucide-react";
import type { ReactElement } from "react";

import { formOf } from "../model/outline";
import type { Value } from "../model/protocol";
import { centreOf, get, tidyPoint } from "../model/store";
import { isPoint, itemsOf, keysOf, textOf } from "../model/values";
import { IconButton } from "../shell/IconButton";
import type { Item } from "../shell/Menu";
import { CurveEditor } from "./CurveEditor";
import { type Control, VectorField } from "./fields";
import { KeyButton, useValueNow } from "./keying";
import { offer, type Picker, wireItems } from "./pickers";

function Entry({ canVary, onRemove, ...written }: Control & { canVary: boolean; onRemove: () => void }): ReactElement {
  const now = useValueNow(written);
  const { from, expr } = formOf(now.value);
  const hasLanes = isPoint(now.value);
  return (
    <>
      <div className="picked">
        {hasLanes ? <VectorField {...now} /> : <span className="chip">{from ?? expr ?? textOf(now.value)}</span>}
        {hasLanes && canVary && <KeyButton written={written} inForce={() => now.value} />}
        <IconButton icon={X} label={`Remove from ${written.param.label}`} onClick={onRemove} />
      </div>
      {keysOf(written.value).length > 0 && <CurveEditor {...written} />}
    </>
  );
}

export function ListField({ canVary, ...picker }: Picker & { canVary: boolean }): ReactElement {
  const { param, value, onChange } = picker;
  const items = itemsOf(param, value);
  const append = (...more: Value[]) => onChange([...items, ...more]);
  // A plane is two items: a point, and a normal.
  const stride = param.key === "planes" ? 2 : 1;
  const remove = (index: number) =>
    onChange(items.length > stride ? items.toSpliced(index - (index % stride), stride) : null);
  const others = (): Item[] => {
    const centre = tidyPoint(centreOf(get()));
    const across = (axis: string) => ({
      label: `A plane across ${axis}`,
      run: () =>
        append(
          centre,
          [..."xyz"].map((other) => Number(other === axis)),
        ),
    });
    if (stride === 2) return [..."xyz"].map(across);
    const point = param.type === "points" ? [{ label: "A point", run: () => append(centre) }] : [];
    return [...point, ...wireItems(picker, append)];
  };
  return (
    <div className="list">
      {items.map((item, index) => (
        <Entry
          key={index}
          param={index % stride ? { ...param, label: "Normal", unit: "plain" } : { ...param, unit: "length" }}
          value={item}
          canVary={canVary}
          onChange={(point, gesture) => point !== null && onChange(items.with(index, point), gesture)}
          onRemove={() => remove(index)}
        />
      ))}
      <button
        className="plain"
        aria-label={`Add to ${param.label}`}
        onClick={(event) =>
          offer(event, picker, others(), (name) => ({ label: name, detail: "from a file", run: () => append(name) }))
        }
      >
        <Plus /> Add
      </button>
    </div>
  );
}
