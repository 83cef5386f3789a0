// A heap's first screen: who holds the most, in words and as an icicle of retained size.
import type { Answer } from "../api/protocol";
import { asText, factOf, rowsOf } from "../api/rows";
import { useAnswer } from "../api/use-answer";
import { Finding } from "../report/finding";
import type { Target } from "../stacks/actions";
import { FLAME_ASKING, Flame } from "../stacks/flame";
import { flameArguments } from "../stacks/options";
import { leadActions } from "../state/leads";
import { argumentsOf } from "../state/location";
import { question } from "../state/scope";
import { useMainAnswer } from "../state/status";
import { printable } from "../text/format";
import { Answered, Facts, Remarks, shownFacts } from "../widgets/answer";
import { LeadLink, Panel } from "../widgets/panel";
import { snapshotFiles } from "./growth";
import { Path } from "./path";
import { heapQuestion, toHeap, toHeapStacks, typeLeads } from "./state";

const ORIGIN = { process_name: "Process", pid: "PID", taken_at: "Taken" };

function Summary({ answer }: { answer: Answer }) {
  const origin = Object.entries(ORIGIN).flatMap(([name, title]) =>
    answer.facts
      .filter((fact) => fact.name === name && factOf(answer, name) !== null)
      .map((fact) => ({ ...fact, title })),
  );
  return (
    <div class="panel summary">
      <Facts view="heap" facts={[...shownFacts(answer), ...origin]} asTiles />
      <Remarks quality={answer.quality} />
    </div>
  );
}

function Suspects({ answer }: { answer: Answer }) {
  return (
    <Panel title="Suspects" help="What keeps the most memory alive. That need not be a leak.">
      <div class="heap-paths">
        {rowsOf(answer.table).map((row, i) => {
          const changes = toHeap("objects", { object: asText(row.object) });
          return (
            <article key={i}>
              <header>
                <p>{printable(asText(row.sentence))}</p>
                {asText(row.object) && <LeadLink lead={{ label: "Open", changes }} />}
              </header>
              <Path steps={row.path} />
            </article>
          );
        })}
        {answer.table.row_count === 0 && <p class="muted">Nothing stands out.</p>}
      </div>
    </Panel>
  );
}

function frameActions({ row }: Target) {
  const actions = leadActions(typeLeads(row));
  return actions.map((action, i) => ({ ...action, key: undefined, startsGroup: i === 0 }));
}

function Icicle() {
  const args = [
    ["source", "retained"] as const,
    ...argumentsOf("heap", ["snapshot"]),
    ...flameArguments("heap", "tree"),
  ];
  const asking = useAnswer(question("stacks", args, ["process"]), FLAME_ASKING);
  const changes = toHeapStacks("retained", { view: "flame" });
  return (
    <Panel
      title="Retained size"
      help="Each box is as wide as the memory that only it keeps alive, which is drawn below it"
      class="heap-icicle"
      aside={<LeadLink lead={{ label: "Group, fold and search", changes }} />}
    >
      <Answered asking={asking}>
        {(reply) => <Flame reply={reply} page="heap" actions={frameActions} />}
      </Answered>
    </Panel>
  );
}

export function HeapOverview() {
  const asking = useAnswer(heapQuestion("suspects"));
  useMainAnswer(asking.reply?.answer);
  const count = snapshotFiles().length;
  return (
    <Answered asking={asking}>
      {({ answer }) => (
        <div class="board report">
          <Summary answer={answer} />
          {count > 1 && (
            <Finding lead={{ label: "See what grew", changes: toHeap("growth") }}>
              {count} snapshots are open. A leak shows as growth from one to the next.
            </Finding>
          )}
          <Suspects answer={answer} />
          <Icicle />
        </div>
      )}
    </Answered>
  );
}
