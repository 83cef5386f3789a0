// What can be done with a row or a frame. The keys are PerfView's.
import { call, newSlot } from "../api/client";
import type { Answer, Question } from "../api/protocol";
import { asNumber, asText, type Row, rowsOf } from "../api/rows";
import { type Changes, getAll, go, goLater } from "../state/location";
import { rangeChanges } from "../state/scope";
import { announce, announceFailure, copy } from "../state/status";
import type { Action } from "../widgets/shortcuts";
import { option, options, PATTERN_OPTIONS, type ViewName, viewChanges } from "./options";

const MOST_ROWS = 100;

/** Some rows of an answer, and the one among them that the user is on. */
export interface Target {
  question: Question;
  row: Row;
  index: number;
  first: number;
  last: number;
}

/** The server spells the patterns, since only it knows what a group stands for. */
async function patternRows(question: Question, first: number, last: number): Promise<Row[]> {
  const answer = await call<Answer>("query", {
    ...question,
    args: [...question.args, ["patterns", ""]],
    offset: first,
    limit: Math.min(last - first + 1, MOST_ROWS),
    slot: newSlot(),
  });
  return rowsOf(answer.table);
}

function joined(...lists: string[]): string {
  return [...new Set(lists.filter(Boolean))].join(";");
}

function drillChanges({ question, row }: Target, isOwn: boolean): Changes {
  const kept = [...PATTERN_OPTIONS, "view", "focus"];
  const spec = new URLSearchParams(
    question.args.filter(([name]) => kept.includes(name)).map((argument) => [...argument]),
  );
  if (row.node) spec.set("node", asText(row.node));
  else spec.set("name", asText(row.name));
  if (row.role) spec.set("role", asText(row.role));
  if (isOwn) spec.set("own", "1");
  return viewChanges("by-name", "", { drill: [...getAll("stacks.drill"), String(spec)] });
}

/** Keys that no other control uses apply to the chosen row wherever the focus is. */
export function worksAnywhere(action: Action): boolean {
  return /Alt|F\d|\+D$/.test(action.key ?? "");
}

export function rowActions(target: Target): Action[] {
  const { question, row, index } = target;
  const name = asText(row.name);

  const withText =
    (column: string, lack: string, change: (text: string) => Changes, isPlural = false) =>
    () => {
      const arrive = goLater();
      const [first, last] = isPlural ? [target.first, target.last] : [index, index];
      patternRows(question, first, last).then((rows) => {
        const text = joined(...rows.map((each) => asText(each[column])));
        return text ? arrive(change(text)) : announce(lack);
      }, announceFailure);
    };
  const withPattern = (change: (text: string) => Changes, isPlural = false) =>
    withText("pattern", "No pattern selects just this row.", change, isPlural);
  // A view of the focus has nothing to show once that name is gone.
  const onward = name === option("focus") ? viewChanges("by-name", "") : {};
  const addTo = (box: string) => (text: string) => ({
    ...(box !== "include" && onward),
    ...options({ [box]: joined(option(box), text) }),
  });
  const leadGroups = (text: string) => ({
    ...onward,
    ...options({ group: joined(text, option("group")) }),
  });
  const show = (view: ViewName) => () => go(viewChanges(view, name));
  const find = (view: ViewName) => withPattern((text) => viewChanges(view, "", { find: text }));
  const range = rangeChanges({ from: asNumber(row.first_ms), to: asNumber(row.last_ms) });
  const hasRange = typeof row.first_ms === "number";
  const noModule = "This row is not code from a module.";

  return [
    { label: "Include", key: "Alt+I", run: withPattern(addTo("include")), startsGroup: true },
    { label: "Exclude", key: "Alt+E", run: withPattern(addTo("exclude"), true) },
    { label: "Fold into its callers", key: "Ctrl+Alt+F", run: withPattern(addTo("fold"), true) },
    { label: "Group its module", key: "Alt+G", run: withText("group_rule", noModule, leadGroups) },
    {
      label: "Group its module by entry point",
      key: "Alt+H",
      run: withText("entry_rule", noModule, leadGroups),
    },
    {
      label: "Ungroup",
      key: "Alt+U",
      run: withText("ungroup_rule", "This row is not a group.", leadGroups),
    },
    {
      label: "Drill into",
      key: "Ctrl+D",
      run: () => go(drillChanges(target, false)),
      startsGroup: true,
    },
    {
      label: "Drill into its exclusive samples",
      key: "Ctrl+Shift+D",
      run: () => go(drillChanges(target, true)),
    },
    { label: "Set time range", key: "Alt+R", run: hasRange ? () => go(range) : null },
    { label: "Callers", key: "F10", run: show("callers"), startsGroup: true },
    { label: "Callees", key: "Shift+F10", run: show("callees") },
    { label: "Caller-Callee", key: "Alt+C", run: show("caller-callee") },
    { label: "Find in By Name", key: "Alt+N", run: find("by-name") },
    { label: "Find in Call Tree", key: "Alt+T", run: find("tree") },
    {
      label: "Events in its time",
      key: "Alt+V",
      run: hasRange ? () => go({ page: "events", ...range }) : null,
    },
    { label: "Copy its name", run: () => copy(name, "the name"), startsGroup: true },
  ];
}
