// The one pop-up list: for searching nodes, for pickers and for small menus.

import { Check } from "lucide-react";
import { type MouseEvent, type ReactElement, useLayoutEffect, useRef, useState } from "react";
import { create } from "zustand";

import type { Point } from "../model/protocol";
import { clamp } from "../model/numbers";

export interface Item {
  label: string;
  detail?: string;
  /** Other names that it is searched by. */
  synonyms?: string[];
  isOn?: boolean;
  run: () => void;
}

interface Opened {
  at: Point;
  items: Item[];
  /** With a prompt, it can be searched. */
  prompt?: string;
  /** What to offer for text that is typed, besides the items that match it. */
  typed?: (text: string) => Item;
}

const MOST_SHOWN = 200;
const useMenu = create<{ opened: Opened | null }>(() => ({ opened: null }));
const close = () => useMenu.setState({ opened: null });

export function openMenu(at: Point, items: Item[], prompt?: string, typed?: Opened["typed"]): void {
  useMenu.setState({ opened: { at, items, prompt, typed } });
}

export function below(event: MouseEvent): Point {
  const box = event.currentTarget.getBoundingClientRect();
  return [box.left, box.bottom + 4];
}

function matching(items: Item[], text: string): Item[] {
  const wanted = text.trim().toLowerCase();
  const rank = ({ label, detail = "", synonyms = [] }: Item) => {
    const name = label.toLowerCase();
    return [
      name === wanted,
      name.startsWith(wanted),
      synonyms.some((synonym) => synonym.startsWith(wanted)),
      name.includes(wanted),
      detail.toLowerCase().includes(wanted),
    ].indexOf(true);
  };
  return wanted ? items.filter((item) => rank(item) >= 0).sort((a, b) => rank(a) - rank(b)) : items;
}

function List({ at, items, prompt, typed }: Opened): ReactElement {
  const [text, setText] = useState("");
  const [active, setActive] = useState(0);
  const box = useRef<HTMLDivElement>(null);
  const found = [...matching(items, text).slice(0, MOST_SHOWN), ...(typed && text.trim() ? [typed(text.trim())] : [])];
  const choose = (item?: Item) => {
    close();
    item?.run();
  };
  useLayoutEffect(() => {
    const { current } = box;
    if (!current) return;
    current.style.left = `${clamp(at[0], 8, innerWidth - current.offsetWidth - 8)}px`;
    current.style.top = `${clamp(at[1], 8, innerHeight - current.offsetHeight - 8)}px`;
    (current.querySelector("input") ?? current).focus();
  }, [at]);
  useLayoutEffect(() => {
    box.current?.querySelector(".active")?.scrollIntoView({ block: "nearest" });
  }, [active]);
  return (
    <div className="veil" onPointerDown={(event) => event.target === event.currentTarget && close()}>
      <div
        className={prompt ? "menu wide" : "menu"}
        ref={box}
        tabIndex={-1}
        onKeyDown={(event) => {
          event.stopPropagation();
          const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
          if (step) setActive(clamp(active + step, 0, found.length - 1));
          else if (event.key === "Enter") choose(found[active]);
          else if (event.key === "Escape") close();
          else return;
          event.preventDefault();
        }}
      >
        {prompt && (
          <input
            type="search"
            placeholder={prompt}
            value={text}
            onChange={(event) => (setText(event.target.value), setActive(0))}
          />
        )}
        <ul role="menu">
          {found.map((item, index) => (
            <li
              key={index}
              role="menuitem"
              aria-label={item.label}
              className={index === active ? "active" : undefined}
              onPointerMove={() => setActive(index)}
              onClick={() => choose(item)}
            >
              <span>
                {item.label} {item.isOn && <Check />}
              </span>
              {item.detail && <small>{item.detail}</small>}
            </li>
          ))}
          {!found.length && !typed && <li className="empty">Nothing to choose</li>}
        </ul>
      </div>
    </div>
  );
}

export function Menu(): ReactElement | null {
  const opened = useMenu((menu) => menu.opened);
  return opened && <List key={String(opened.at)} {...opened} />;
}
