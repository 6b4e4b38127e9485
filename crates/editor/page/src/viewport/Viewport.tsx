// The 3D view, with its tools and what it says of the thing under the pointer.

import { Anchor, Focus, Grid3x3, Image, Pin, Waypoints } from "lucide-react";
import { type PointerEvent, type ReactElement, useEffect, useRef, useState } from "react";

import { pieceSetter } from "../model/actions";
import { advised } from "../model/health";
import type { Point } from "../model/protocol";
import { aiming } from "../model/shots";
import { type ColorBy, get, set, useStore } from "../model/store";
import { IconButton } from "../shell/IconButton";
import { useKeys } from "../shell/keys";
import { aimAt } from "./aim";
import { showBonds } from "./bonds";
import { counted, factsOf, length, useMeasures } from "./facts";
import { follow, useShown } from "./follow";
import { Handles } from "./handles";
import { look } from "./shading";
import { Stage } from "./stage";

const COLORS: Record<ColorBy, string> = { material: "Material", piece: "Piece", sensor: "Sensor", stress: "Stress" };
/** Only a simulation has these values. */
const isValue = (name: ColorBy) => name === "sensor" || name === "stress";

interface Hover {
  at: Point;
  hit: [number, number];
}

function Tip({ at, hit }: Hover): ReactElement {
  const shown = useShown();
  const { id, faces, size } = factsOf(shown, useMeasures(), ...hit);
  const name = shown.scene?.reel ? `Particle ${id}` : id < 0 ? "Mesh" : `Piece ${id}`;
  return (
    <div className="tip" role="tooltip" style={{ left: at[0] + 14, top: at[1] + 16 }}>
      <b>{name}</b> {counted(faces, "face")} · {length(size)}
    </div>
  );
}

function Caption(): ReactElement {
  const result = useStore((store) => store.state?.result);
  const task = useStore((store) => store.state?.task);
  const pinned = useStore((store) => store.pinned);
  const isDrawn = useStore((store) => store.isDrawn);
  const faces = result?.scene?.still?.faces;
  return (
    <div className="caption">
      {result?.viewed && <b>{result.viewed}</b>}
      {pinned !== null && <IconButton icon={Pin} label="Unpin" isOn onClick={() => set({ pinned: null })} />}
      {isDrawn && faces !== undefined && <span>{counted(faces, "face")}</span>}
      {!isDrawn && <span className="updating">{task?.name ?? "Updating"}</span>}
    </div>
  );
}

function Spread(): ReactElement | null {
  const spread = useStore((store) => store.spread);
  if (!useShown((shown) => shown.scene?.still?.has_pieces)) return null;
  return (
    <label className="spread" title="Moves the pieces apart in the viewport alone. The file has them in their places">
      Peek inside
      <input
        type="range"
        max={1}
        step={0.01}
        value={spread}
        style={{ backgroundSize: `${100 * spread}% 3px, 100% 3px` }}
        onChange={(event) => set({ spread: event.target.valueAsNumber })}
      />
    </label>
  );
}

