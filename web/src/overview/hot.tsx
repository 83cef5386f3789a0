// The names with the most CPU time.
import { useMemo } from "preact/hooks";
import type { Answer } from "../api/protocol";
import { asText, type Row, shortName, withColumns } from "../api/rows";
import { type Asking, useAnswer } from "../api/use-answer";
import type { CellPlace } from "../grid/grid";
import { HeldGrid } from "../grid/tables";
import { FrameName } from "../stacks/frame";
import { type Lead, toStacks } from "../state/leads";
import { question } from "../state/scope";
import { Answered } from "../widgets/answer";
import { LeadLink, Panel } from "../widgets/panel";

const ROWS = 7;
const COLUMNS = ["name", "exclusive_percent", "exclusive", "inclusive_percent"];

export function useCpu(): Asking {
  return useAnswer(question("stacks", [["source", "cpu"]]), { limit: ROWS });
}

function leads(row: Row): Lead[] {
  const to = (view: string) => toStacks({ view, focus: asText(row.name) });
  return [
    { label: "The paths that lead to it", link: "Callers", changes: to("callers") },
    { label: "The paths below it", changes: to("callees") },
  ];
}

function Names({ answer }: { answer: Answer }) {
  const table = useMemo(() => withColumns(answer.table, COLUMNS), [answer]);
  const cell = ({ row, column }: CellPlace) => {
    const name = asText(row.name);
    const short = shortName(answer.short_names, name);
    return column.isMain ? <FrameName name={name} short={short} kind={row.kind} /> : undefined;
  };
  if (table.row_count === 0) return <p class="nothing">The selection has no CPU samples.</p>;
  return (
    <HeldGrid view="stacks" label="Most CPU time" mostRows={ROWS} {...{ table, cell, leads }} />
  );
}

export function Hot({ asking }: { asking: Asking }) {
  const flame = { label: "Flame graph", changes: toStacks({ view: "flame" }) };
  return (
    <Panel title="Most CPU time" class="hot" aside={<LeadLink lead={flame} />}>
      <Answered asking={asking}>{({ answer }) => <Names answer={answer} />}</Answered>
    </Panel>
  );
}
