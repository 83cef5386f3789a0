import { useRef, useState } from "preact/hooks";
import { rememberedRow, rememberRow } from "../state/location";
import { clamp } from "../widgets/size";

/** The rows from `first` to `last`. The keyboard moves `cursor`, which is one of the two. */
export interface Selection {
  cursor: number;
  first: number;
  last: number;
}

export interface Selecting extends Selection {
  /** Changes with each request to bring the cursor into sight. */
  moves: number;
  isJump: boolean;
  select: (index: number, how?: "step" | "extend" | "jump") => void;
}

/**
 * Starts again when `subject` changes. The page's main table keeps its cursor in the URL, so that
 * Back and links return to the row.
 */
export function useSelection(count: number, subject: string, isInUrl: boolean): Selecting {
  const [, redraw] = useState({});
  const state = useRef({ subject: "", cursor: 0, anchor: 0, isJump: true, moves: 0 }).current;
  if (state.moves === 0 || state.subject !== subject) {
    const row = isInUrl ? rememberedRow() : 0;
    Object.assign(state, { subject, cursor: row, anchor: row, isJump: true });
    state.moves++;
  }

  const within = (index: number) => clamp(index, 0, count - 1);
  const [cursor, anchor] = [within(state.cursor), within(state.anchor)];
  return {
    cursor,
    first: Math.min(cursor, anchor),
    last: Math.max(cursor, anchor),
    moves: state.moves,
    isJump: state.isJump,
    select(index, how = "step") {
      const row = within(index);
      if (isInUrl) rememberRow(row);
      state.cursor = row;
      state.anchor = how === "extend" ? state.anchor : row;
      state.isJump = how === "jump";
      state.moves++;
      redraw({});
    },
  };
}
