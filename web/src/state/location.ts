// The state of the page, all of which is in the URL after the "#". A key such as "gc.sort" is an
// option of that view; the others, such as "from", apply to every page.
import { computed, type ReadonlySignal, signal } from "@preact/signals";
import type { Argument } from "../api/protocol";

/** Null or empty text removes a key, and a list repeats it. */
export type Changes = Readonly<Record<string, string | number | null | readonly string[]>>;

const ROW_KEY = "row";
const ROW_DELAY_MS = 250; // browsers limit how often the URL may be replaced

function read(): URLSearchParams {
  return new URLSearchParams(location.hash.slice(1));
}

const state = signal(read());
let rowTimer = 0;
let pendingRow: number | null = null;

// Before the page moves on, so that Back returns to the row.
function saveRow(): void {
  clearTimeout(rowTimer);
  if (pendingRow !== null) history.replaceState(null, "", href({ [ROW_KEY]: pendingRow || null }));
  pendingRow = null;
}

addEventListener("click", saveRow);
addEventListener("popstate", () => {
  pendingRow = null;
  state.value = read();
});

const valuesByKey = new Map<string, ReadonlySignal<string>>();

/** A component that calls this is drawn again when the key changes, and not for other keys. */
export function getAll(key: string): string[] {
  const values = valuesByKey.get(key) ?? computed(() => JSON.stringify(state.value.getAll(key)));
  valuesByKey.set(key, values);
  return JSON.parse(values.value);
}

/** Empty if it is not set. */
export function get(key: string): string {
  return getAll(key)[0] ?? "";
}

export function keysOf(page: string): string[] {
  return [...new Set(state.value.keys())].filter((key) => key.startsWith(`${page}.`));
}

/** Those of a page's options that are set, in the order of `names`. */
export function argumentsOf(page: string, names: readonly string[]): Argument[] {
  return names.flatMap((name) => getAll(`${page}.${name}`).map((value) => [name, value] as const));
}

/** The changes that show a page with these options and no others. */
export function freshPage(page: string, options: Changes = {}): Changes {
  return {
    page,
    ...Object.fromEntries(keysOf(page).map((key) => [key, null])),
    ...Object.fromEntries(Object.entries(options).map(([name, v]) => [`${page}.${name}`, v])),
  };
}

/** The changes that add a value to a repeated key, or remove it if it is there. */
export function toggled(key: string, value: string): Changes {
  const values = getAll(key);
  const others = values.filter((each) => each !== value);
  return { [key]: others.length < values.length ? others : [...values, value] };
}

export function href(changes: Changes): string {
  const next = new URLSearchParams(state.value);
  next.delete(ROW_KEY);
  for (const [key, value] of Object.entries(changes)) {
    const values = typeof value === "object" ? (value ?? []) : value === "" ? [] : [String(value)];
    if (values.length === 1 && values[0] !== undefined) {
      next.set(key, values[0]);
      continue;
    }
    next.delete(key);
    for (const each of values) next.append(key, each);
  }
  return `#${next}`;
}

/** Back undoes the change. */
export function go(changes: Changes): void {
  const url = href(changes);
  if (url === href({})) return;
  saveRow();
  history.pushState(null, "", url);
  state.value = read();
}

/** A `go` for a change that must wait for the server. It does nothing if the user has moved on. */
export function goLater(): (changes: Changes) => void {
  const start = href({});
  return (changes) => href({}) === start && go(changes);
}

/** The row that was chosen in the page's main table when the URL was made. */
export function rememberedRow(): number {
  return Math.max(Math.floor(Number(read().get(ROW_KEY))) || 0, 0);
}

export function rememberRow(index: number): void {
  clearTimeout(rowTimer);
  pendingRow = index;
  rowTimer = setTimeout(saveRow, ROW_DELAY_MS);
}
