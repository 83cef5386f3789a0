import { asNumber, asText, type Row } from "../api/rows";
import type { Plot } from "../chart/plot";
import { numbersWhere, RowsChart, timesOf } from "../chart/rows-chart";
import { ReportPage } from "../report/page";
import { type Report, reportQuestion, toTable } from "../report/report";
import { type Lead, rangeAround, rangeLead, toStacks } from "../state/leads";
import { WHOLE_SCOPE } from "../state/scope";
import { seriesColour } from "../state/theme";
import { patternOfPart } from "../text/exact";

function methodLead(row: Row, method: string): Lead {
  const options = { view: "tree", include: patternOfPart(method) };
  const changes = toStacks(options, { process: asText(row.pid), thread: null });
  return { label: "CPU stacks that hold this method", changes };
}

function compilationLeads(row: Row): Lead[] {
  const start = asNumber(row.start_ms);
  const end = start + (asNumber(row.ms) || 0);
  const scope = { process: asText(row.pid), thread: asText(row.tid), ...rangeAround(start, end) };
  const changes = toStacks({ view: "tree" }, scope);
  const inlining = { ...toTable("jit", "inlining"), "jit.method": patternOfPart(asText(row.name)) };
  return [
    { label: "CPU stacks of its thread while it was compiled", link: "Stacks", changes },
    methodLead(row, asText(row.name)),
    { label: "Inlining into or of this method", changes: inlining },
    rangeLead(start, end, "this compilation"),
  ];
}

function compilationsOf(rows: readonly Row[]): Plot {
  const triggers = [...new Set(rows.map((row) => asText(row.trigger)))].sort();
  const series = triggers.map((trigger, i) => ({
    label: trigger,
    colour: seriesColour(i),
    values: numbersWhere(rows, "ms", "trigger", trigger),
  }));
  return { shape: "bars", type: "ms", unit: "ms", times: timesOf(rows, "start_ms"), series };
}

function Charts({ durationMs }: { durationMs: number }) {
  return (
    <RowsChart
      title="Time of each compilation"
      question={reportQuestion(JIT, "methods", [["sort", "start_ms"]])}
      columns={["ms", "start_ms", "trigger"]}
      plotOf={compilationsOf}
      durationMs={durationMs}
    />
  );
}

const JIT: Report = {
  view: "jit",
  scope: WHOLE_SCOPE,
  filters: [
    { name: "method", label: "Method", placeholder: "Cart.Total", tables: ["inlining", "reasons"] },
  ],
  tables: {
    methods: { order: "ms", leads: compilationLeads },
    triggers: { order: "ms" },
    tiers: { order: "ms" },
    modules: { order: "ms" },
    inlining: { order: "time_ms", leads: (row) => [methodLead(row, asText(row.method))] },
    reasons: { order: "count" },
  },
  overview: { table: "methods" },
  Charts,
};

export function JitPage() {
  return <ReportPage report={JIT} />;
}
