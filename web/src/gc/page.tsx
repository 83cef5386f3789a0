import type { Answer } from "../api/protocol";
import { asNumber, asText, type Row } from "../api/rows";
import type { Plot } from "../chart/plot";
import { useDuration } from "../chart/range";
import { numbersWhere, RowsChart, timesOf } from "../chart/rows-chart";
import { Finding } from "../report/finding";
import { ReportPage } from "../report/page";
import { type Report, reportQuestion } from "../report/report";
import { rangeAround, toStacks } from "../state/leads";
import { PROCESS_SCOPE } from "../state/scope";
import { seriesColour } from "../state/theme";
import { spellWithUnit } from "../text/format";
import {
  collectionLeads,
  finalizedLeads,
  generationLeads,
  processLeads,
  reasonLeads,
  waitLeads,
} from "./leads";

function pausesOf(rows: readonly Row[]): Plot {
  const series = [0, 1, 2].map((generation) => ({
    label: `Gen ${generation}`,
    colour: `gen-${generation}`,
    values: numbersWhere(rows, "pause_ms", "generation", generation),
  }));
  return { shape: "bars", type: "ms", unit: "ms", times: timesOf(rows, "start_ms"), series };
}

function heapOf(rows: readonly Row[]): Plot {
  const pids = [...new Set(rows.map((row) => row.pid))];
  const series = pids
    .flatMap((pid) =>
      Object.entries({ After: "heap_after_bytes", Peak: "peak_bytes" }).map(([name, column]) => ({
        label: pids.length > 1 ? `${name} (${asText(pid)})` : name,
        values: numbersWhere(rows, column, "pid", pid),
      })),
    )
    .map((each, i) => ({ ...each, colour: seriesColour(i) }));
  const times = timesOf(rows, "start_ms");
  return { shape: "line", type: "megabytes", unit: "bytes", times, series };
}

function Charts({ durationMs }: { durationMs: number }) {
  const shared = { question: reportQuestion(GC, ""), durationMs };
  return (
    <>
      <RowsChart
        title="Pause of each collection"
        columns={["start_ms", "generation", "pause_ms"]}
        plotOf={pausesOf}
        {...shared}
      />
      <RowsChart
        title="Heap size at each collection"
        columns={["pid", "start_ms", "peak_bytes", "heap_after_bytes"]}
        plotOf={heapOf}
        {...shared}
      />
    </>
  );
}

function Findings({ answer }: { answer: Answer }) {
  const durationMs = useDuration();
  const pause = answer.facts.find((fact) => fact.name === "unfinished_pause_ms" && fact.title);
  if (!pause) return null;
  const during = rangeAround(durationMs - asNumber(pause.value), durationMs);
  const changes = toStacks({ view: "tree" }, { thread: null, ...during });
  return (
    <Finding lead={{ label: "See what kept running", changes }}>
      <b>Stuck:</b> a pause had lasted {spellWithUnit(pause.value, "ms")} when the recording ended.
      The collections below do not include it.
    </Finding>
  );
}

const COLLECTIONS = { order: "start_ms", leads: collectionLeads };

const GC: Report = {
  view: "gc",
  scope: PROCESS_SCOPE,
  filters: [
    { name: "generation", label: "Generation", values: ["0", "1", "2"] },
    { name: "min-pause", label: "Least pause", placeholder: "ms", isNumber: true },
  ],
  tables: {
    collections: COLLECTIONS,
    sizes: COLLECTIONS,
    causes: COLLECTIONS,
    processes: { order: "total_pause_ms", leads: processLeads },
    generations: { order: "", leads: generationLeads },
    reasons: { order: "", leads: reasonLeads },
    conditions: { order: "" },
    "heap-counts": { order: "start_ms", parts: ["heap_count_changes"] },
    finalized: { order: "count", parts: ["finalized_types"], leads: finalizedLeads },
    waits: { order: "wait_ms", leads: waitLeads },
  },
  overview: { table: "collections", sort: "pause_ms" },
  Findings,
  Charts,
};

export function GcPage() {
  return <ReportPage report={GC} />;
}
