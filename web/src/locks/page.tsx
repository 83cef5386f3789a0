import type { Answer } from "../api/protocol";
import { asNumber, asText, type Row, rowsOf } from "../api/rows";
import { useAnswer } from "../api/use-answer";
import type { Plot } from "../chart/plot";
import { chartInterval } from "../chart/range";
import { numbersOf, RowsChart, timesOf } from "../chart/rows-chart";
import { Finding } from "../report/finding";
import { ReportPage } from "../report/page";
import { INTERVAL_FILTER, type Report, reportQuestion } from "../report/report";
import { frameCell } from "../stacks/frame-cell";
import { get } from "../state/location";
import { WHOLE_SCOPE } from "../state/scope";
import { brief, spellWithUnit } from "../text/format";
import { intervalLeads, lockLeads, methodLeads, ownerLeads, threadLeads } from "./leads";
import { Standstill, threadName } from "./standstill";

/** The row with the most waiting, and how many rows there are. Null if nothing waited. */
function useWorst(table: string): { row: Row; count: number } | null {
  const question = reportQuestion(LOCKS, table, [["sort", "wait_ms"]]);
  const { reply, isBusy } = useAnswer(question, { limit: 1, inBackground: true });
  if (!reply || isBusy) return null;
  const [row] = rowsOf(reply.answer.table);
  return row && asNumber(row.wait_ms) > 0 ? { row, count: reply.answer.table.row_count } : null;
}

function WorstInterval() {
  const worst = useWorst("intervals");
  if (!worst || worst.count < 2) return null;
  const { row } = worst;
  return (
    <Finding lead={{ ...intervalLeads(row)[0], label: "See its threads" }}>
      <b>Worst {get("locks.interval") ? "interval" : "whole second"}:</b> {asText(row.from_ms)} to{" "}
      {asText(row.to_ms)} ms, with {spellWithUnit(row.wait_ms, "ms")} of waiting
    </Finding>
  );
}

function WorstThread() {
  const row = useWorst("threads")?.row;
  if (!row) return null;
  return (
    <Finding lead={{ ...threadLeads(row)[0], label: "See its stacks" }}>
      <b>Worst thread:</b> {threadName(row)}, with {spellWithUnit(row.wait_ms, "ms")} of waiting
    </Finding>
  );
}

function Findings({ answer, table }: { answer: Answer; table: string }) {
  return (
    <>
      {table === "" && <Standstill answer={answer} />}
      <div class="panels">
        {["", "intervals"].includes(table) && <WorstInterval />}
        {["", "threads"].includes(table) && <WorstThread />}
      </div>
    </>
  );
}

function waitsOf(rows: readonly Row[]): Plot {
  const series = [{ label: "Wait", colour: "series-1", values: numbersOf(rows, "wait_ms") }];
  return {
    shape: "bars",
    type: "ms",
    unit: "ms",
    times: timesOf(rows, "from_ms", "to_ms"),
    series,
  };
}

function Charts({ durationMs }: { durationMs: number }) {
  const interval = chartInterval(durationMs);
  return (
    <RowsChart
      title={`Wait in each ${brief(interval, "ms")}`}
      help="Added up over the threads, so it can be longer than the interval."
      question={reportQuestion(LOCKS, "intervals", [["interval", String(interval)]])}
      columns={["from_ms", "to_ms", "wait_ms"]}
      plotOf={waitsOf}
      durationMs={durationMs}
    />
  );
}

const LOCKS: Report = {
  view: "locks",
  scope: WHOLE_SCOPE,
  filters: [INTERVAL_FILTER],
  tables: {
    locks: { order: "wait_ms", leads: lockLeads },
    methods: { order: "wait_ms", leads: methodLeads },
    owners: { order: "wait_ms", leads: ownerLeads },
    threads: { order: "wait_ms", leads: threadLeads },
    intervals: { order: "from_ms", leads: intervalLeads },
  },
  overview: { table: "locks" },
  cell: frameCell,
  Findings,
  Charts,
};

export function LocksPage() {
  return <ReportPage report={LOCKS} />;
}
