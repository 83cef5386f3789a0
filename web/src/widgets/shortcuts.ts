import { useEffect, useRef } from "preact/hooks";

/** Something that the user can do, from a menu or with a key. */
export interface Action {
  label: string;
  /** Such as "Alt+I" or "Ctrl+Shift+D". */
  key?: string;
  /** Null where it does not apply. */
  run: (() => void) | null;
  /** A menu has a line above it. */
  startsGroup?: boolean;
}

/** Spelled as in Action. Command counts as Ctrl. */
export function keyOf(event: KeyboardEvent): string {
  // With Alt, a Mac gives another character, and other layouts give other letters.
  const letter = /^[a-z]$/i.test(event.key) ? event.key : /^Key(.)$/.exec(event.code)?.[1];
  const isSign = event.key.length === 1 && !letter && event.key !== " ";
  return [
    (event.ctrlKey || event.metaKey) && "Ctrl",
    event.altKey && "Alt",
    event.shiftKey && !isSign && "Shift",
    letter?.toUpperCase() ?? (event.key === " " ? "Space" : event.key),
  ]
    .filter(Boolean)
    .join("+");
}

/** Runs the action that has the event's key, if there is one. */
export function runByKey(actions: readonly Action[], event: KeyboardEvent): boolean {
  const key = keyOf(event);
  const action = actions.find((each) => each.key === key);
  if (!action?.run) return false;
  event.preventDefault();
  action.run();
  return true;
}

/** The actions' keys work anywhere on the page, but a text box keeps those that edit text. */
export function useShortcuts(actions: readonly Action[]): void {
  const latest = useRef(actions);
  latest.current = actions;
  useEffect(() => {
    const listen = (event: KeyboardEvent) => {
      const target = event.target instanceof Element ? event.target : document.body;
      const isTyping = target.matches("input, textarea, select");
      const isCommand =
        /^(Shift\+)?F\d|^Ctrl\+F$/.test(keyOf(event)) ||
        (event.altKey && /^[a-z]$/i.test(event.key));
      if (!event.defaultPrevented && !target.closest("dialog") && (isCommand || !isTyping))
        runByKey(latest.current, event);
    };
    addEventListener("keydown", listen);
    return () => removeEventListener("keydown", listen);
  }, []);
}
