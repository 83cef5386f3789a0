// A series as the state names it: its process's id, a space, and its name as --counter sees it.
import type { Question } from "../api/protocol";
import { asText, type Row } from "../api/rows";
import { question } from "../state/scope";
import { patternOfWhole } from "../text/exact";

export const CHARTS_KEY = "counters.chart";

export function seriesOf(row: Row): string {
  return `${asText(row.pid)} ${asText(row.source)}/${asText(row.label)}`;
}

export function partsOf(series: string): { pid: string; name: string } {
  const [, pid = "", name = series] = /^(\d+) (.*)$/s.exec(series) ?? [];
  return { pid, name };
}

export function pointsQuestion(series: string): Question {
  const { pid, name } = partsOf(series);
  const args = { view: "points", counter: patternOfWhole(name), process: pid };
  return question("counters", Object.entries(args), ["from", "to"]);
}
