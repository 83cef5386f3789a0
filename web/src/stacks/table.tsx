// The five views that are tables.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { RowSource } from "../api/row-source";
import { asNumber, asText, factOf, type Row } from "../api/rows";
import type { Reply } from "../api/use-answer";
import { type CellPlace, Grid } from "../grid/grid";
import { pageSorting } from "../grid/header";
import { useSelection } from "../grid/selection";
import { go, rememberedRow } from "../state/location";
import { isNumeric, spell } from "../text/format";
import { Icon } from "../widgets/icon";
import { type Action, useShortcuts } from "../widgets/shortcuts";
import { rowActions, worksAnywhere } from "./actions";
import { foundRows, useFinding } from "./find";
import { FrameName } from "./frame";
import {
  chosenName,
  isOfHeap,
  isOutline,
  option,
  VIEWS,
  type ViewName,
  viewChanges,
  without,
} from "./options";
import { isOpen, outlineActions, outlineKeys, setOpen } from "./outline";
import { highestLevel, When } from "./when";

const INDENT_PIXELS = 12;
const INDENT_SHARE = 0.55;
const ROLES: Record<string, string> = { caller: "Caller", focus: "Focus", callee: "Callee" };

/** The row that the user last chose, which stays chosen when other figures move it. */
let picked = "";

function identityOf(row: Row | undefined): string {
  return JSON.stringify([row?.node ?? row?.name, row?.role, option("sort"), option("reverse")]);
}

/** Deep rows slide to the left, and then close up, so that their names stay in sight. */
function indentOf({ row, column, shown }: CellPlace): number {
  const depths = shown.map((each) => asNumber(each.depth));
  const [least, most] = [Math.min(...depths), Math.max(...depths)];
  const room = column.pixels * INDENT_SHARE;
  const hidden = Math.min(Math.max(most - Math.floor(room / INDENT_PIXELS), 0), least);
  return (asNumber(row.depth) - hidden) * Math.min(INDENT_PIXELS, room / (most - hidden));
}

function nameCell(source: RowSource, place: CellPlace, isTree: boolean): ComponentChildren {
  const { row, index } = place;
  const name = asText(row.name);
  const frame = <FrameName name={name} short={source.shortName(index, name)} kind={row.kind} />;
  if (!isTree) return frame;
  const state = isOpen(source, row, index);
  return (
    <>
      <span
        class={`twisty ${state ? "is-open" : ""}`}
        style={{ marginLeft: `${indentOf(place)}px` }}
        onPointerUp={(event) =>
          event.button === 0 &&
          state !== undefined &&
          setOpen(row, index, state ? "closed" : "open")
        }
      >
        {state !== undefined && <Icon name="chevron" />}
      </span>
      {frame}
    </>
  );
}

/** A match is marked in its name, so it needs no column. */
function sourceOf({ answer, question }: Reply): RowSource {
  const columns = answer.table.columns.map((each) =>
    each.name === "found" ? { ...each, title: null } : each,
  );
  return new RowSource({ ...answer.table, columns }, answer.short_names, question);
}

export function StackTable({ reply, view }: { reply: Reply; view: ViewName }) {
  const { answer, question } = reply;
  const source = useMemo(() => sourceOf(reply), [reply]);
  const subject = without(question, "open");
  const plain = useSelection(source.count, subject, true);
  const select: typeof plain.select = (index, how) => {
    picked = identityOf(source.row(index));
    plain.select(index, how);
  };
  const selection = { ...plain, select };
  const isTree = isOutline(view);
  const jump = (index: number) => selection.select(index, "jump");
  useFinding(answer, selection.cursor, jump);
  useLayoutEffect(() => {
    const focus = source.firstRows.findIndex((row) => row.role === "focus");
    const same = source.firstRows.findIndex((row) => identityOf(row) === picked);
    const start = foundRows(answer)[0] ?? (same >= 0 ? same : focus);
    if (start > 0 && rememberedRow() === 0) plain.select(start, "jump");
  }, [subject]);
  void source.version.value;
  const name = asText(source.row(selection.cursor)?.name);
  useLayoutEffect(() => {
    chosenName.value = name;
  }, [name]);

  const highest = useMemo(
    () => highestLevel(source.firstRows.map((row) => asText(row.when))),
    [source],
  );
  const range = {
    from: asNumber(factOf(answer, "when_from_ms")),
    to: asNumber(factOf(answer, "when_to_ms")),
  };
  const cell = (place: CellPlace): ComponentChildren => {
    const { row, column } = place;
    const value = row[column.name];
    if (column.isMain) return nameCell(source, place, isTree);
    if (column.type === "chart")
      return <When text={asText(value)} highest={highest} range={range} />;
    if (column.type === "section") return <span class="muted">{ROLES[asText(value)]}</span>;
    if (column.type !== "percent") return undefined;
    return (
      <span
        class="share"
        style={{ "--share": `${Math.min(Math.abs(asNumber(value)), 100) || 0}%` }}
      >
        {spell(value, "percent")}
      </span>
    );
  };
  const actions = (row: Row, index: number): Action[] => {
    const isChosen = index >= selection.first && index <= selection.last;
    const { first, last } = isChosen ? selection : { first: index, last: index };
    const own = isTree ? outlineActions(row, index, isOpen(source, row, index)) : [];
    return [...own, ...rowActions({ question, row, index, first, last })];
  };
  const current = source.row(selection.cursor);
  useShortcuts(current ? actions(current, selection.cursor).filter(worksAnywhere) : []);
  const keys = (row: Row, index: number): Action[] => {
    if (isTree) return outlineKeys(row, index, isOpen(source, row, index), selection.select);
    const next = view === "by-name" ? "callers" : view;
    return [{ label: "Go on", key: "Enter", run: () => go(viewChanges(next, asText(row.name))) }];
  };
  return (
    <Grid
      view={isOfHeap() ? "heap" : "stacks"}
      label={VIEWS.find((each) => each.name === view)?.title ?? ""}
      source={source}
      selection={selection}
      sorting={pageSorting(
        "stacks",
        view === "by-name" ? "exclusive_percent" : "inclusive_percent",
      )}
      descends={(column) => isNumeric(column) && column.name !== "first_ms"}
      mainIsLast
      isTree={isTree}
      takesFocus
      cell={cell}
      rowAttributes={(row, index) => ({
        class: `${row.found ? "is-found" : ""} ${row.role === "focus" ? "is-focus" : ""}`,
        ...(isTree && {
          "aria-level": asNumber(row.depth) + 1,
          "aria-expanded": isOpen(source, row, index),
        }),
      })}
      actions={actions}
      keys={keys}
    />
  );
}
