import type { Answer } from "../api/protocol";
import { asNumber, factOf, type Row, rowsOf } from "../api/rows";
import type { Plot } from "../chart/plot";
import { chartInterval } from "../chart/range";
import { numbersOf, RowsChart, timesOf } from "../chart/rows-chart";
import { Finding } from "../report/finding";
import { ReportPage } from "../report/page";
import { INTERVAL_FILTER, type Report, reportQuestion } from "../report/report";
import { PROCESS_SCOPE } from "../state/scope";
import { brief, spell, spellWithUnit } from "../text/format";
import { intervalLeads, requestLeads, routeLeads } from "./leads";

const LATENCIES = [
  { label: "p50", colour: "series-0", column: "p50_ms" },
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

/** Some requests are always open at the end. One that has outlasted all others is a finding. */
function Findings({ answer }: { answer: Answer }) {
  const part = answer.parts.find(({ name }) => name === "unfinished_requests");
  const [oldest] = part ? rowsOf(part) : [];
  const [lead] = oldest ? requestLeads(oldest) : [];
  const isCertain = factOf(answer, "unfinished") !== null;
  if (!oldest || !lead || !isCertain || asNumber(oldest.ms) <= asNumber(factOf(answer, "max_ms")))
    return null;
  return (
    <Finding lead={{ ...lead, label: "See its stacks" }}>
      <b>Never ended:</b> {spell(oldest.name, "text")} had been open for{" "}
      {spellWithUnit(oldest.ms, "ms")}, longer than any request that the latencies count.
    </Finding>
  );
}

const REQUESTS: Report = {
  view: "requests",
  scope: PROCESS_SCOPE,
  filters: [
    { name: "route", label: "Route", placeholder: "GET /orders" },
    { name: "activity", label: "Activity", placeholder: "X, for XStart and XStop" },
    INTERVAL_FILTER,
  ],
  tables: {
    intervals: { order: "from_ms", leads: intervalLeads },
    routes: { order: "total_ms", leads: routeLeads },
    list: { order: "ms", parts: ["slowest", "unfinished_requests"], leads: requestLeads },
  },
  overview: { table: "intervals" },
  Findings,
  Charts,
};

export function RequestsPage() {
  return <ReportPage report={REQUESTS} />;
}
