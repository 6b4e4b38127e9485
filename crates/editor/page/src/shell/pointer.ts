// Drags with the pointer.

import type { PointerEvent as ReactPointerEvent } from "react";

/** Calls `move` with the pointer's place in `element`, from 0 to 1 across and down, until it is let go. */
export function drag(
  start: ReactPointerEvent,
  element: Element,
  move: (x: number, y: number) => void,
  end?: () => void,
): void {
  if (start.button !== 0) return;
  const stop = new AbortController();
  const follow = (event: PointerEvent) => move(...placeIn(event, element));
  window.addEventListener("pointermove", follow, { signal: stop.signal });
  for (const name of ["pointerup", "pointercancel"]) {
    window.addEventListener(name, () => (stop.abort(), end?.()), { signal: stop.signal });
  }
}

/** Calls `move` with how far the pointer has come, in sizes of `element`. A slip of a few pixels counts as none. */
export function nudge(
  start: ReactPointerEvent,
  element: Element,
  move: (across: number, down: number) => void,
  end?: () => void,
): void {
  const SLIP = 4;
  const [startX, startY] = placeIn(start, element);
  const { width, height } = element.getBoundingClientRect();
  let hasMoved = false;
  const follow = (x: number, y: number) => {
    const across = Math.abs(x - startX) * width < SLIP ? 0 : x - startX;
    const down = Math.abs(y - startY) * height < SLIP ? 0 : y - startY;
    hasMoved ||= across !== 0 || down !== 0;
    if (hasMoved) move(across, down);
  };
  drag(start, element, follow, end);
}

export function placeIn(
  { clientX, clientY }: { clientX: number; clientY: number },
  element: Element,
): [number, number] {
  const box = element.getBoundingClientRect();
  return [(clientX - box.left) / box.width, (clientY - box.top) / box.height];
}
