// The one menu that can be open.
import { signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { type Action, runByKey } from "./shortcuts";
import "./menu.css";

export interface Point {
  x: number;
  y: number;
}

const open = signal<{ at: Point; actions: readonly Action[] } | null>(null);

export function openMenu(at: Point, actions: readonly Action[]): void {
  open.value = { at, actions };
}

export function pointBelow(element: EventTarget | null): Point {
  const box = element instanceof Element ? element.getBoundingClientRect() : new DOMRect();
  return { x: box.left, y: box.bottom + 2 };
}

function moveFocus(menu: HTMLElement, step: number): void {
  const items = [...menu.querySelectorAll<HTMLElement>("button:enabled")];
  const at = items.indexOf(document.activeElement as HTMLElement);
  items.at((at + step) % items.length)?.focus();
}

export function Menu() {
  const dialog = useRef<HTMLDialogElement>(null);
  const menu = open.value;
  useLayoutEffect(() => {
    const element = dialog.current;
    if (!menu || !element) return;
    element.showModal();
    element.style.left = `${Math.min(menu.at.x, innerWidth - element.offsetWidth - 8)}px`;
    element.style.top = `${Math.max(Math.min(menu.at.y, innerHeight - element.offsetHeight - 8), 0)}px`;
  }, [menu]);
  if (!menu) return null;

  const close = () => {
    dialog.current?.close();
    open.value = null;
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && dialog.current) {
      event.preventDefault();
      moveFocus(dialog.current, step);
    } else if (event.key !== "Enter" && event.key !== " " && runByKey(menu.actions, event)) close();
  };
  return (
    <dialog
      ref={dialog}
      class="menu"
      aria-label="Actions"
      onCancel={close}
      onKeyDown={onKeyDown}
      onPointerDown={(event) => event.target === dialog.current && close()}
      onContextMenu={(event) => event.preventDefault()}
    >
      <div role="menu">
        {menu.actions.map(({ label, key, run, startsGroup }) => (
          <button
            key={label}
            type="button"
            role="menuitem"
            class={startsGroup ? "starts-group" : ""}
            disabled={!run}
            onClick={() => {
              close();
              run?.();
            }}
          >
            <span>{label}</span>
            {key && <kbd>{key}</kbd>}
          </button>
        ))}
      </div>
    </dialog>
  );
}
