// A report's first tab: its figures, what stands out, its charts, and the top of each table.
import type { Answer } from "../api/protocol";
import type { Reply } from "../api/use-answer";
import { useDuration } from "../chart/range";
import { HeldGrid } from "../grid/tables";
import { spell, titleOfName } from "../text/format";
import { Facts, Remarks, shownFacts } from "../widgets/answer";
import { LeadLink, Panel } from "../widgets/panel";
import { Advice, isAdvice } from "./finding";
import { MainTable, OVERVIEW_ROWS } from "./main-table";
import { type Report, toTable } from "./report";

const PART_ROWS = 6;
/** A part with more columns to show takes the page's whole width. */
const MOST_NARROW_COLUMNS = 7;

type Part = Answer["parts"][number];

function TableLink({ view, table, count }: { view: string; table: string; count?: number }) {
  const label = count && count > OVERVIEW_ROWS ? `All ${spell(count, "count")}` : "Open";
  return <LeadLink lead={{ label, changes: toTable(view, table) }} />;
}

function PartPanel({ report, answer, part }: { report: Report; answer: Answer; part: Part }) {
  const [name = "", table] =
    Object.entries(report.tables).find(([key, { parts = [] }]) =>
      [key, ...parts].includes(part.name ?? ""),
    ) ?? [];
  const { row_count: count, rows } = part;
  const isWide = part.columns.filter((column) => column.title).length > MOST_NARROW_COLUMNS;
  const title = part.title ?? "";
  return (
    <Panel
      title={rows.length < count ? `${title}: ${rows.length} of ${spell(count, "count")}` : title}
      class={isWide ? "is-wide" : ""}
      aside={name && <TableLink view={report.view} table={name} />}
    >
      <HeldGrid
        view={report.view}
        label={title}
        table={part}
        names={answer.short_names}
        leads={table?.leads}
        cell={report.cell}
        mostRows={PART_ROWS}
      />
    </Panel>
  );
}

export function ReportOverview({ report, reply }: { report: Report; reply: Reply }) {
  const { answer } = reply;
  const { quality, table } = answer;
  const durationMs = useDuration();
  const parts = answer.parts.filter((part) => part.name && part.title && part.row_count > 0);
  const name = report.overview.table;
  const link = <TableLink view={report.view} table={name} count={table.row_count} />;
  return (
    <div class="board report">
      <div class="panel summary">
        <Facts view={report.view} facts={shownFacts(answer)} asTiles />
        <Remarks quality={{ ...quality, notes: quality.notes.filter((note) => !isAdvice(note)) }} />
      </div>
      {quality.notes.filter(isAdvice).map((note) => (
        <Advice key={note} note={note} />
      ))}
      {report.Findings && <report.Findings answer={answer} table="" />}
      {table.row_count > 0 && durationMs > 0 && (
        <div class="panels">
          <report.Charts durationMs={durationMs} />
        </div>
      )}
      <div class="panels">
        {parts.map((part) => (
          <PartPanel key={part.name} report={report} answer={answer} part={part} />
        ))}
      </div>
      <Panel title={table.title ?? titleOfName(name)} aside={link}>
        <MainTable report={report} reply={reply} table="" />
      </Panel>
    </div>
  );
}
