import { asText } from "../api/rows";
import type { Reply } from "../api/use-answer";
import type { CellPlace } from "../grid/grid";
import { pageSorting } from "../grid/header";
import { ReplyGrid } from "../grid/tables";
import { splitName } from "../stacks/frame";
import { printable, titleOfName } from "../text/format";
import type { Report } from "./report";

export const OVERVIEW_ROWS = 12;

/** A method reads as in the stack viewer, with its module last. */
export function frameCell({ row, index, column, source }: CellPlace) {
  const name = column.type === "frame" && asText(row[column.name]);
  if (!name) return undefined;
  const [method, module] = splitName(source.shortName(index, name));
  return (
    <span data-help={printable(name)}>
      {method}
      <span class="frame-module">{module}</span>
    </span>
  );
}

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
      cell={frameCell}
      mostRows={table ? undefined : OVERVIEW_ROWS}
      takesFocus={Boolean(table)}
    />
  );
}
