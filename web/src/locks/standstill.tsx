// The threads that were going nowhere when the recording ended.
import type { Answer, Value } from "../api/protocol";
import { asList, asText, factOf, type Row, shortName } from "../api/rows";
import { toStacks } from "../state/leads";
import { printable, spellWithUnit } from "../text/format";
import { LeadLink, Panel } from "../widgets/panel";
import { threadOf } from "./leads";
import "./standstill.css";

const MOST_CARDS = 60;

export function threadName(row: Row): string {
  const name = printable(asText(row.name));
  return name ? `${name} (${asText(row.tid)})` : `Thread ${asText(row.tid)}`;
}

function threadsOf(list: Value): readonly Row[] {
  return asList(list) as readonly Row[];
}

interface CardProps {
  thread: Row;
  /** The rows that may tell its owner's name. */
  others: readonly Row[];
  source: string;
  names: Answer["short_names"];
}

function ThreadCard({ thread, others, source, names }: CardProps) {
  const { pid, owner_tid: tid = null } = thread;
  const owner = others.find((row) => row.pid === pid && row.tid === tid) ?? { tid };
  const lock = asText(thread.lock);
  const changes = toStacks({ source, view: "tree", lock }, threadOf(thread));
  return (
    <article class="still-thread">
      <header>
        <h3>{threadName(thread)}</h3>
        <LeadLink lead={{ label: "Stacks", changes }} />
      </header>
      <p>
        {spellWithUnit(thread.wait_ms, "ms")} on {asText(thread.waits_on)} {lock}
        {asText(tid) && (
          <>
            , {thread.owner_is_doubtful ? "last seen held" : "held"} by <b>{threadName(owner)}</b>
          </>
        )}
      </p>
      <ol aria-label="Stack, innermost first">
        {asList(thread.stack).map((frame, depth) => (
          <li key={depth} data-help={printable(asText(frame))}>
            {printable(shortName(names, asText(frame)))}
          </li>
        ))}
      </ol>
    </article>
  );
}

export function Standstill({ answer }: { answer: Answer }) {
  const cycles = asList(factOf(answer, "deadlocks")).map(threadsOf);
  const waiting = threadsOf(factOf(answer, "waiting"));
  const stuck = threadsOf(factOf(answer, "stuck"));
  const others = [...cycles.flat(), ...waiting, ...stuck];
  // A stuck thread's wait has no event, so only the sampler saw it.
  const sourceOf = (thread: Row) =>
    stuck.includes(thread) ? "samples" : thread.waits_on === "lock" ? "contention" : "wait";
  const groups = [
    ...cycles.map((threads) => {
      const kind = threads.some((row) => row.owner_is_doubtful) ? "Possible deadlock" : "Deadlock";
      const title = `${kind} of ${threads.length} threads in process ${asText(threads[0]?.pid)}`;
      return { title, threads, kind: "deadlock" };
    }),
    { title: "Still waiting at the end", threads: waiting, kind: "" },
    { title: "Stuck from start to end", threads: stuck, kind: "" },
  ].filter(({ threads }) => threads.length > 0);
  return (
    <>
      {groups.map(({ title, threads, kind }, i) => (
        <Panel key={i} title={title} class={kind}>
          <div class="still-threads">
            {threads.slice(0, MOST_CARDS).map((thread) => (
              <ThreadCard
                key={`${thread.pid} ${thread.tid}`}
                {...{ thread, others, source: sourceOf(thread), names: answer.short_names }}
              />
            ))}
          </div>
          {threads.length > MOST_CARDS && (
            <p class="nothing">
              {threads.length - MOST_CARDS} more threads are not shown. Choose one to see it.
            </p>
          )}
        </Panel>
      ))}
    </>
  );
}
