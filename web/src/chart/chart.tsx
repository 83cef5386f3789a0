// Values over time. The pointer reads them, and dragging sets the time range.
import { useLayoutEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import { go } from "../state/location";
import { type Range, rangeChanges, roundedRange } from "../state/scope";
import { theme, themeValue } from "../state/theme";
import { printable, spell, spellWithUnit } from "../text/format";
import { useSize } from "../widgets/size";
import { hideTooltip, showTooltip } from "../widgets/tooltip";
import { dataOf, optionsOf, type Plot } from "./plot";
import "uplot/dist/uPlot.min.css";
import "./chart.css";

function reading(plot: Plot, index: number): string {
  const { from, to } = plot.times[index] ?? { from: 0, to: 0 };
  const start = from === to ? "At" : `${spell(from, "time")} to`;
  const lines = plot.series
    .filter(({ values }) => Number.isFinite(values[index]))
    .map(({ label, values }) => `${printable(label)}: ${spellWithUnit(values[index], plot.type)}`);
  return [`${start} ${spellWithUnit(to, "time")}`, ...lines].join("\n");
}

function showReading(chart: uPlot, plot: Plot): void {
  const { idx, left = -1, top = -1 } = chart.cursor;
  const box = chart.over.getBoundingClientRect();
  if (typeof idx !== "number" || left < 0) return;
  showTooltip({ x: box.left + left, y: box.top + top }, reading(plot, idx));
}

function selectRange(chart: uPlot): void {
  const { left, width } = chart.select;
  if (width <= 0) return;
  const range = { from: chart.posToVal(left, "x"), to: chart.posToVal(left + width, "x") };
  chart.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
  go(rangeChanges(roundedRange(range, (range.to - range.from) / width)));
}

export function Chart({ label, plot, range }: { label: string; plot: Plot; range: Range }) {
  const element = useRef<HTMLDivElement>(null);
  const size = useSize(element);
  useLayoutEffect(() => {
    if (!element.current || size.width === 0) return;
    const hooks = {
      setCursor: [(chart: uPlot) => showReading(chart, plot)],
      setSelect: [selectRange],
    };
    const options = { ...optionsOf(plot, range), ...size, hooks };
    const chart = new uPlot(options, dataOf(plot), element.current);
    chart.over.addEventListener("pointerleave", hideTooltip);
    return () => chart.destroy();
  }, [plot, range.from, range.to, size, theme.value]);
  return <div ref={element} class="chart" role="img" aria-label={`Chart: ${label}`} />;
}

export function Legend({ plot }: { plot: Plot }) {
  void theme.value;
  return (
    <span class="chart-legend">
      {plot.series.map(({ label, colour }) => (
        <span key={label}>
          <svg viewBox="0 0 8 8" aria-hidden="true">
            <rect width="8" height="8" rx="2" fill={themeValue(colour)} />
          </svg>
          {printable(label)}
        </span>
      ))}
    </span>
  );
}
