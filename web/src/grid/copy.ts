// Rows to the clipboard.
import type { RowSource } from "../api/row-source";
import { asNumber, type Row } from "../api/rows";
import { announceFailure, copy } from "../state/status";
import { isNumeric, spell } from "../text/format";
import type { Action } from "../widgets/shortcuts";
import type { PlacedColumn } from "./columns";
import type { Selection } from "./selection";

const MOST_ROWS = 10_000;

/** Aligned for a fixed-width font, with the main column last and a tree's depth as indentation. */
function asText(rows: readonly Row[], shown: readonly PlacedColumn[]): string {
  const columns = shown.toSorted((a, b) => Number(a.isMain) - Number(b.isMain));
  const cellsOf = (row: Row) =>
    columns.map(({ name, type, isMain }) => {
      const indent = isMain && type === "frame" ? asNumber(row.depth) || 0 : 0;
      return " ".repeat(indent) + spell(row[name], type);
    });
  const lines = [columns.map((column) => column.title), ...rows.map(cellsOf)];
  const widths = columns.map((_, i) => Math.max(...lines.map((cells) => cells[i]?.length ?? 0)));
  const pad = (cell: string, i: number) =>
    columns[i] && isNumeric(columns[i])
      ? cell.padStart(widths[i] ?? 0)
      : cell.padEnd(widths[i] ?? 0);
  return lines.map((cells) => `${cells.map(pad).join("  ").trimEnd()}\n`).join("");
}

export function copyActions(
  source: RowSource,
  columns: readonly PlacedColumn[],
  { first, last }: Selection,
): Action[] {
  const copier = (offset: number, count: number, format: "text" | "CSV") => () => {
    const limit = Math.min(count, MOST_ROWS);
    const text =
      format === "CSV"
        ? source.csv(offset, limit)
        : source.read(offset, limit).then((rows) => asText(rows, columns));
    const rows = `${spell(limit, "count")} ${limit === 1 ? "row" : "rows"} as ${format}`;
    const what = limit < count ? `only the first ${rows}; the command line gives all` : rows;
    text.then((made) => copy(made, what), announceFailure);
  };
  const count = last - first + 1;
  const csv = (offset: number, rows: number) => source.question && copier(offset, rows, "CSV");
  return [
    { label: "Copy as text", key: "Ctrl+C", run: copier(first, count, "text"), startsGroup: true },
    { label: "Copy as CSV", run: csv(first, count) },
    { label: "Copy the table as text", run: copier(0, source.count, "text") },
    { label: "Copy the table as CSV", run: csv(0, source.count) },
  ];
}
