// Opening and closing the nodes of a tree.
import type { RowSource } from "../api/row-source";
import { asNumber, asText, type Row } from "../api/rows";
import { go } from "../state/location";
import type { Action } from "../widgets/shortcuts";
import { option, options } from "./options";

/** Undefined for a leaf. */
export function isOpen(source: RowSource, row: Row, index: number): boolean | undefined {
  if (asNumber(row.hidden_children) > 0) return false;
  return source.row(index + 1)?.parent === index ? true : undefined;
}

export function setOpen(row: Row, index: number, how: "open" | "closed" | "all"): void {
  const id = asText(row.node);
  const spellings = { open: id, closed: `-${id}`, all: `${id}*` };
  // Opening again restores what was open below, so only the node's own entry goes.
  const stale = how === "all" ? Object.values(spellings) : [spellings.open, spellings.closed];
  const entries = (option("open") || "hot").split(",").filter((entry) => !stale.includes(entry));
  go({ ...options({ open: [...entries, spellings[how]].join(",") }), row: index || null });
}

export function outlineActions(row: Row, index: number, state: boolean | undefined): Action[] {
  const isLeaf = state === undefined;
  return [
    {
      label: state ? "Collapse" : "Expand",
      key: "Enter",
      run: isLeaf ? null : () => setOpen(row, index, state ? "closed" : "open"),
    },
    { label: "Expand all below", key: "*", run: isLeaf ? null : () => setOpen(row, index, "all") },
  ];
}

export function outlineKeys(
  row: Row,
  index: number,
  state: boolean | undefined,
  select: (index: number) => void,
): Action[] {
  const inwards = () => (state === false ? setOpen(row, index, "open") : select(index + 1));
  const outwards = () =>
    state ? setOpen(row, index, "closed") : select(asNumber(row.parent) || 0);
  return [
    { label: "In", key: "ArrowRight", run: inwards },
    { label: "In", key: "Space", run: inwards },
    { label: "Out", key: "ArrowLeft", run: outwards },
    { label: "Out", key: "Shift+Space", run: outwards },
  ];
}
