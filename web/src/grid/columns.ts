// Which columns of a table are shown, in what order and how wide.
import type { Column, Table } from "../api/protocol";
import type { Row } from "../api/rows";
import { spell, titleOfName } from "../text/format";
import { textPixels } from "./measure";

const ARROW_PIXELS = 10;
export const PADDING_PIXELS = 22;
const LONGEST_TEXT = 44;
const CHART_PIXELS = 176;
const LEAST_MAIN_PIXELS = 280;
const SHORT_MAIN_PIXELS = 360;
const SQUEEZED_MAIN_PIXELS = 160;
const MAIN_SHARE = 0.5;

export interface PlacedColumn extends Column {
  title: string;
  pixels: number;
  isMain: boolean;
  /** A main column of short text stops growing, so that its figures stay near it. */
  mostPixels?: number;
}

export interface Placing {
  /** Shows the columns that do not fit too, so that the table scrolls sideways. */
  showsAll: boolean;
  /** The main column comes last, where long text has room, and not first. */
  mainIsLast: boolean;
  /** These follow the table's own. */
  trailing: readonly PlacedColumn[];
}

function pixelsOf(column: Column, title: string, rows: readonly Row[]): number {
  if (column.type === "chart" && column.name !== "trend") return CHART_PIXELS;
  const cells = rows.map((row) => spell(row[column.name], column.type).slice(0, LONGEST_TEXT));
  const widest = Math.max(textPixels(title) + ARROW_PIXELS, ...cells.map(textPixels));
  return Math.ceil(widest + PADDING_PIXELS);
}

/** Widths come from the given rows, and never shrink below those of `before`. */
export function measureColumns(
  table: Table,
  rows: readonly Row[],
  before: readonly PlacedColumn[],
): PlacedColumn[] {
  return table.columns
    .filter((column) => column.title !== null)
    .map((column, i) => {
      const title = column.title || titleOfName(column.name);
      const pixels = Math.max(pixelsOf(column, title, rows), before[i]?.pixels ?? 0);
      return { ...column, title, pixels, isMain: column.name === table.main_column };
    });
}

/** Leaves columns out, a rank at a time, until the rest fit. */
export function placeColumns(
  columns: readonly PlacedColumn[],
  width: number,
  placing: Placing,
): PlacedColumn[] {
  const main = columns
    .filter((column) => column.isMain)
    .map((column) => {
      const isLong = column.type === "frame" || (column.type === "field" && placing.mainIsLast);
      const wanted = Math.min(
        isLong ? Infinity : Math.min(column.pixels, LEAST_MAIN_PIXELS),
        width * MAIN_SHARE,
      );
      const isShort = !isLong && column.pixels < LEAST_MAIN_PIXELS;
      return { ...column, pixels: Math.floor(wanted), mostPixels: isShort ? SHORT_MAIN_PIXELS : 0 };
    });
  let others = columns.filter((column) => !column.isMain);
  for (;;) {
    const used = [...main, ...others, ...placing.trailing].reduce(
      (sum, column) => sum + column.pixels,
      0,
    );
    const last = Math.max(0, ...others.map((column) => column.rank));
    if (placing.showsAll || used <= width || last === 0) break;
    others = others.filter((column) => column.rank < last);
  }
  // Rather than scroll sideways, the main column gives up some room.
  const taken = [...others, ...placing.trailing].reduce((sum, column) => sum + column.pixels, 0);
  for (const column of main)
    column.pixels = Math.min(column.pixels, Math.max(width - taken, SQUEEZED_MAIN_PIXELS));
  const sections = others.filter((column) => column.type === "section");
  const figures = others.filter((column) => column.type !== "section");
  return placing.mainIsLast
    ? [...sections, ...figures, ...main, ...placing.trailing]
    : [...sections, ...main, ...figures, ...placing.trailing];
}

export function gridTemplate(columns: readonly PlacedColumn[]): string {
  return columns
    .map(({ pixels, mostPixels, isMain }) =>
      isMain ? `minmax(${pixels}px, ${mostPixels ? `${mostPixels}px` : "1fr"})` : `${pixels}px`,
    )
    .join(" ");
}
