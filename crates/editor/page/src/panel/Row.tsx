// One parameter: its label, the control that suits its declaration and its value, and its menu.

import { EllipsisVertical } from "lucide-react";
import type { MouseEvent, ReactElement } from "react";

import { changed } from "../model/changes";
import type { Message } from "../model/health";
import { valueInForce } from "../model/inForce";
import { formOf, isNumeric, isWire, takesSeveral } from "../model/outline";
import type { Member, Param } from "../model/protocol";
import { edit } from "../model/server";
import { set } from "../model/store";
import { isPreset, keysOf, lanesOf, textOf, valueOf } from "../model/values";
import { IconButton } from "../shell/IconButton";
import { below, type Item, openMenu } from "../shell/Menu";
import { CurveEditor } from "./CurveEditor";
import { AmountField, type Change, ChoiceField, ColorField, SwitchField, TextField, VectorField } from "./fields";
import { GradientEditor } from "./GradientEditor";
import { KeyButton, useValueNow } from "./keying";
import { ListField } from "./ListField";
import { NameField, type Picker, SourceField, wireItems } from "./pickers";

function Field({ count, isRule, ...picker }: Picker & { count?: number; isRule: boolean }): ReactElement | null {
  const { param, value, onChange } = picker;
  const { expr, from } = formOf(value);
  if (isPreset(picker.member.values, param))
    return (
      <button className="origin" aria-label={param.label} onClick={() => onChange(value || 1)}>
        <small>set by {param.preset_by}</small>
      </button>
    );
  if (takesSeveral(param)) return <ListField {...picker} canVary={isRule} />;
  if (isWire(param) || from !== undefined) return <SourceField {...picker} />;
  if (expr !== undefined || param.type === "expression") {
    const enter = (text: string) => onChange(text ? (param.type === "expression" ? text : { expr: text }) : null);
    return (
      <TextField label={param.label} className="code" text={textOf(expr ?? value)} hint="expression" onEnter={enter} />
    );
  }
  if (param.picks === "colors") return <ColorField {...picker} />;
  if (param.picks || param.type === "group" || (param.type === "names" && param.words.length))
    return <NameField {...picker} />;
  if (param.type === "gradient") return null;
  if (param.type === "switch") return <SwitchField {...picker} />;
  if (param.type === "choice") return <ChoiceField {...picker} />;
  if (param.type === "vector" || (isNumeric(param.type) && lanesOf(value).length === 3))
    return <VectorField {...picker} />;
  if (isNumeric(param.type) && param.type !== "unit") return <AmountField {...picker} count={count} />;
  return <TextField label={param.label} text={textOf(value)} hint="none" onEnter={(text) => onChange(text || null)} />;
}

interface Props {
  member: Member;
  param: Param;
  isRule: boolean;
  messages: Message[];
  facts: Record<string, unknown>;
}

export function Row({ member, param, isRule, messages, facts }: Props): ReactElement {
  const written = valueOf(member.values, param);
  const hasKeys = param.type !== "gradient" && !takesSeveral(param) && keysOf(written).length > 0;
  const canVary = (isRule || param.takes_curves) && isNumeric(param.type);
  const write: Change = (value, gesture) => edit(changed(member, param, value), gesture);
  const whole = { param, value: written, onChange: write };
  const now = useValueNow({ ...whole, value: takesSeveral(param) ? "" : written });
  const picker = { member, ...(hasKeys ? now : whole) };
  const { value } = picker;
  const inForce = () => valueInForce(member, param, value);

  const openOptions = (event: MouseEvent) => {
    const at = below(event);
    const plain = inForce() ?? { vector: [0, 0, 0], switch: false, choice: param.choices[0]?.name }[param.type] ?? 1;
    const isVector = lanesOf(plain).length === 3;
    const expr =
      param.type === "choice" ? "0" : isVector ? `(${lanesOf(plain).map(textOf).join(", ")})` : textOf(plain);
    const wires = isRule && !isWire(param) && !takesSeveral(param) ? wireItems(picker, write) : [];
    const when = (holds: unknown, label: string, run: () => void): Item[] => (holds ? [{ label, run }] : []);
    openMenu(at, [
      ...when(isNumeric(param.type) && (hasKeys || plain !== value), "A constant", () => write(plain)),
      ...when(/^(number_or_vector|value)$/.test(param.type) && !isVector, "A vector", () =>
        write([plain, plain, plain]),
      ),
      ...when(isNumeric(param.type) && !formOf(written).expr, "An expression", () => write({ expr })),
      ...when(wires.length, "A wire…", () => openMenu([at[0] - 1, at[1]], wires, "Wire from")),
      ...param.words.map((word) => ({ label: word, isOn: word === written, run: () => write(word) })),
      { label: param.default === null ? "Clear" : "Reset", run: () => write(null) },
    ]);
  };

  const count = param.runs_over === null ? undefined : facts[param.runs_over];
  const own = messages.filter((message) => message.key === param.key);
  const classes = ["row", member.values[param.key] !== undefined && "given", own[0]?.level];
  return (
    <div
      className={classes.filter(Boolean).join(" ")}
      data-key={param.key}
      data-help={param.help}
      onFocus={() => hasKeys && set({ isPlaying: false })}
    >
      <span className="label" title={param.help}>
        {param.label}
      </span>
      <div className="control">
        <Field {...picker} isRule={isRule} count={typeof count === "number" ? count : undefined} />
      </div>
      {canVary ? <KeyButton written={whole} inForce={inForce} /> : <span />}
      <IconButton icon={EllipsisVertical} label={`Options of ${param.label}`} onClick={openOptions} />
      {hasKeys && <CurveEditor {...whole} />}
      {param.type === "gradient" && !formOf(written).from && <GradientEditor {...picker} />}
      {param.runs_over && typeof facts.status === "string" && <p className="status">{facts.status}</p>}
      {own.map(({ text, level }) => (
        <p key={text} className={`message ${level}`}>
          {text}
        </p>
      ))}
    </div>
  );
}
