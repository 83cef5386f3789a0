// The trace's processes, threads and modules.
import { asText, type Row } from "../api/rows";
import { type Asking, useAnswer } from "../api/use-answer";
import { pageSorting, sortArguments } from "../grid/header";
import { ReplyGrid } from "../grid/tables";
import { toTable } from "../report/report";
import { choicesOf } from "../state/catalog";
import { type Lead, toStacks } from "../state/leads";
import { get } from "../state/location";
import { question, type ScopeKey } from "../state/scope";
import { titleOfName } from "../text/format";
import { Answered } from "../widgets/answer";
import { Tabs } from "../widgets/controls";
import { Panel } from "../widgets/panel";

const MOST_ROWS = 10;

function currentTable(): string {
  return get("overview.view") || "processes";
}

/** A table is not narrowed to its own chosen row, so that another can be chosen. */
export function useCensus(): Asking {
  const table = currentTable();
  const scope: ScopeKey[] = table === "processes" ? ["from", "to"] : ["from", "to", "process"];
  const view = table === "processes" ? [] : [["view", table] as const];
  return useAnswer(question("info", [...view, ...sortArguments("overview")], scope));
}

function isChosen(row: Row): boolean {
  return "tid" in row ? get("thread") === asText(row.tid) : get("process") === asText(row.pid);
}

function leads(row: Row): Lead[] {
  const [noun, all] = "tid" in row ? ["thread", "threads"] : ["process", "processes"];
  const scope = { process: asText(row.pid), thread: asText(row.tid) };
  const choice = isChosen(row)
    ? { label: `Show all ${all} again`, link: "Show all", changes: { thread: null, [noun]: null } }
    : { label: `Narrow every page to this ${noun}`, link: "Only this", changes: scope };
  return [choice, { label: `The CPU stacks of this ${noun}`, changes: toStacks({}, scope) }];
}

export function Census({ asking }: { asking: Asking }) {
  const tabs = choicesOf("info", "view").map(({ name }) => ({
    label: titleOfName(name),
    changes: toTable("overview", name),
    isCurrent: name === currentTable(),
  }));
  return (
    <Panel title="What ran" aside={<Tabs label="What ran" tabs={tabs} />}>
      <Answered asking={asking}>
        {(reply) => {
          const table = Object.fromEntries(reply.question.args).view ?? "processes";
          const canChoose = table !== "modules";
          return (
            <ReplyGrid
              key={table}
              reply={reply}
              label={titleOfName(table)}
              sorting={pageSorting("overview", canChoose ? "cpu_ms" : "name")}
              leads={canChoose ? leads : undefined}
              rowAttributes={(row) => ({ class: canChoose && isChosen(row) ? "is-chosen" : "" })}
              mostRows={MOST_ROWS}
              mainIsLast
            />
          );
        }}
      </Answered>
    </Panel>
  );
}