export function Viewport(): ReactElement {
  const canvas = useRef<HTMLCanvasElement>(null);
  const pressed = useRef<Point>([0, 0]);
  const [parts, setParts] = useState<{ stage: Stage; handles: Handles } | "no WebGL">();
  const [hover, setHover] = useState<Hover | null>(null);
  const [wantedColor, setColorBy] = useState<ColorBy>("material");
  const [hasWire, setHasWire] = useState(false);
  const [hasTextures, setHasTextures] = useState(true);
  const [hasBonds, setHasBonds] = useState(false);
  const isDrawn = useStore((store) => store.isDrawn);
  const obstacle = useStore((store) => store.state?.result?.obstacle);
  const isMoving = useShown((shown) => Boolean(shown.scene?.reel));
  const canAim = useStore((store) => aiming(store) !== null);
  const hasAnchors = useStore(({ graph }) => [...graph.members.values()].some((rule) => rule.kind === "bonds"));
  const showsAnchors = useStore((store) => store.showsAnchors);
  const { stage, handles } = typeof parts === "object" ? parts : {};
  const colorBy = isValue(wantedColor) && !isMoving ? "material" : wantedColor;

  useEffect(() => {
    if (!canvas.current) return;
    try {
      const stage = new Stage(canvas.current);
      const [handles, stop] = [new Handles(stage), follow(stage)];
      setParts({ stage, handles });
      return () => [stop, () => handles.dispose(), () => stage.dispose()].forEach((end) => end());
    } catch {
      setParts("no WebGL");
    }
  }, []);
  useEffect(() => {
    look.colorBy.value = Object.keys(COLORS).indexOf(colorBy);
    look.wire.value = Number(hasWire);
    stage?.batches.setTextures(hasTextures);
    void stage?.draw();
  }, [stage, colorBy, hasWire, hasTextures]);
  useEffect(() => (stage && hasBonds ? showBonds(stage) : undefined), [stage, hasBonds]);
  const [batch, row] = hover?.hit ?? [-1, -1];
  useEffect(() => {
    look.hovered.value.set(batch, row);
    void stage?.draw(true);
  }, [stage, batch, row]);
  useEffect(() => useShown.subscribe(() => setHover(null)), []);
  useKeys({ f: () => stage?.frame(), w: () => setHasWire(!hasWire) });

  const placeOf = ({ nativeEvent }: PointerEvent): Point => [nativeEvent.offsetX, nativeEvent.offsetY];
  const move = (event: PointerEvent) => {
    const hit =
      isDrawn && !canAim && !get().isPlaying && !event.buttons && !handles?.isBusy
        ? stage?.pick(...placeOf(event))
        : null;
    setHover(hit ? { at: placeOf(event), hit } : null);
  };
  const release = (event: PointerEvent) => {
    const [x, y] = placeOf(event);
    if (event.button !== 0 || Math.hypot(x - pressed.current[0], y - pressed.current[1]) > 4 || handles?.click(x, y))
      return;
    if (stage && canAim) return void aimAt(stage, [x, y]);
    const [hit, shown] = [isDrawn ? stage?.pick(x, y) : null, useShown.getState()];
    const piece = hit && shown.scene?.still ? factsOf(shown, null, ...hit).id : -1;
    if (piece >= 0) pieceSetter()?.(piece);
  };
  return (
    <div className={canAim ? "viewport aiming" : "viewport"} data-current={isDrawn}>
      <canvas
        ref={canvas}
        onPointerDown={(event) => (pressed.current = placeOf(event))}
        onPointerMove={move}
        onPointerUp={release}
        onPointerLeave={() => setHover(null)}
      />
      <Caption />
      <Spread />
      <div className="tools">
        <div className="tabs" role="radiogroup" aria-label="Colour by">
          {(Object.entries(COLORS) as [ColorBy, string][]).map(([name, label]) => (
            <button
              key={name}
              role="radio"
              aria-checked={colorBy === name}
              disabled={isValue(name) && !isMoving}
              onClick={() => setColorBy(name)}
            >
              {label}
            </button>
          ))}
        </div>
        <IconButton icon={Image} label="Textures" isOn={hasTextures} onClick={() => setHasTextures(!hasTextures)} />
        <IconButton icon={Grid3x3} label="Wireframe" keys="W" isOn={hasWire} onClick={() => setHasWire(!hasWire)} />
        {isMoving && (
          <IconButton icon={Waypoints} label="Bonds" isOn={hasBonds} onClick={() => setHasBonds(!hasBonds)} />
        )}
        {isMoving && hasAnchors && (
          <IconButton
            icon={Anchor}
            label="Choose anchors"
            isOn={showsAnchors}
            onClick={() => set({ showsAnchors: !showsAnchors })}
          />
        )}
        <IconButton icon={Focus} label="Frame" keys="F" onClick={() => stage?.frame()} />
      </div>
      {isValue(colorBy) && (
        <div className="legend">
          0 <i /> 1
        </div>
      )}
      {parts === "no WebGL" ? (
        <p className="hint">This browser has no WebGL 2, which the viewport needs</p>
      ) : (
        obstacle && <p className="hint">{advised(get().graph, obstacle)}</p>
      )}
      {hover && <Tip {...hover} />}
    </div>
  );
}
