// What can be done with the listed events.
import type { RowSource } from "../api/row-source";
import { asNumber, asText, type Row } from "../api/rows";
import type { Selection } from "../grid/selection";
import { toStacks } from "../state/leads";
import { type Changes, get, go, goLater } from "../state/location";
import { announceFailure } from "../state/status";
import { printable, spell } from "../text/format";
import type { Action } from "../widgets/shortcuts";
import { fieldsOf } from "./fields";
import {
  chosenColumns,
  columnChanges,
  equalityTest,
  filters,
  keyOfField,
  onlyChanges,
} from "./options";

const MOST_FIELDS = 8;
const LONGEST_LABEL = 56;

interface Extent {
  range: Changes;
  /** Tests that pass the rows, and as few others as they can. */
  where: string[];
}

// A time range has some slack, and events can be nanoseconds apart, so the tests have all digits.
async function extentOf(source: RowSource, { first, last }: Selection): Promise<Extent> {
  const shareable = ["pid", "tid", "name"];
  const rows = await source.read(first, last - first + 1, ["time_ms", ...shareable]);
  const times = Float64Array.from(rows, (row) => asNumber(row.time_ms)).sort();
  const [from = 0, to = 0] = [times[0], times.at(-1)];
  const shared = shareable
    .filter((column) => rows.every((row) => row[column] === rows[0]?.[column]))
    .map((column) => equalityTest(column, asText(rows[0]?.[column])));
  const during = from === to ? [`time_ms=${from}`] : [`time_ms>=${from}`, `time_ms<=${to}`];
  return { range: { from, to }, where: [...shared, ...during] };
}

function stacksChanges(tests: readonly string[]): Changes {
  const chosen = filters();
  return toStacks({
    source: "events",
    view: "tree",
    ...chosen,
    where: [...chosen.where, ...tests],
  });
}

export function selectionActions(
  source: RowSource,
  selection: Selection,
): [Action, Action, Action] {
  const count = selection.last - selection.first + 1;
  const follow = (changesOf: (extent: Extent) => Changes) => () => {
    const arrive = goLater();
    extentOf(source, selection).then((extent) => arrive(changesOf(extent)), announceFailure);
  };
  // In any other order, the time between the selected events holds others too.
  const isByTime = ["", "time_ms"].includes(get("events.sort"));
  const several = isByTime ? `${spell(count, "count")} events` : "their time span";
  const isAny = source.count > 0;
  return [
    {
      label: `Stacks of ${count > 1 ? several : "this event"}`,
      key: "Alt+S",
      run: isAny ? follow(({ where }) => stacksChanges(where)) : null,
    },
    {
      label: "Stacks of all listed",
      key: "Alt+Shift+S",
      run: isAny ? () => go(stacksChanges([])) : null,
    },
    {
      label: count > 1 ? "Set time range" : "Set time range (select rows with Shift)",
      key: "Alt+R",
      run: count > 1 ? follow(({ range }) => range) : null,
    },
  ];
}

function change(label: string, changes: Changes | null): Action[] {
  const short = label.length > LONGEST_LABEL ? `${label.slice(0, LONGEST_LABEL)}…` : label;
  return changes ? [{ label: short, run: () => go(changes) }] : [];
}

export function filterActions(row: Row): Action[] {
  const values = fieldsOf(row).flatMap(([name, value]) =>
    change(
      `Only ${printable(name)} = ${spell(value, "field")}`,
      onlyChanges(keyOfField(name), value),
    ),
  );
  const groups = [
    [
      ...change("Start the time range here", { from: asNumber(row.time_ms) }),
      ...change("End the time range here", { to: asNumber(row.time_ms) }),
    ],
    [
      ...change("Only this thread", { process: asText(row.pid), thread: asText(row.tid) }),
      ...change("Only events of this name", onlyChanges("name", row.name)),
      ...change("Only this activity", onlyChanges("activity_id", row.activity_id)),
    ],
    values.slice(0, MOST_FIELDS),
  ];
  return groups.flatMap((group, at) =>
    group.map((action, i) => ({ ...action, startsGroup: at > 0 && i === 0 })),
  );
}

/** Offers the fields of these rows, and the columns that are already chosen. */
export function columnActions(rows: readonly Row[]): Action[] {
  const chosen = chosenColumns();
  const offered = rows.flatMap(fieldsOf).map(([name]) => keyOfField(name));
  const clear = () => go({ "events.columns": null });
  const each = [...new Set([...chosen, ...offered])].map((key, i) => ({
    label: `${chosen.includes(key) ? "Remove" : "Add"} ${printable(key)}`,
    run: () => go(columnChanges(key)),
    startsGroup: i === 0 || i === chosen.length,
  }));
  return [{ label: "All fields in one column", run: chosen.length > 0 ? clear : null }, ...each];
}
