// Keyboard shortcuts, and which control hears them.

import { useEffect, useId } from "react";
import { flushSync } from "react-dom";

import { get, set } from "../model/store";

const TYPED = "input[type=text], input[type=search], textarea, select";

/** Keys are in lower case, after `mod+` and `shift+`. While text is being typed, only Save and Export are heard. */
export function useKeys(actions: Record<string, (() => void) | undefined>): void {
  useEffect(() => {
    const listen = (event: KeyboardEvent) => {
      const name = `${event.ctrlKey || event.metaKey ? "mod+" : ""}${event.shiftKey ? "shift+" : ""}${event.key.toLowerCase()}`;
      const target = event.target as HTMLElement;
      const isTyping = target.matches(TYPED);
      const isOwn = target.matches("input") && /^(arrow|home|end| |delete|backspace)/.test(name);
      const action = actions[name];
      if (!action || event.altKey || isOwn || (isTyping && name !== "mod+s" && name !== "mod+e")) return;
      event.preventDefault();
      if (isTyping) target.blur();
      action();
    };
    window.addEventListener("keydown", listen);
    return () => window.removeEventListener("keydown", listen);
  });
}

/** Gives Delete to `erase` after a click in an element that has the attributes which it returns. */
export function useDeleteKey(erase: () => void): { "data-keys": string } {
  const id = useId();
  const eraseIfOwn = () => get().keyOwner === id && erase();
  useKeys({ delete: eraseIfOwn, backspace: eraseIfOwn });
  return { "data-keys": id };
}

/** Makes the focus behave as it does in a 3D program. */
export function guideFocus(): void {
  const blur = (selector: string) => {
    const active = document.activeElement;
    if (active instanceof HTMLElement && active.matches(selector)) active.blur();
  };
  const press = ({ target }: PointerEvent) => {
    const element = target as Element;
    // What was typed is entered before the click can choose another frame, key or node.
    if (element !== document.activeElement) flushSync(() => blur("input[type=text]"));
    set({ keyOwner: element.closest<HTMLElement>("[data-keys]")?.dataset.keys ?? null });
  };
  // A control that was worked by the pointer does not keep the keys.
  const release = (event: MouseEvent) => {
    const isByKey = event.type === "click" && event.detail === 0;
    if (!isByKey) blur("input[type=range], input[type=checkbox], button");
  };
  window.addEventListener("pointerdown", press, { capture: true });
  window.addEventListener("pointerup", release, { capture: true });
  window.addEventListener("click", release);
}
