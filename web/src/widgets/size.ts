import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

export interface Size {
  width: number;
  height: number;
}

/** The room inside an element, without its scroll bars; zero until it is first laid out. */
export function useSize(ref: RefObject<HTMLElement | null>): Size {
  const [size, setSize] = useState<Size>({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return;
    const measure = () => {
      const { clientWidth: width, clientHeight: height } = element;
      setSize((old) => (old.width === width && old.height === height ? old : { width, height }));
    };
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, [ref]);
  return size;
}

/** Clears a canvas for drawing in CSS pixels, at the screen's full resolution. */
export function canvasContext(
  canvas: HTMLCanvasElement | null,
  size: Size,
): CanvasRenderingContext2D | null {
  const context = canvas?.getContext("2d");
  if (!canvas || !context) return null;
  const [width, height] = [size.width, size.height].map((n) => Math.round(n * devicePixelRatio));
  if (canvas.width !== width) canvas.width = width ?? 0;
  if (canvas.height !== height) canvas.height = height ?? 0;
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

export function clamp(number: number, least: number, most: number): number {
  return Math.max(Math.min(number, most), least);
}
