// Where the frames of a tree lie in a flame graph.
import type { Answer } from "../api/protocol";
import { asNumber, asText, type Row, rowsOf, shortName } from "../api/rows";
import type { Range } from "../state/scope";
import { kindOf, splitName } from "./frame";

/** `from` and `to` are in the source's unit, from the left edge of the top frame. */
export interface Box extends Range {
  row: Row;
  index: number;
  depth: number;
  label: string;
  kind: string;
  parent: Box | undefined;
}

export interface Layout {
  /** In the order of the rows. */
  boxes: Box[];
  /** By depth, from left to right. */
  levels: Box[][];
}

export function layOut(answer: Answer): Layout {
  const layout: Layout = { boxes: [], levels: [] };
  const labels = new Map<string, string>();
  for (const [index, row] of rowsOf(answer.table).entries()) {
    const depth = asNumber(row.depth);
    const name = asText(row.name);
    const level = layout.levels[depth] ?? [];
    const parent = layout.levels[depth - 1]?.at(-1);
    const before = level.at(-1);
    const from = before && before.parent === parent ? before.to : (parent?.from ?? 0);
    const label = labels.get(name) ?? splitName(shortName(answer.short_names, name))[0];
    const to = from + Math.abs(asNumber(row.inclusive));
    const box = { row, index, depth, from, to, label, kind: kindOf(row.kind).name, parent };
    labels.set(name, label);
    level.push(box);
    layout.levels[depth] = level;
    layout.boxes.push(box);
  }
  return layout;
}

export function boxAt(layout: Layout, depth: number, position: number): Box | undefined {
  return layout.levels[depth]?.find((box) => box.from <= position && position < box.to);
}

/** The frame that an arrow key leads to, within what is in sight. */
export function neighbour(layout: Layout, box: Box, key: string, sight: Range): Box | undefined {
  const level = (depth: number) =>
    layout.levels[depth]?.filter((each) => each.to > sight.from && each.from < sight.to) ?? [];
  if (key === "ArrowUp") return box.parent;
  if (key === "ArrowDown") return level(box.depth + 1).find((each) => each.parent === box);
  const beside = level(box.depth);
  return beside[beside.indexOf(box) + (key === "ArrowLeft" ? -1 : 1)];
}
