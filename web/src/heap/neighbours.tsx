// Around one type or one object: its paths from roots, what refers to it, and what it refers to.
import type { Argument } from "../api/protocol";
import { asText, factOf, type Row, rowsOf } from "../api/rows";
import { type Asking, useAnswer } from "../api/use-answer";
import { ReplyGrid } from "../grid/tables";
import { frameCell } from "../stacks/frame-cell";
import type { Lead } from "../state/leads";
import { get } from "../state/location";
import { useMainAnswer } from "../state/status";
import { spell, spellWithUnit } from "../text/format";
import { Answered, Blank, Facts, Problem, Remarks, shownFacts } from "../widgets/answer";
import { LeadLink, Panel } from "../widgets/panel";
import { Path } from "./path";
import { heapQuestion, objectLeads, toHeap, typeLeads } from "./state";

const MOST_PATHS = 5;
const SHOWN_ROWS = 10;

interface NeighboursProps {
  title: string;
  asking: Asking;
  leads: (row: Row) => Lead[];
}

function Neighbours({ title, asking, leads }: NeighboursProps) {
  const count = asking.reply?.answer.table.row_count;
  return (
    <Panel title={title} aside={count ? <span class="muted">{spell(count, "count")}</span> : null}>
      <Answered asking={asking}>
        {(reply) =>
          count ? (
            <ReplyGrid {...{ reply, leads }} label={title} cell={frameCell} mostRows={SHOWN_ROWS} />
          ) : (
            <p class="nothing">Nothing.</p>
          )
        }
      </Answered>
    </Panel>
  );
}

function RootPaths({ asking, aside }: { asking: Asking; aside?: Lead }) {
  return (
    <Panel title="Shortest paths from roots" aside={aside && <LeadLink lead={aside} />}>
      <Answered asking={asking}>
        {({ answer: { table } }) => (
          <div class="heap-paths">
            {rowsOf(table).map((row, i) => (
              <article key={i}>
                {aside && (
                  <p>
                    <b>{spellWithUnit(row.bytes, "bytes")}</b> in {spell(row.count, "count")}{" "}
                    {row.count === 1 ? "object" : "objects"}, without what{" "}
                    {row.count === 1 ? "it holds" : "they hold"}
                  </p>
                )}
                <Path steps={row.path} />
              </article>
            ))}
            {table.row_count === 0 && <p class="muted">No root reaches it.</p>}
            {table.row_count > MOST_PATHS && (
              <p class="muted">
                {spell(table.row_count - MOST_PATHS, "count")} more paths are not shown; the command
                below lists them.
              </p>
            )}
          </div>
        )}
      </Answered>
    </Panel>
  );
}

/** The figures of what the page is about. */
function Subject({ asking: { reply } }: { asking: Asking }) {
  const facts = reply && shownFacts(reply.answer).filter((f) => !/^(objects|bytes)$/.test(f.name));
  return (
    facts && (
      <div class="panel summary">
        <Facts view="heap" facts={facts} asTiles />
        <Remarks quality={reply.answer.quality} />
      </div>
    )
  );
}

function HoldersOf({ type }: { type: string }) {
  const roots = useAnswer(heapQuestion("roots", [["type", type]]), { limit: MOST_PATHS });
  const from = useAnswer(heapQuestion("referred-from", [["focus", type]]));
  const to = useAnswer(heapQuestion("refs-to", [["focus", type]]));
  useMainAnswer(roots.reply?.answer);
  if (roots.error) return <Problem text={roots.error} />;
  const objects = { label: "Its objects", changes: toHeap("objects", { type }) };
  return (
    <div class="board report">
      <Subject asking={roots} />
      {!type.startsWith("[") && <RootPaths asking={roots} aside={objects} />}
      <Neighbours title="Referred from" asking={from} leads={typeLeads} />
      <Neighbours title="Refers to" asking={to} leads={typeLeads} />
    </div>
  );
}

export function Holders() {
  const type = get("heap.type");
  return type ? (
    <HoldersOf type={type} />
  ) : (
    <Blank title="Choose a type">Type its name above, or follow “Holders” from any row.</Blank>
  );
}

export function OneObject() {
  const args: Argument[] = [["object", get("heap.object")]];
  const roots = useAnswer(heapQuestion("roots", args), { limit: MOST_PATHS });
  const referrers = useAnswer(heapQuestion("referrers", args));
  const references = useAnswer(heapQuestion("references", args));
  useMainAnswer(referrers.reply?.answer);
  if (referrers.error) return <Problem text={referrers.error} />;
  const isRoot = referrers.reply && asText(factOf(referrers.reply.answer, "name")).startsWith("[");
  return (
    <div class="board report">
      <Subject asking={referrers} />
      {!isRoot && <RootPaths asking={roots} />}
      <Neighbours title="Referrers" asking={referrers} leads={objectLeads} />
      <Neighbours title="References" asking={references} leads={objectLeads} />
    </div>
  );
}
