// A value that may have keys: what it is at the current frame, and what a change there does.

import { Diamond } from "lucide-react";
import type { ReactElement } from "react";

import { formOf } from "../model/outline";
import type { Value } from "../model/protocol";
import { complain } from "../model/server";
import { keyFrameOf, useStore } from "../model/store";
import { isAtFrame, keysOf, sample, textOf, withKey, withoutKey } from "../model/values";
import { IconButton } from "../shell/IconButton";
import type { Control } from "./fields";

/** The control for the value of `written` at the current frame. If that has keys, a change sets one. */
export function useValueNow(written: Control): Control {
  const { param, value, onChange } = written;
  const keys = param.type === "gradient" ? [] : keysOf(value);
  const frame = useStore((store) => (keys.length ? keyFrameOf(store) : 0));
  if (!keys.length) return written;
  return {
    param,
    value: sample(param, keys, frame),
    onChange: (now, gesture) => {
      // An emptied field is no wish to lose every key, and nor is a word or a formula, which no key can hold.
      if (now === null) return;
      if (formOf(now).expr || param.words.includes(textOf(now)))
        return complain(`A key of ${param.label} takes a number. The row's menu replaces all of its keys`);
      onChange(withKey(keys, frame, now), gesture);
    },
  };
}

interface Props {
  written: Control;
  /** The value for a new key, or null if no one value is in force. */
  inForce: () => Value | null;
}

export function KeyButton({ written: { param, value, onChange }, inForce }: Props): ReactElement {
  const frame = useStore(keyFrameOf);
  const keys = keysOf(value);
  const isKeyed = keys.some((key) => isAtFrame(key, frame));
  const toggle = () => {
    const now = inForce();
    if (isKeyed) onChange(withoutKey(keys, frame));
    else if (now !== null) onChange(withKey(keys, frame, now));
    else complain(`${param.label} has no one value to key just now. Type one first`);
  };
  return (
    <span className={keys.length ? "key keyed" : "key"}>
      <IconButton icon={Diamond} label={`Key ${param.label}`} isOn={isKeyed} onClick={toggle} />
    </span>
  );
}
