// Keyboard shortcuts, and drags with the pointer.

import { type PointerEvent as ReactPointerEvent, useEffect } from "react";

/** Keys are in lower case, after `mod+` and `shift+`. While text is being typed, only Save is heard. */
export function useKeys(actions: Record<string, (() => void) | undefined>): void {
  useEffect(() => {
    const listen = (event: KeyboardEvent) => {
      const name = `${event.ctrlKey || event.metaKey ? "mod+" : ""}${event.shiftKey ? "shift+" : ""}${event.key.toLowerCase()}`;
      const target = event.target as HTMLElement;
      const isTyping = target.matches("input[type=text], input[type=search], textarea, select");
      const isOwn = target.matches("input, [role=slider]") && /^(arrow|home|end| |delete|backspace)/.test(name);
      const action = actions[name];
      if (!action || event.altKey || isOwn || (isTyping && name !== "mod+s")) return;
      event.preventDefault();
      if (isTyping) target.blur();
      action();
    };
    window.addEventListener("keydown", listen);
    return () => window.removeEventListener("keydown", listen);
  });
}

/** Calls `move` with the pointer's place in `element`, from 0 to 1 across and down, until it is let go. */
export function drag(
  start: ReactPointerEvent,
  element: Element,
  move: (x: number, y: number) => void,
  end?: () => void,
): void {
  if (start.button !== 0) return;
  const box = element.getBoundingClientRect();
  const stop = new AbortController();
  const follow = ({ clientX, clientY }: PointerEvent) =>
    move((clientX - box.left) / box.width, (clientY - box.top) / box.height);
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

export const clamp = (value: number, least: number, most: number): number => Math.min(Math.max(value, least), most);
