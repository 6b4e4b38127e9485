// A button that is only an icon, with its name and its keys as a tip.

import type { LucideIcon } from "lucide-react";
import type { MouseEvent, ReactElement } from "react";

interface Props {
  icon: LucideIcon;
  label: string;
  keys?: string;
  isOn?: boolean;
  disabled?: boolean;
  onClick: (event: MouseEvent) => void;
}

export function IconButton({ icon: Icon, label, keys, isOn, disabled, onClick }: Props): ReactElement {
  return (
    <button
      className="icon"
      aria-label={label}
      aria-pressed={isOn}
      title={keys ? `${label} (${keys})` : label}
      disabled={disabled}
      onClick={(event) => {
        event.stopPropagation();
        onClick(event);
      }}
    >
      <Icon />
    </button>
  );
}
