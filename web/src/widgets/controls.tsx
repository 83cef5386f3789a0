// Controls that show a key of the state and change it.

import type { ComponentChildren, Ref } from "preact";
import { useId, useLayoutEffect, useState } from "preact/hooks";
import { type Changes, get, go, href } from "../state/location";
import { readablePatterns } from "../text/exact";
import { printable } from "../text/format";
import { focusMain } from "./focus";
import { Icon } from "./icon";
import "./controls.css";

const HISTORY_LENGTH = 15;

function historyOf(key: string): string[] {
  return localStorage.getItem(`history.${key}`)?.split("\n") ?? [];
}

function remember(key: string, text: string): void {
  const texts = [text, ...historyOf(key).filter((old) => old !== text)];
  localStorage.setItem(`history.${key}`, texts.slice(0, HISTORY_LENGTH).join("\n"));
}

interface TextBoxProps {
  stateKey: string;
  label: string;
  help?: string;
  placeholder?: string;
  /** Takes a few characters' room, and keeps no history. */
  isNumber?: boolean;
  /** Rewrites what was typed. */
  normalize?: (text: string) => string;
  inputRef?: Ref<HTMLInputElement>;
  /** Enter was pressed on text that had not changed. */
  onRepeat?: (event: KeyboardEvent) => void;
}

/** Applies its text on Enter or when it loses the focus, and offers what it held before. */
export function TextBox(props: TextBoxProps) {
  const { stateKey, isNumber, normalize = String } = props;
  const [hasFocus, setHasFocus] = useState(false);
  const value = get(stateKey);
  const [text, setText] = useState(value);
  const listId = useId();
  useLayoutEffect(() => {
    setText(value);
    if (value && !isNumber) remember(stateKey, value);
  }, [value, stateKey, isNumber]);
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Escape" && text === value) focusMain();
    if (event.key === "Escape") setText(value);
    if (event.key === "Enter" && text.trim() === value) props.onRepeat?.(event);
  };
  return (
    <label class={`box ${isNumber ? "box-number" : "box-text"} ${value ? "is-set" : ""}`}>
      <span data-help={props.help}>{props.label}</span>
      <input
        ref={props.inputRef}
        type="text"
        value={hasFocus ? text : readablePatterns(text)}
        list={listId}
        placeholder={props.placeholder}
        aria-description={props.help}
        spellcheck={false}
        autocomplete="off"
        onInput={(event) => setText(event.currentTarget.value)}
        onFocus={(event) => {
          setHasFocus(true);
          if (event.currentTarget.value === text) return;
          event.currentTarget.value = text;
          event.currentTarget.select();
        }}
        onBlur={() => setHasFocus(false)}
        onChange={(event) => go({ [stateKey]: normalize(event.currentTarget.value.trim()) })}
        onKeyDown={onKeyDown}
      />
      {!isNumber && (
        <datalist id={listId}>
          {historyOf(stateKey).map((old) => (
            <option key={old} value={old} />
          ))}
        </datalist>
      )}
    </label>
  );
}

export interface Option {
  value: string;
  label: string;
  help?: string | null;
}

interface SelectProps {
  label: string;
  value: string;
  options: readonly Option[];
  onChoose: (value: string) => void;
}

/** A value that is not among the options, as a link may give, is listed too. */
export function Select({ label, value, options, onChoose }: SelectProps) {
  const chosen = options.find((option) => option.value === value);
  const listed = chosen ? options : [...options, { value, label: value }];
  return (
    <label class={`box box-select ${value === options[0]?.value ? "" : "is-set"}`}>
      <span data-help={chosen?.help}>{label}</span>
      <select value={value} onChange={(event) => onChoose(event.currentTarget.value)}>
        {listed.map((option) => (
          <option key={option.value} value={option.value} title={option.help ?? undefined}>
            {printable(option.label)}
          </option>
        ))}
      </select>
    </label>
  );
}

export interface Tab {
  label: string;
  help?: string | null;
  changes: Changes;
  isCurrent: boolean;
}

export function Tabs({ label, tabs }: { label: string; tabs: readonly Tab[] }) {
  return (
    <nav class="tabs" aria-label={label}>
      {tabs.map((tab) => (
        <a
          key={tab.label}
          href={href(tab.changes)}
          aria-current={tab.isCurrent ? "page" : undefined}
          data-help={tab.help}
        >
          {tab.label}
        </a>
      ))}
    </nav>
  );
}

interface ChipProps {
  label: string;
  /** What removes it. */
  changes: Changes;
  children: ComponentChildren;
}

/** A narrowing that has no box of its own. */
export function Chip({ label, changes, children }: ChipProps) {
  return (
    <span class="chip">
      <span class="chip-label">{label}</span>
      <span class="chip-text">{children}</span>
      <a href={href(changes)} aria-label={`Remove: ${label}`} data-help="Remove">
        <Icon name="close" />
      </a>
    </span>
  );
}

interface ToggleProps {
  stateKey: string;
  label: string;
  help: string;
  /** What else changes with it. */
  resets?: Changes;
}

/** A key that is either set or not. */
export function Toggle({ stateKey, label, help, resets }: ToggleProps) {
  return (
    <label class="toggle" data-help={help}>
      <input
        type="checkbox"
        checked={Boolean(get(stateKey))}
        onChange={(event) => go({ ...resets, [stateKey]: event.currentTarget.checked ? 1 : null })}
      />
      {label}
    </label>
  );
}
