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

export function placeIn(
  { clientX, clientY }: { clientX: number; clientY: number },
  element: Element,
): [number, number] {
  const box = element.getBoundingClientRect();
  return [(clientX - box.left) / box.width, (clientY - box.top) / box.height];
}
