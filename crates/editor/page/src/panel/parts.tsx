// What the panel of a node and that of a shot are both made of.

import { ChevronRight } from "lucide-react";
import { type ReactElement, type ReactNode, useState } from "react";

import type { Message } from "../model/health";

/** Its footer explains the row under the pointer, or else gives `help`. */
export function Aside({ help, children }: { help: string; children: ReactNode }): ReactElement {
  const [hovered, setHovered] = useState<string>();
  return (
    <aside
      className="panel"
      onPointerOver={(event) => setHovered((event.target as Element).closest<HTMLElement>("[data-help]")?.dataset.help)}
      onPointerLeave={() => setHovered(undefined)}
    >
      {children}
      <footer>{hovered ?? help}</footer>
    </aside>
  );
}

interface FoldProps {
  heading: string | null;
  startsOpen: boolean;
  /** It stays open while it has an error. */
  hasError: boolean;
  children: ReactNode;
}

export function Fold({ heading, startsOpen, hasError, children }: FoldProps): ReactElement {
  const [isWanted, setIsWanted] = useState(startsOpen);
  const isOpen = isWanted || hasError;
  return (
    <section>
      {heading && (
        <button className="heading" aria-expanded={isOpen} onClick={() => setIsWanted(!isOpen)}>
          <ChevronRight /> {heading}
        </button>
      )}
      {isOpen && children}
    </section>
  );
}

export function Messages({ messages }: { messages: Message[] }): ReactElement {
  return (
    <div className="messages">
      {messages.map(({ text, level }) => (
        <p key={text} className={`message ${level}`}>
          {text}
        </p>
      ))}
    </div>
  );
}
