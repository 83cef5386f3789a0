// What every page is narrowed to: a file, a time range, a process and a thread.
import type { Argument, Question } from "../api/protocol";
import { catalog } from "./catalog";
import { type Changes, get } from "./location";

export interface Range {
  from: number;
  to: number;
}

export type ScopeKey = "from" | "to" | "process" | "thread";

export const WHOLE_SCOPE: readonly ScopeKey[] = ["from", "to", "process", "thread"];
/** For the views that are about whole processes. */
export const PROCESS_SCOPE: readonly ScopeKey[] = ["from", "to", "process"];

/** Of a series of snapshots, the last shows a leak best. */
export function fileIndex(): number {
  const { files } = catalog.value;
  const isSeries = files.every((file) => file.is_heap_snapshot);
  return Number(get("file") || (isSeries ? files.length - 1 : 0));
}

/** Such a file has no time, no threads and no events. */
export function isSnapshotFile(): boolean {
  return catalog.value.files[fileIndex()]?.is_heap_snapshot ?? false;
}

export function question(
  view: string,
  args: readonly Argument[] = [],
  scope: readonly ScopeKey[] = WHOLE_SCOPE,
): Question {
  const scoped = scope.filter(get).map((key) => [key, get(key)] as const);
  return { file: fileIndex(), view, args: [...args, ...scoped] };
}

/** Times are shown to the microsecond. */
export function rangeChanges(range: Range | null): Changes {
  const spell = (ms: number) => String(Number(ms.toFixed(3)));
  return range ? { from: spell(range.from), to: spell(range.to) } : { from: null, to: null };
}

/** A dragged range, without digits that a hand cannot have meant. */
export function roundedRange(range: Range, msPerPixel: number): Range {
  const step = Math.max(10 ** Math.floor(Math.log10(msPerPixel)), 0.001);
  return { from: Math.floor(range.from / step) * step, to: Math.ceil(range.to / step) * step };
}

/** Null if neither end is set. */
export function selectedRange(durationMs: number): Range | null {
  if (!get("from") && !get("to")) return null;
  return { from: Number(get("from")), to: get("to") ? Number(get("to")) : durationMs };
}
