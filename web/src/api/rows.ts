// Reading an answer by the names of its columns and facts.
import type { Answer, Table, Value } from "./protocol";

export type Row = Readonly<Record<string, Value>>;

export function rowsOf(table: Table): Row[] {
  return table.rows.map((values) =>
    Object.fromEntries(table.columns.map((column, i) => [column.name, values[i] ?? null])),
  );
}

export function factOf(answer: Answer, name: string): Value {
  return answer.facts.find((fact) => fact.name === name)?.value ?? null;
}

/** NaN if there is no figure. */
export function asNumber(value: Value | undefined): number {
  return typeof value === "number" ? value : Number.NaN;
}

/** Empty if there is no text. */
export function asText(value: Value | undefined): string {
  return typeof value === "string" || typeof value === "number" ? String(value) : "";
}

export function asList(value: Value | undefined): readonly Value[] {
  return Array.isArray(value) ? value : [];
}

export function shortName(names: Answer["short_names"], name: string): string {
  return (Object.hasOwn(names, name) && names[name]) || name;
}

/** The table with only these columns titled, and so shown. Its rows keep every value. */
export function withColumns(table: Table, names: readonly string[]): Table {
  const columns = table.columns.map((column) =>
    names.includes(column.name) ? column : { ...column, title: null },
  );
  return { ...table, columns };
}
