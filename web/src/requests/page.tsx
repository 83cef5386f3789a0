import type { Row } from "../api/rows";
import type { Plot } from "../chart/plot";
import { chartInterval } from "../chart/range";
import { numbersOf, RowsChart, timesOf } from "../chart/rows-chart";
import { ReportPage } from "../report/page";
import { type Report, reportQuestion } from "../report/report";
import { PROCESS_SCOPE } from "../state/scope";
import { brief } from "../text/format";
import { intervalLeads, requestLeads, routeLeads } from "./leads";

const LATENCIES = [
  { label: "p50", colour: "series-0", column: "p50_ms" },
  { label: "p95", colour: "series-1", column: "p95_ms" },
  { label: "Max", colour: "series-4", column: "max_ms" },
];

function rateOf(rows: readonly Row[]): Plot {
  const series = [
    { label: "Per second", colour: "series-0", values: numbersOf(rows, "per_second") },
  ];
  const times = timesOf(rows, "from_ms", "to_ms");
  return { shape: "bars", type: "measure", unit: "/s", times, series };
}

function latencyOf(rows: readonly Row[]): Plot {
  const series = LATENCIES.map((each) => ({ ...each, values: numbersOf(rows, each.column) }));
  const times = timesOf(rows, "from_ms", "to_ms");
  return { shape: "broken-line", type: "ms", unit: "ms", times, series };
}

function Charts({ durationMs }: { durationMs: number }) {
  const interval = chartInterval(durationMs);
  const shared = {
    question: reportQuestion(REQUESTS, "intervals", [["interval", String(interval)]]),
    columns: ["from_ms", "to_ms", "per_second", ...LATENCIES.map(({ column }) => column)],
    help: "A request counts where it ends.",
    durationMs,
  };
  const each = `in each ${brief(interval, "ms")}`;
  return (
    <>
      <RowsChart title={`Rate ${each}`} plotOf={rateOf} {...shared} />
      <RowsChart title={`Latency ${each}`} plotOf={latencyOf} {...shared} />
    </>
  );
}

const REQUESTS: Report = {
  view: "requests",
  scope: PROCESS_SCOPE,
  filters: [
    { name: "route", label: "Route", placeholder: "GET /orders" },
    { name: "activity", label: "Activity", placeholder: "X, for XStart and XStop" },
    {
      name: "interval",
      label: "Interval",
      placeholder: "1000 ms",
      isNumber: true,
      tables: ["", "intervals"],
    },
  ],
  tables: {
    intervals: { order: "from_ms", leads: intervalLeads },
    routes: { order: "total_ms", leads: routeLeads },
    list: { order: "ms", parts: ["slowest", "unfinished_requests"], leads: requestLeads },
  },
  overview: { table: "intervals" },
  Charts,
};

export function RequestsPage() {
  return <ReportPage report={REQUESTS} />;
}
