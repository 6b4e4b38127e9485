// Keyboard shortcuts.

import { useEffect } from "react";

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
