// A card for each question that a trace may answer, with its headline figures.
import type { Answer, Argument, Fact } from "../api/protocol";
import { asNumber, asText, factOf } from "../api/rows";
import { useAnswer } from "../api/use-answer";
import { sourceTitle } from "../stacks/options";
import { toStacks } from "../state/leads";
import { type Changes, freshPage, get, href } from "../state/location";
import { PROCESS_SCOPE, question, type ScopeKey } from "../state/scope";
import { Facts, isAbsent, Problem, Prose } from "../widgets/answer";
import { Icon } from "../widgets/icon";

interface Topic {
  title: string;
  view: string;
  source?: string;
  args?: readonly Argument[];
  scope?: readonly ScopeKey[];
  facts: readonly string[];
  /** A fact that means trouble if it is shown and not 0. */
  alarm?: string;
}

const TOPICS: readonly Topic[] = [
  { title: "CPU", view: "stacks", source: "cpu", facts: ["total", "gc_percent", "jit_percent"] },
  { title: "Allocation", view: "stacks", source: "alloc", facts: ["total", "count"] },
  {
    title: "Garbage collection",
    view: "gc",
    scope: PROCESS_SCOPE,
    facts: ["count", "total_pause_ms", "max_pause_ms", "unfinished_pause_ms"],
    alarm: "unfinished_pause_ms",
  },
  {
    title: "Locks",
    view: "locks",
    facts: ["contentions", "wait_ms", "deadlock_count"],
    alarm: "deadlock_count",
  },
  {
    title: "Requests",
    view: "requests",
    scope: PROCESS_SCOPE,
    facts: ["count", "unfinished", "p99_ms"],
  },
  { title: "Exceptions", view: "stacks", source: "exceptions", facts: ["total"] },
  { title: "JIT", view: "jit", facts: ["count", "total_ms"] },
  {
    title: "Counters",
    view: "counters",
    args: [["view", "series"]],
    scope: PROCESS_SCOPE,
    facts: ["series_count", "points"],
  },
  { title: "Thread time", view: "stacks", source: "thread-time", facts: ["total", "count"] },
  { title: "Events", view: "events", args: [["stats", ""]], facts: ["events", "kinds"] },
];

/** Few traces have these, so they get a card only in one that does. */
const KERNEL_CARDS = ["file-io", "disk-io", "network-io", "page-faults", "mmap", "syscalls"];

function kernelTopics(info: Answer | undefined): Topic[] {
  const sources = asText(info && factOf(info, "kernel_sources")).split(", ");
  const topicOf = (source: string, facts: string[]) =>
    sources.includes(source) ? [{ title: sourceTitle(source), view: "stacks", source, facts }] : [];
  return [
    ...KERNEL_CARDS.flatMap((source) => topicOf(source, ["total", "count"])),
    ...topicOf("cpu-counter", ["counters"]),
  ];
}

function headline({ facts }: Topic, answer: Answer): Fact[] {
  return answer.facts
    .filter((fact) => fact.title && facts.includes(fact.name))
    .map((fact) => (fact.type === "bytes" ? { ...fact, type: "megabytes" } : fact));
}

function Figures({ topic, answer }: { topic: Topic; answer: Answer }) {
  const absence = answer.quality.not_recorded;
  if (!absence) return <Facts view={topic.view} facts={headline(topic, answer)} asTiles />;
  return (
    <p>
      <Prose text={absence} />
    </p>
  );
}

function Card({ topic }: { topic: Topic }) {
  const { title, view, source, scope } = topic;
  const args = source ? [["source", source] as const] : topic.args;
  const asked = { limit: 1, inBackground: source !== "cpu" };
  const { reply, error, isBusy } = useAnswer(question(view, args, scope), asked);
  const answer = reply?.answer;
  const isAlarming = answer?.facts.some(
    (fact) => fact.name === topic.alarm && fact.title && asNumber(fact.value) > 0,
  );
  const state = isAlarming ? "is-alarming" : answer && isAbsent(answer) ? "is-absent" : "";
  const changes: Changes = source ? toStacks({ source }) : freshPage(view);
  return (
    <section class={`panel card ${state}`} aria-label={title} aria-busy={isBusy}>
      <h2>
        <a href={href(changes)}>
          {isAlarming && <Icon name="warning" />}
          {title}
          <Icon name="chevron" />
        </a>
        {source && answer?.quality.estimated && <span class="badge">estimate</span>}
        {scope && get("thread") && <span class="badge">all threads</span>}
      </h2>
      {error && <Problem text={error} />}
      {answer ? <Figures topic={topic} answer={answer} /> : !error && <p>Reading the trace…</p>}
    </section>
  );
}

export function Cards({ info }: { info: Answer | undefined }) {
  return (
    <div class="cards">
      {[...TOPICS, ...kernelTopics(info)].map((topic) => (
        <Card key={topic.title} topic={topic} />
      ))}
    </div>
  );
}
