import { useState } from "preact/hooks";
import type { Range } from "../state/scope";
import { clamp } from "./size";

const LEAST_DRAG_PIXELS = 3;

export interface Drag {
  /** While the pointer is down, as fractions of the element's width. */
  span: Range | null;
  onPointerDown: (event: PointerEvent) => void;
}

/** Dragging across an element. `done` gets the span, or null for a click, and the width. */
export function useDrag(done: (span: Range | null, width: number) => void): Drag {
  const [span, setSpan] = useState<Range | null>(null);
  const onPointerDown = (down: PointerEvent) => {
    if (down.button !== 0 || !(down.currentTarget instanceof Element)) return;
    down.preventDefault(); // the keyboard stays where it is
    const box = down.currentTarget.getBoundingClientRect();
    const at = (x: number) => clamp((x - box.left) / box.width, 0, 1);
    const spanTo = ({ clientX: x }: PointerEvent) =>
      Math.abs(x - down.clientX) < LEAST_DRAG_PIXELS
        ? null
        : { from: at(Math.min(x, down.clientX)), to: at(Math.max(x, down.clientX)) };
    const listening = new AbortController();
    const end = (event: PointerEvent) => {
      listening.abort();
      setSpan(null);
      if (event.type === "pointerup") done(spanTo(event), box.width);
    };
    const { signal } = listening;
    addEventListener("pointermove", (event) => setSpan(spanTo(event)), { signal });
    addEventListener("pointerup", end, { signal });
    addEventListener("pointercancel", end, { signal });
  };
  return { span, onPointerDown };
}

/** The part of a range that a span of fractions covers. */
export function partOf(range: Range, span: Range): Range {
  const length = range.to - range.from;
  return { from: range.from + span.from * length, to: range.from + span.to * length };
}
