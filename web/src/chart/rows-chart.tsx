// A chart of a view's own rows.
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import type { Answer, Question } from "../api/protocol";
import { asNumber, type Row, rowsOf } from "../api/rows";
import { useAnswer } from "../api/use-answer";
import type { Range } from "../state/scope";
import { spell } from "../text/format";
import { Problem } from "../widgets/answer";
import { Panel } from "../widgets/panel";
import { Chart, Legend } from "./chart";
import type { Plot } from "./plot";
import { rangeOf } from "./range";

const MOST_ROWS = 100_000;

export function numbersOf(rows: readonly Row[], column: string): number[] {
  return rows.map((row) => asNumber(row[column]));
}

/** The same, with NaN for the rows that have another value of `key`. */
export function numbersWhere(rows: readonly Row[], column: string, key: string, value: unknown) {
  return rows.map((row) => (row[key] === value ? asNumber(row[column]) : Number.NaN));
}

export function timesOf(rows: readonly Row[], from: string, to = from): Range[] {
  return rows.map((row) => ({ from: asNumber(row[from]), to: asNumber(row[to]) }));
}

interface RowsChartProps {
  title: string;
  help?: string;
  /** Its rows come in order of time. */
  question: Question;
  columns: readonly string[];
  durationMs: number;
  plotOf: (rows: readonly Row[], answer: Answer) => Plot;
  aside?: ComponentChildren;
}

export function RowsChart(props: RowsChartProps) {
  const { title, question, columns, plotOf } = props;
  const asking = useAnswer(question, { limit: MOST_ROWS, columns, inBackground: true });
  const { reply, error } = asking;
  const plot = useMemo(() => reply && plotOf(rowsOf(reply.answer.table), reply.answer), [reply]);
  const count = reply?.answer.table.row_count ?? 0;
  const legend = plot && plot.series.length > 1 && <Legend plot={plot} />;
  return (
    <Panel
      title={title}
      help={props.help}
      aside={
        <>
          {legend}
          {props.aside}
        </>
      }
    >
      <div class="chart-panel" aria-busy={asking.isBusy}>
        {error && <Problem text={error} />}
        {plot && reply ? (
          <Chart label={title} plot={plot} range={rangeOf(reply.question, props.durationMs)} />
        ) : (
          !error && <div class="chart" />
        )}
        {count > MOST_ROWS && (
          <p class="remark warning">
            Only the first {spell(MOST_ROWS, "count")} of {spell(count, "count")} are drawn. Select
            a time range to see the others.
          </p>
        )}
      </div>
    </Panel>
  );
}
