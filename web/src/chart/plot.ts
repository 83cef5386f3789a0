// What a chart shows, and its options for uPlot.
import uPlot from "uplot";
import type { ColumnType } from "../api/protocol";
import type { Range } from "../state/scope";
import { themeValue } from "../state/theme";
import { brief, spellTick } from "../text/format";

const LEAST_BAR_PIXELS = 2;
/** Round numbers, in order. */
export const STEPS = Array.from({ length: 30 }, (_, i) => i - 10).flatMap((power) =>
  [1, 2, 5].map((digit) => Number(`${digit}e${power}`)),
);
const WHOLE_STEPS = STEPS.filter((step) => step >= 1);

export interface Series {
  label: string;
  /** A custom property of theme.css. */
  colour: string;
  /** One for each time; NaN where it has none. */
  values: readonly number[];
}

export interface Plot {
  /** A line joins its points, and a broken one only those that are neighbours. */
  shape: "bars" | "line" | "broken-line";
  /** Spells the values in full. */
  type: ColumnType;
  /** For `brief`, on the axis. */
  unit: string;
  /** In order. A moment has two equal ends. */
  times: readonly Range[];
  series: readonly Series[];
}

export function dataOf({ times, series }: Plot): uPlot.AlignedData {
  return [
    times.map(({ from, to }) => (from + to) / 2),
    ...series.map(({ values }) => values.map((value) => (Number.isFinite(value) ? value : null))),
  ];
}

function barsOf(times: Plot["times"]): uPlot.Series.PathBuilder {
  return (chart, series) => {
    const fill = new Path2D();
    const pixel = devicePixelRatio;
    const base = chart.valToPos(0, "y", true);
    times.forEach(({ from, to }, i) => {
      const value = chart.data[series]?.[i];
      if (!value) return;
      const [start, end] = [chart.valToPos(from, "x", true), chart.valToPos(to, "x", true)];
      const left = Math.round(start);
      const width = Math.round(end) - left;
      const height = Math.max(base - chart.valToPos(value, "y", true), pixel);
      const gap = end - start > 6 * pixel ? pixel : 0;
      fill.rect(left, base - height, Math.max(width - gap, LEAST_BAR_PIXELS * pixel), height);
    });
    return { fill, stroke: null };
  };
}

function seriesOf(plot: Plot, { colour }: Series): uPlot.Series {
  const paint = themeValue(colour);
  if (plot.shape === "bars")
    return { fill: paint, width: 0, paths: barsOf(plot.times), points: { show: false } };
  return {
    stroke: paint,
    width: 1.5,
    spanGaps: plot.shape === "line",
    points: { show: plot.times.length <= 200, size: 4, fill: paint },
  };
}

export function optionsOf(plot: Plot, range: Range): Omit<uPlot.Options, "width" | "height"> {
  const axis: uPlot.Axis = {
    stroke: themeValue("muted"),
    font: `11px ${themeValue("font")}`,
    grid: { stroke: themeValue("line"), width: 1 },
    ticks: { show: false },
    gap: 4,
  };
  const spellTimes: uPlot.Axis.Values = (_, times, _axis, _space, step) =>
    times.map((ms) => spellTick(ms, step));
  return {
    padding: [8, 28, 0, 0],
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { setScale: false, dist: 3 } },
    scales: {
      x: { time: false, range: () => [range.from, range.to] },
      y: {
        range: (_, least, most) =>
          most || least
            ? uPlot.rangeNum(Math.min(least, 0), Math.max(most, 0), 0.05, true)
            : [0, 1],
      },
    },
    axes: [
      { ...axis, size: 22, space: 90, grid: { show: false }, values: spellTimes },
      {
        ...axis,
        size: 68,
        space: 15,
        incrs: plot.type === "count" ? WHOLE_STEPS : STEPS,
        values: (_, at) => at.map((y) => brief(y, plot.unit)),
      },
    ],
    series: [{}, ...plot.series.map((series) => seriesOf(plot, series))],
  };
}
