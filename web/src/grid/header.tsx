import type { Argument } from "../api/protocol";
import { explain } from "../glossary";
import { get, go } from "../state/location";
import { isNumeric, printable } from "../text/format";
import { Icon } from "../widgets/icon";
import type { PlacedColumn } from "./columns";

export interface Sorting {
  /** The column that orders the rows, if any. */
  column: string;
  isReversed: boolean;
  canSort: (column: PlacedColumn) => boolean;
  sort: (column: string, isReversed: boolean) => void;
}

/** By the page's options `sort` and `reverse`. `usual` is the column that the view sorts by. */
export function pageSorting(page: string, usual: string): Sorting {
  return {
    column: get(`${page}.sort`) || usual,
    isReversed: Boolean(get(`${page}.reverse`)),
    canSort: (column) => column.type !== "chart" && column.type !== "section",
    sort: (column, isReversed) =>
      go({ [`${page}.sort`]: column, [`${page}.reverse`]: isReversed ? 1 : null }),
  };
}

/** Those options as arguments. `choice` gives the view's name for a column. */
export function sortArguments(page: string, choice = (column: string) => column): Argument[] {
  const column = get(`${page}.sort`);
  const reverse: Argument[] = get(`${page}.reverse`) ? [["reverse", ""]] : [];
  return column ? [["sort", choice(column)], ...reverse] : reverse;
}

interface HeaderProps {
  view: string;
  columns: readonly PlacedColumn[];
  sorting?: Sorting;
  /** Whether a column starts with its largest value. By default, amounts do. */
  descends?: (column: PlacedColumn) => boolean;
}

function isAmount(column: PlacedColumn): boolean {
  return isNumeric(column) && column.type !== "id" && column.type !== "time";
}

export function Header({ view, columns, sorting, descends = isAmount }: HeaderProps) {
  return (
    <div class="grid-header" role="row" aria-rowindex={1}>
      {columns.map((column) => {
        const isSorted = sorting?.column === column.name;
        const isDown = isSorted && descends(column) !== sorting.isReversed;
        const help =
          explain(view, column) ??
          (column.type === "field" ? `The event's field ${printable(column.name)}.` : undefined);
        return (
          <div
            key={column.name}
            role="columnheader"
            class={isNumeric(column) ? "number" : ""}
            aria-sort={isSorted ? (isDown ? "descending" : "ascending") : undefined}
            aria-description={help}
            data-column={column.name}
            data-help={help}
          >
            {sorting?.canSort(column) ? (
              <button
                type="button"
                onClick={() => sorting.sort(column.name, isSorted && !sorting.isReversed)}
              >
                {column.title}
                {isSorted && <Icon name={isDown ? "down" : "up"} />}
              </button>
            ) : (
              column.title
            )}
          </div>
        );
      })}
    </div>
  );
}
