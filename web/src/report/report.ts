// What tells one report from another. Its page has the name of its view.
import type { ComponentType } from "preact";
import type { Answer, Argument, Question } from "../api/protocol";
import type { Row } from "../api/rows";
import type { GridProps } from "../grid/grid";
import type { Lead } from "../state/leads";
import { argumentsOf } from "../state/location";
import { question, type ScopeKey } from "../state/scope";

export interface ReportTable {
  /** The column that the view sorts it by. */
  order: string;
  /** Its names among the overview's parts, besides its own. */
  parts?: readonly string[];
  leads?: (row: Row) => Lead[];
}

export interface Filter {
  name: string;
  label: string;
  placeholder?: string;
  isNumber?: boolean;
  /** Its only values. */
  values?: readonly string[];
  /** The tables that take it, if not all do. The overview is "". */
  tables?: readonly string[];
}

export const INTERVAL_FILTER: Filter = {
  name: "interval",
  label: "Interval",
  placeholder: "1000 ms",
  isNumber: true,
  tables: ["intervals"],
};

export interface Report {
  view: string;
  scope: readonly ScopeKey[];
  filters: readonly Filter[];
  /** By the choice of `--view`. */
  tables: Readonly<Record<string, ReportTable>>;
  /** The overview's main table, and the column to sort it by if not the view's own. */
  overview: { table: string; sort?: string };
  cell?: GridProps["cell"];
  /** What stands out in an answer, above the table that it names. */
  Findings?: ComponentType<{ answer: Answer; table: string }>;
  Charts: ComponentType<{ durationMs: number }>;
}

export function filtersOf(report: Report, table: string): Filter[] {
  return report.filters.filter(({ tables }) => tables?.includes(table) ?? true);
}

/** For one table, under the page's filters and scope. `args` take the place of filters. */
export function reportQuestion(report: Report, table: string, args: Argument[] = []): Question {
  const names = filtersOf(report, table)
    .map(({ name }) => name)
    .filter((name) => !args.some(([given]) => given === name));
  const chosen: Argument[] = table ? [["view", table]] : [];
  const all = [...chosen, ...argumentsOf(report.view, names), ...args];
  return question(report.view, all, report.scope);
}

/** The changes that show another table in its usual order. */
export function toTable(view: string, table: string) {
  return { [`${view}.view`]: table, [`${view}.sort`]: null, [`${view}.reverse`]: null };
}
