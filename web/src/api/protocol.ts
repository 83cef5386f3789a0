// What the page and src/server say to each other. Each call is a POST of JSON to `api/NAME`.

/** An option of the command line, without its dashes. A flag's value is empty. */
export type Argument = readonly [name: string, value: string];

export type Value = null | boolean | number | string | readonly Value[] | ValueRecord;
export interface ValueRecord {
  readonly [name: string]: Value;
}

export type ColumnType =
  | "text"
  | "frame"
  | "section"
  | "chart"
  | "field"
  | "id"
  | "count"
  | "measure"
  | "time"
  | "ms"
  | "bytes"
  | "megabytes"
  | "percent";

export interface Column {
  name: string;
  /** Null if the command line's text output leaves the column out. */
  title: string | null;
  type: ColumnType;
  /** Where room is short, higher ranks go first; 0 always stays. */
  rank: number;
}

export interface Fact extends Column {
  value: Value;
  /** False tells "not recorded" from a figure that is undefined, such as a share of nothing. */
  is_recorded: boolean;
}

/** In a row, null is an undefined figure and this is one that was not recorded. */
export type NotRecorded = Record<string, never>;

export interface Table {
  title: string | null;
  columns: Column[];
  main_column: string | null;
  row_count: number;
  hidden_count: number;
  /** The rows from the request's offset on, with a value for each column. */
  rows: Value[][];
}

export interface Quality {
  estimated: boolean;
  clock: string | null;
  not_recorded: string | null;
  broken_percent: number | null;
  unnamed_percent: number | null;
  /** The sentences that the command line prints, other than `not_recorded`. */
  warnings: string[];
  notes: string[];
}

export interface Answer {
  title: string | null;
  /** The command line that gives the same answer, quoted for a shell. */
  command: string;
  /** What the server took, from reading the request to having the rows. */
  elapsed_ms: number;
  quality: Quality;
  facts: Fact[];
  /** Only at offset 0, each with at most 200 rows. */
  parts: (Table & { name: string | null })[];
  table: Table;
  /** For each value of a frame column or fact above, the name shortened for reading. */
  short_names: Record<string, string>;
}

export interface Question {
  /** An index of the catalog's files. */
  file: number;
  /** For a view that compares: the files before that one, in order. */
  earlier?: readonly number[];
  view: string;
  args: readonly Argument[];
}

/** Of `api/query`, which gives an Answer, and of `api/csv`, which gives `{csv: string}`. */
export interface QueryRequest extends Question {
  offset: number;
  limit: number;
  /** Only these columns of the main table, in the table's own order. */
  columns?: readonly string[];
  /** A request cancels the unfinished one that has the same slot. */
  slot: string;
}

/** Any call may give this in place of its answer, with status 200. */
export interface Failure {
  error: string;
  cancelled: boolean;
}

/** `api/progress` and `api/cancel` take this. The first gives `{progress: number | null}`. */
export interface SlotRequest {
  slot: string;
}

export interface Choice {
  name: string;
  summary: string | null;
}

export interface Parameter {
  name: string;
  summary: string;
  choices: Choice[];
}

/** Of `api/catalog`. */
export interface Catalog {
  version: string;
  files: { name: string; path: string; size_bytes: number; is_heap_snapshot: boolean }[];
  views: { name: string; summary: string; details: string | null; parameters: Parameter[] }[];
}

/** Presets belong to the user, and notes to a trace. */
export type Shelf = "presets" | "notes";

export interface SavedItem {
  name: string;
  /** A state of the page as the URL spells it, after the "#". */
  state: string;
  text: string;
}

/**
 * Of `api/shelf`, which gives `{items: SavedItem[]}` in order of name, after it has stored `put` in
 * place of any item of that name, or deleted the item named `remove`.
 */
export interface ShelfRequest {
  shelf: Shelf;
  file: number;
  put?: SavedItem;
  remove?: string;
}
