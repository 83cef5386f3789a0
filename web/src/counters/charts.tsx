import { asText, type Row } from "../api/rows";
import type { Plot } from "../chart/plot";
import { useDuration } from "../chart/range";
import { numbersOf, RowsChart, timesOf } from "../chart/rows-chart";
import { getAll, go, toggled } from "../state/location";
import { seriesColour } from "../state/theme";
import { printable } from "../text/format";
import { IconButton } from "../widgets/icon";
import { CHARTS_KEY, partsOf, pointsQuestion } from "./series";

const HISTOGRAM = { value: "Mean", p50: "p50", p99: "p99" };

function plotOf(rows: readonly Row[]): Plot {
  const unit = asText(rows[0]?.unit);
  const lines = rows[0]?.kind === "histogram" ? HISTOGRAM : { value: unit || "Value" };
  const series = Object.entries(lines).map(([column, label], i) => ({
    label,
    colour: seriesColour(i),
    values: numbersOf(rows, column),
  }));
  return { shape: "broken-line", type: "measure", unit, times: timesOf(rows, "time_ms"), series };
}

function Keeper({ series, isKept }: { series: string; isKept: boolean }) {
  const onClick = () => go(toggled(CHARTS_KEY, series));
  const [icon, label] = isKept ? (["close", "Remove"] as const) : (["save", "Keep"] as const);
  return <IconButton icon={icon} label={`${label} this chart`} onClick={onClick} />;
}

/** Those that are ticked, and that of the row that the user is on. */
export function CounterCharts({ current }: { current: string | undefined }) {
  const durationMs = useDuration();
  const kept = getAll(CHARTS_KEY);
  const shown = durationMs > 0 ? [...new Set([...kept, current ?? []].flat())] : [];
  return (
    <div class="counter-charts">
      {shown.map((series) => {
        const { pid, name } = partsOf(series);
        return (
          <RowsChart
            key={series}
            title={`${printable(name.slice(name.indexOf("/") + 1))} in ${pid}`}
            help={printable(name)}
            question={pointsQuestion(series)}
            columns={["time_ms", "kind", "unit", ...Object.keys(HISTOGRAM)]}
            plotOf={plotOf}
            durationMs={durationMs}
            aside={<Keeper series={series} isKept={kept.includes(series)} />}
          />
        );
      })}
    </div>
  );
}
