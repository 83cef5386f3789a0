// Shows the `data-help` of whatever the pointer rests on or the keyboard reaches.
import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Point } from "./menu";

const DELAY_MS = 350;

const shown = signal<{ at: Point; content: ComponentChildren } | null>(null);
let timer = 0;

/** For a canvas, which has no elements to carry help. */
export function showTooltip(at: Point, content: ComponentChildren): void {
  shown.value = { at: { x: at.x + 12, y: at.y + 16 }, content };
}

export function hideTooltip(): void {
  clearTimeout(timer);
  shown.value = null;
}

function offer(event: Event): void {
  hideTooltip();
  const element = event.target instanceof Element && event.target.closest("[data-help]");
  if (!element || (event.type === "focusin" && !element.matches("button:focus-visible"))) return;
  timer = setTimeout(() => {
    const box = element.getBoundingClientRect();
    const content = element.getAttribute("data-help");
    if (content && element.isConnected)
      shown.value = { at: { x: box.left, y: box.bottom + 4 }, content };
  }, DELAY_MS);
}

export function Tooltip() {
  const box = useRef<HTMLDivElement>(null);
  const tip = shown.value;
  useEffect(() => {
    for (const type of ["pointerover", "focusin"]) addEventListener(type, offer);
    for (const type of ["pointerdown", "keydown", "wheel", "popstate"])
      addEventListener(type, hideTooltip);
  }, []);
  useLayoutEffect(() => {
    if (!tip || !box.current) return;
    const { offsetWidth, offsetHeight, style } = box.current;
    const y = tip.at.y + offsetHeight < innerHeight ? tip.at.y : tip.at.y - offsetHeight - 32;
    style.translate = `${Math.round(Math.min(tip.at.x, innerWidth - offsetWidth - 8))}px ${Math.round(y)}px`;
  }, [tip]);
  return (
    tip && (
      <div ref={box} class="tooltip" role="tooltip">
        {tip.content}
      </div>
    )
  );
}
