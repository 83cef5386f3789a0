import type { Reply } from "../api/use-answer";
import { pageSorting } from "../grid/header";
import { ReplyGrid } from "../grid/tables";
import { titleOfName } from "../text/format";
import type { Report } from "./report";

export const OVERVIEW_ROWS = 12;

/** The overview's if `table` is empty. */
export function MainTable(props: { report: Report; reply: Reply; table: string }) {
  const { report, reply, table } = props;
  const name = table || report.overview.table;
  const { order = "", leads } = report.tables[name] ?? {};
  if (reply.answer.table.row_count === 0)
    return <p class="nothing">There are none in the selection.</p>;
  return (
    <ReplyGrid
      reply={reply}
      label={titleOfName(name)}
      sorting={pageSorting(report.view, (!table && report.overview.sort) || order)}
      leads={leads}
      cell={report.cell}
      mostRows={table ? undefined : OVERVIEW_ROWS}
      takesFocus={Boolean(table)}
    />
  );
}
