// One line of the timeline: a name, a figure and a chart.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { asText, type Row } from "../api/rows";
import { theme, themeValue } from "../state/theme";
import { brief } from "../text/format";
import { canvasContext, type Size, useSize } from "../widgets/size";
import { type Track, valuesOf } from "./tracks";

interface Series {
  values: number[];
  colour: string;
}

function paintBars(
  context: CanvasRenderingContext2D,
  size: Size,
  all: Series[],
  top: number,
): void {
  const tops: number[] = [];
  for (const { values, colour } of all) {
    const step = size.width / values.length;
    context.fillStyle = themeValue(colour);
    for (const [i, value] of values.entries()) {
      if (!(value > 0)) continue;
      const below = tops[i] ?? 0;
      const height = Math.max((value / top) * size.height, below > 0 ? 0 : 1);
      const x = Math.round(i * step);
      context.fillRect(x, size.height - below - height, Math.round((i + 1) * step) - x, height);
      tops[i] = below + height;
    }
  }
}

/** A figure without neighbours is a dash. */
function paintLevels(
  context: CanvasRenderingContext2D,
  size: Size,
  all: Series[],
  top: number,
): void {
  context.lineWidth = 1.5;
  for (const { values, colour } of all) {
    const step = size.width / values.length;
    const [line, area] = [new Path2D(), new Path2D()];
    for (const [i, value] of values.entries()) {
      if (Number.isNaN(value)) continue;
      const y = size.height - 1 - (value / top) * (size.height - 2);
      if (Number.isNaN(values[i - 1] ?? Number.NaN)) line.moveTo(i * step, y);
      else line.lineTo(i * step, y);
      line.lineTo((i + 1) * step, y);
      area.rect(i * step, y, step, size.height - y);
    }
    context.strokeStyle = context.fillStyle = themeValue(colour);
    context.globalAlpha = 0.16;
    context.fill(area);
    context.globalAlpha = 1;
    context.stroke(line);
  }
}

/** In each bucket, what the chart reaches; NaN where it has nothing. */
function heightsOf(all: Series[], isLevel: boolean): number[] {
  return (all[0]?.values ?? []).map((_, i) => {
    const known = all
      .map(({ values }) => values[i] ?? Number.NaN)
      .filter((value) => !Number.isNaN(value));
    return known.length === 0
      ? Number.NaN
      : known.reduce((a, b) => (isLevel ? Math.max(a, b) : a + b));
  });
}

interface LaneProps {
  track: Pick<Track, "name" | "title" | "isLevel" | "leastTop" | "colour">;
  rows: readonly Row[];
  pointed: number | null;

  kind?: "tall" | "inner" | "inner chosen";
  /** Stands in place of the highest value. */
  total?: string;
  isBusy: boolean;
  children: ComponentChildren;
}

export function Lane({
  track,
  rows,
  pointed,

  kind,
  total,
  isBusy,
  children,
}: LaneProps) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(canvas);
  const { all, heights, peak } = useMemo(() => {
    const series = rows.map((row, i) => ({ values: valuesOf(row), colour: track.colour(row, i) }));
    const reached = heightsOf(series, track.isLevel ?? false);
    return { all: series, heights: reached, peak: Math.max(0, ...reached.filter(Number.isFinite)) };
  }, [rows]);
  const colours = theme.value;
  useLayoutEffect(() => {
    const context = canvasContext(canvas.current, size);
    if (context)
      (track.isLevel ? paintLevels : paintBars)(
        context,
        size,
        all,
        Math.max(peak, track.leastTop ?? 0) || 1,
      );
  }, [all, size, colours]);

  const unit = asText(rows[0]?.unit);
  const figure =
    pointed === null
      ? (total ?? `max ${brief(peak, unit)}`)
      : brief(heights[pointed] ?? Number.NaN, unit);
  return (
    <div class={`lane ${kind ?? ""}`} data-track={track.name} aria-busy={isBusy}>
      <div class="lane-head">
        {children}
        <span
          class={pointed === null ? "muted" : ""}
          data-help={`The ${total ? "CPU time" : "highest value"} in sight, or the value under the pointer`}
        >
          {rows.length > 0 && figure}
        </span>
      </div>
      <canvas
        ref={canvas}
        role="img"
        aria-label={`${track.title} over time, at most ${brief(peak, unit)}`}
      />
    </div>
  );
}
