// The stack viewer's state, and the question that it makes.
import { signal } from "@preact/signals";
import type { Argument, Question } from "../api/protocol";
import { sortArguments } from "../grid/header";
import { argumentsOf, type Changes, get } from "../state/location";
import { isSnapshotFile, question, WHOLE_SCOPE } from "../state/scope";
import { titleOfName } from "../text/format";

export const PATTERN_OPTIONS = ["preset", "group", "fold", "fold-percent", "include", "exclude"];

/** These narrow one source, and mean nothing for another. */
export const SOURCE_OPTIONS = [
  "lock",
  "request",
  "activity",
  "counter",
  "event",
  "where",
  "text",
  "drill",
  "only",
  "snapshot",
  "priority",
];

const SOURCE_TITLES: Record<string, string> = {
  cpu: "CPU",
  alloc: "Allocations",
  wait: "Waits",
  "gen2-deaths": "Gen 2 deaths",
  "file-io": "File I/O",
  "disk-io": "Disk I/O",
  "network-io": "Network I/O",
  mmap: "Mapped bytes",
  munmap: "Unmapped bytes",
  syscalls: "System calls",
  "cpu-counter": "CPU counter",
  heap: "Heap paths",
  retained: "Retained size",
};

export function sourceTitle(source: string): string {
  return SOURCE_TITLES[source] ?? titleOfName(source);
}

/** A heap has no time and no threads. */
export const HEAP_SOURCES = ["heap", "retained"];

export const VIEWS = [
  { name: "by-name", title: "By Name", help: "One row for each name, the costliest first" },
  { name: "tree", title: "Call Tree", help: "Every path, from the top down" },
  { name: "callers", title: "Callers", help: "The paths that lead to the chosen row" },
  { name: "callees", title: "Callees", help: "The paths below the chosen row" },
  {
    name: "caller-callee",
    title: "Caller-Callee",
    help: "The chosen row's direct callers and callees",
  },
  {
    name: "flame",
    title: "Flame Graph",
    help: "The call tree, with each frame as wide as its cost",
  },
] as const;

export type ViewName = (typeof VIEWS)[number]["name"];

/** About one pixel of a wide screen. */
const FLAME_LEAST_PERCENT = "0.06";

/** The name in the row or frame that the user is on. */
export const chosenName = signal("");

export function option(name: string): string {
  return get(`stacks.${name}`);
}

export function options(values: Changes): Changes {
  return Object.fromEntries(Object.entries(values).map(([name, v]) => [`stacks.${name}`, v]));
}

export function cleared(names: readonly string[]): Changes {
  return Object.fromEntries(names.map((name) => [name, null]));
}

export function currentSource(): string {
  const source = option("source");
  return isSnapshotFile() && !HEAP_SOURCES.includes(source) ? "heap" : source;
}

export function isOfHeap(): boolean {
  return HEAP_SOURCES.includes(currentSource());
}

export function currentView(): ViewName {
  return VIEWS.find((view) => view.name === option("view"))?.name ?? "by-name";
}

export function hasFocus(view: ViewName): boolean {
  return view.startsWith("calle");
}

export function isOutline(view: ViewName): boolean {
  return view === "tree" || view === "callers" || view === "callees";
}

/** What one view had opened or sorted does not carry over to another. */
export function viewChanges(view: ViewName, focus: string, more: Changes = {}): Changes {
  return options({
    ...cleared(["open", "zoom", "sort", "reverse"]),
    view,
    focus: hasFocus(view) ? focus : null,
    ...more,
  });
}

function orderOf(column: string): string {
  return column.replace(/^inclusive_(?=average)|_(percent|ms)$/, "").replace("_", "-");
}

export function flameArguments(page: string, view: "tree" | "inverted"): Argument[] {
  return [["view", view], ["min-percent", FLAME_LEAST_PERCENT], ...argumentsOf(page, ["zoom"])];
}

function viewArguments(view: ViewName): Argument[] {
  if (view === "flame") {
    const args = flameArguments("stacks", option("inverted") ? "inverted" : "tree");
    return isOfHeap() ? args : [...args, ["no-when", ""]];
  }
  const args: Argument[] = view === "by-name" ? [] : [["view", view]];
  if (hasFocus(view)) args.push(["focus", option("focus") || "ROOT"]);
  if (isOutline(view)) args.push(["open", option("open") || "hot"]);
  return [...args, ...sortArguments("stacks", orderOf)];
}

export function stacksQuestion(view: ViewName): Question {
  const source: Argument[] = currentSource() ? [["source", currentSource()]] : [];
  const args = [
    ...source,
    // "only" is an include pattern that a link set, and that goes when the source changes.
    ...argumentsOf("stacks", [...SOURCE_OPTIONS, ...PATTERN_OPTIONS]).map(
      ([name, value]): Argument => [name === "only" ? "include" : name, value],
    ),
    ...viewArguments(view),
    ...argumentsOf("stacks", ["find"]),
  ];
  return question("stacks", args, isOfHeap() ? ["process"] : WHOLE_SCOPE);
}

export function without(asked: Question, name: string): string {
  return JSON.stringify(asked.args.filter(([each]) => each !== name));
}
