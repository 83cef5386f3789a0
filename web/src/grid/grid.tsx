// A table of any length, which draws only the rows in sight.
import type { ComponentChildren, JSX } from "preact";
import { useId, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { RowSource } from "../api/row-source";
import { asText, type Row } from "../api/rows";
import type { Reply } from "../api/use-answer";
import { type Lead, leadActions } from "../state/leads";
import { isNumeric, NOT_RECORDED, printable, spell } from "../text/format";
import { Problem } from "../widgets/answer";
import { openMenu, type Point, pointBelow } from "../widgets/menu";
import { type Action, keyOf, runByKey } from "../widgets/shortcuts";
import { useSize } from "../widgets/size";
import { gridTemplate, measureColumns, type PlacedColumn, placeColumns } from "./columns";
import { copyActions } from "./copy";
import { Header, type Sorting } from "./header";
import { LEADS_COLUMN, LeadLinks, leadsColumn } from "./leads";
import { HEADER_PIXELS, ROW_PIXELS, useScroll } from "./scroll";
import type { Selecting } from "./selection";
import "./grid.css";

const LONGEST_CELL = 600;

export interface CellPlace {
  row: Row;
  index: number;
  column: PlacedColumn;
  /** The rows in sight. */
  shown: readonly Row[];
  source: RowSource;
}

export interface GridProps {
  view: string;
  label: string;
  source: RowSource;
  selection: Selecting;
  sorting?: Sorting;
  descends?: (column: PlacedColumn) => boolean;
  /** It is as high as this many rows, or as its own if they are fewer. Otherwise it fills. */
  mostRows?: number;
  mainIsLast?: boolean;
  isTree?: boolean;
  /** It takes the keyboard when it appears, unless the user is typing. */
  takesFocus?: boolean;
  /** Undefined leaves a cell to the grid. */
  cell?: (place: CellPlace) => ComponentChildren;
  rowAttributes?: (
    row: Row,
    index: number,
  ) => Pick<JSX.IntrinsicElements["div"], "aria-level" | "aria-expanded"> & { class?: string };
  /** Where a row leads: links in a last column, and the start of its menu. */
  leads?: (row: Row) => readonly Lead[];
  /** For a row's menu. Their keys work in the grid, and a double click is Enter. */
  actions?: (row: Row, index: number) => readonly Action[];
  /** Keys that the menu does not list. */
  keys?: (row: Row, index: number) => readonly Action[];
}

/** The main table of a reply. */
export function useRowSource({ answer, question }: Reply): RowSource {
  return useMemo(
    () => new RowSource(answer.table, answer.short_names, question),
    [answer, question],
  );
}

function plainCell({ row, index, column, source }: CellPlace): ComponentChildren {
  const name = column.type === "frame" && asText(row[column.name]);
  if (name)
    return <span data-help={printable(name)}>{printable(source.shortName(index, name))}</span>;
  const text = spell(row[column.name], column.type).slice(0, LONGEST_CELL);
  if (text === NOT_RECORDED) return <span class="absent">{text}</span>;
  return text.length > 40 ? <span data-help={text}>{text}</span> : text;
}

export function Grid(props: GridProps) {
  const { source, selection, mostRows } = props;
  const id = useId();
  const element = useRef<HTMLDivElement>(null);
  const size = useSize(element);
  const scroll = useScroll(element, source.count);
  const [showsAll, setShowsAll] = useState(false);

  const rowsInSight = Math.ceil(size.height / ROW_PIXELS);
  const first = Math.floor(scroll.offset / ROW_PIXELS);
  const indexes = Array.from(
    { length: Math.min(rowsInSight, source.count - first) },
    (_, i) => first + i,
  );
  void source.version.value;
  const shown = indexes.map((index) => source.row(index)).filter((row) => row !== undefined);
  useLayoutEffect(() => source.want(first, first + rowsInSight), [source, first, rowsInSight]);
  useLayoutEffect(
    () => scroll.reveal(selection.cursor, selection.isJump ? "middle" : "nearest"),
    [selection.moves],
  );
  useLayoutEffect(() => {
    if (props.takesFocus && !document.activeElement?.matches("input, select, textarea"))
      element.current?.focus({ preventScroll: true });
  }, [props.takesFocus]);

  const widths = useMemo(
    () => ({ now: measureColumns(source.table, source.firstRows, []) }),
    [source],
  );
  if (first + rowsInSight > source.firstRows.length)
    widths.now = measureColumns(source.table, shown, widths.now);
  const leadsOf = (row: Row) => props.leads?.(row) ?? [];
  const leads = useMemo(() => ({ now: leadsColumn(source.firstRows.map(leadsOf), []) }), [source]);
  if (first + rowsInSight > source.firstRows.length)
    leads.now = leadsColumn(shown.map(leadsOf), leads.now);
  const trailing = leads.now;
  const columns = placeColumns(widths.now, size.width, {
    showsAll,
    mainIsLast: props.mainIsLast ?? false,
    trailing,
  });
  const leftOut = widths.now.length + trailing.length - columns.length;

  const actionsAt = (index: number): Action[] => {
    const row = source.row(index);
    const isChosen = index >= selection.first && index <= selection.last;
    const rows = isChosen ? selection : { cursor: index, first: index, last: index };
    const label = showsAll ? "Show only the columns that fit" : `Show ${leftOut} more columns`;
    const widen = showsAll || leftOut > 0 ? [{ label, run: () => setShowsAll(!showsAll) }] : [];
    if (!row) return [];
    const figures = columns.filter((column) => column.name !== LEADS_COLUMN);
    return [
      ...leadActions(leadsOf(row)),
      ...(props.actions?.(row, index) ?? []),
      ...copyActions(source, figures, rows),
      ...widen,
    ];
  };
  const keysAt = (index: number): Action[] => {
    const row = source.row(index);
    return row ? [...actionsAt(index), ...(props.keys?.(row, index) ?? [])] : [];
  };
  const showMenu = (at: Point, index: number) =>
    source.row(index) && openMenu(at, actionsAt(index));

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.target !== element.current || source.count === 0) return;
    const { cursor } = selection;
    const page = Math.max(rowsInSight - 3, 1);
    const steps: Record<string, number> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      Home: -Infinity,
      End: Infinity,
    };
    const step = steps[event.key];

    if (step && !event.altKey) {
      event.preventDefault();
      selection.select(cursor + step, event.shiftKey ? "extend" : "step");
    } else if (["ContextMenu", "M"].includes(keyOf(event))) {
      event.preventDefault();
      const { y } = pointBelow(document.getElementById(`${id}-${cursor}`) ?? element.current);
      showMenu({ x: element.current?.getBoundingClientRect().right ?? 0, y }, cursor);
    } else runByKey(keysAt(cursor), event);
  };

  const drawCell = (place: CellPlace) =>
    place.column.name === LEADS_COLUMN ? (
      <LeadLinks leads={leadsOf(place.row)} />
    ) : (
      (props.cell?.(place) ?? plainCell(place))
    );

  const drawRow = (index: number) => {
    const row = source.row(index);
    const isChosen = index >= selection.first && index <= selection.last;
    const { class: marks = "", ...attributes } = (row && props.rowAttributes?.(row, index)) ?? {};
    return (
      <div
        key={index}
        id={`${id}-${index}`}
        role="row"
        class={`grid-row ${row ? marks : "is-missing"}`}
        aria-rowindex={index + 2}
        aria-selected={isChosen}
        {...attributes}
        onMouseDown={(event) => {
          if (event.button === 0 || !isChosen)
            selection.select(index, event.shiftKey ? "extend" : "step");
        }}
        onDblClick={() =>
          keysAt(index)
            .find((action) => action.key === "Enter")
            ?.run?.()
        }
        onContextMenu={(event) => {
          event.preventDefault();
          showMenu({ x: event.clientX, y: event.clientY }, index);
        }}
      >
        {columns.map((column) => {
          const place = row && { row, index, column, shown, source };
          return (
            <div
              key={column.name}
              role="gridcell"
              data-column={column.name}
              class={isNumeric(column) ? "number" : ""}
            >
              {place && drawCell(place)}
            </div>
          );
        })}
      </div>
    );
  };

  const rowsPixels = Math.min(size.height - HEADER_PIXELS, scroll.contentPixels);
  return (
    <>
      {source.error.value && <Problem text={source.error.value} />}
      <div
        ref={element}
        class={`grid ${mostRows ? "" : "fills"}`}
        role={props.isTree ? "treegrid" : "grid"}
        tabIndex={0}
        aria-label={props.label}
        aria-rowcount={source.count + 1}
        aria-multiselectable
        aria-activedescendant={
          indexes.includes(selection.cursor) ? `${id}-${selection.cursor}` : undefined
        }
        style={{
          "--columns": gridTemplate(columns),
          "--least-width": `${columns.reduce((sum, column) => sum + column.pixels, 0)}px`,
          maxHeight: mostRows && `${HEADER_PIXELS + mostRows * ROW_PIXELS}px`,
        }}
        onScroll={scroll.onScroll}
        onWheel={scroll.onWheel}
        onKeyDown={onKeyDown}
      >
        <div class="grid-content" style={{ height: `${HEADER_PIXELS + scroll.contentPixels}px` }}>
          <Header
            view={props.view}
            columns={columns}
            sorting={props.sorting}
            descends={props.descends}
          />
          <div class="grid-window" style={{ height: `${Math.max(rowsPixels, 0)}px` }}>
            <div
              role="rowgroup"
              style={{ translate: `0 ${-Math.round(scroll.offset % ROW_PIXELS)}px` }}
            >
              {indexes.map(drawRow)}
            </div>
          </div>
        </div>
      </div>
    </>
  );
}
