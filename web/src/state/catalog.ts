// The open files and the table of views, which do not change while the server runs.
import { signal } from "@preact/signals";
import type { Catalog, Choice, Parameter } from "../api/protocol";

export const catalog = signal<Catalog>({ version: "", files: [], views: [] });

export function parameterOf(view: string, name: string): Parameter | undefined {
  const found = catalog.value.views.find((each) => each.name === view);
  return found?.parameters.find((parameter) => parameter.name === name);
}

export function choicesOf(view: string, name: string): Choice[] {
  return parameterOf(view, name)?.choices ?? [];
}
