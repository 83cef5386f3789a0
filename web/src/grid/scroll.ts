// Scrolling through more rows than a browser will lay out. Past a height that every browser allows,
// the scroll bar stands for a share of the rows, and the wheel still moves by rows.
import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { clamp } from "../widgets/size";

export const ROW_PIXELS = 22;
export const HEADER_PIXELS = 26;
const MOST_PIXELS = 4_000_000;

export interface Scroll {
  /** How far the rows are scrolled, in pixels as if all were laid out. */
  offset: number;
  /** Of the element that gives the scroll bar its length. */
  contentPixels: number;
  reveal: (index: number, where?: "nearest" | "middle") => void;
  onScroll: () => void;
  onWheel: (event: WheelEvent) => void;
}

export function useScroll(ref: RefObject<HTMLElement | null>, count: number): Scroll {
  const [, setOffset] = useState(0);
  const position = useRef({ offset: 0, scrollTop: 0 }).current;
  const allPixels = count * ROW_PIXELS;
  const contentPixels = Math.min(allPixels, MOST_PIXELS);
  const room = () => (ref.current?.clientHeight ?? 0) - HEADER_PIXELS;
  const scale = () =>
    allPixels > contentPixels ? (allPixels - room()) / (contentPixels - room()) : 1;

  const moveTo = (offset: number) => {
    if (!ref.current) return;
    position.offset = clamp(offset, 0, allPixels - room());
    ref.current.scrollTop = position.offset / scale();
    position.scrollTop = ref.current.scrollTop;
    setOffset(position.offset);
  };
  useLayoutEffect(() => moveTo(position.offset), [count]);

  return {
    offset: position.offset,
    contentPixels,
    reveal(index, where = "nearest") {
      const top = index * ROW_PIXELS;
      const nearest = clamp(position.offset, top + ROW_PIXELS - room(), top);
      if (nearest !== position.offset) moveTo(where === "middle" ? top - room() / 2 : nearest);
    },
    onScroll() {
      const scrollTop = ref.current?.scrollTop ?? 0;
      if (scrollTop === position.scrollTop) return;
      position.scrollTop = scrollTop;
      position.offset = clamp(scrollTop * scale(), 0, allPixels - room());
      setOffset(position.offset);
    },
    onWheel(event) {
      if (allPixels === contentPixels || event.ctrlKey || event.shiftKey || !event.deltaY) return;
      event.preventDefault();
      moveTo(position.offset + event.deltaY * ([1, ROW_PIXELS, room()][event.deltaMode] ?? 1));
    },
  };
}
