// The stack viewer, for every stack source.

import { useMemo } from "preact/hooks";
import type { Answer } from "../api/protocol";
import { asText, factOf, shortName } from "../api/rows";
import { type AskOptions, type Reply, useAnswer } from "../api/use-answer";
import { choicesOf } from "../state/catalog";
import { getAll, go } from "../state/location";
import { isSnapshotFile } from "../state/scope";
import { useMainAnswer } from "../state/status";
import { readablePatterns } from "../text/exact";
import { printable, sentence } from "../text/format";
import { Answered, Blank, Facts, Remarks, shownFacts } from "../widgets/answer";
import { Chip, Select, Tabs, Toggle } from "../widgets/controls";
import { rowActions } from "./actions";
import { Find } from "./find";
import { FLAME_ASKING, Flame } from "./flame";
import { KINDS, Swatch } from "./frame";
import {
  chosenName,
  cleared,
  currentSource,
  currentView,
  HEAP_SOURCES,
  hasFocus,
  isOfHeap,
  option,
  options,
  SOURCE_OPTIONS,
  sourceTitle,
  stacksQuestion,
  VIEWS,
  type ViewName,
  viewChanges,
} from "./options";
import { Patterns } from "./patterns";
import { StackTable } from "./table";
import "./page.css";

/** These have no box of their own. */
const CHIP_OPTIONS = SOURCE_OPTIONS.filter((name) => !["priority", "counter"].includes(name));

function SourceChoice() {
  const view = currentView();
  const choose = (source: string) =>
    go(viewChanges(hasFocus(view) ? "by-name" : view, "", { ...cleared(SOURCE_OPTIONS), source }));
  const choices = choicesOf("stacks", "source")
    .filter(({ name }) => !isSnapshotFile() || HEAP_SOURCES.includes(name))
    .map(({ name, summary }) => ({
      value: name,
      label: sourceTitle(name),
      help: summary && sentence(summary),
    }));
  return (
    <Select label="Source" value={currentSource() || "cpu"} options={choices} onChoose={choose} />
  );
}

function Narrowings({ answer }: { answer: Answer | undefined }) {
  const textOf = (name: string) =>
    name === "drill"
      ? asText(answer && factOf(answer, name))
      : getAll(`stacks.${name}`).map(readablePatterns).join(", ");
  return (
    <>
      {CHIP_OPTIONS.filter(option).map((name) => (
        <Chip
          key={name}
          label={name === "drill" ? "Drilled into" : sentence(name)}
          changes={options({ [name]: null })}
        >
          {printable(shortName(answer?.short_names ?? {}, textOf(name)))}
        </Chip>
      ))}
    </>
  );
}

/** Counts of different things do not add up, so the source is of one counter at a time. */
function CounterChoice({ answer }: { answer: Answer }) {
  const names = asText(factOf(answer, "counters")).split(", ");
  if (names.length < 2) return null;
  return (
    <Select
      label="Counter"
      value={answer.quality.clock ?? ""}
      options={names.map((name) => ({ value: name, label: name }))}
      onChoose={(counter) => go(options({ counter }))}
    />
  );
}

function Summary({ answer }: { answer: Answer }) {
  const { broken_percent, unnamed_percent, estimated } = answer.quality;
  const share = (name: string, title: string, value: number | null) =>
    value ? [{ name, title, value, type: "percent" as const, rank: 0, is_recorded: true }] : [];
  const facts = [
    ...shownFacts(answer).filter((fact) => !/^(duration_ms|found_|counter)/.test(fact.name)),
    ...share("broken_percent", "Broken stacks", broken_percent),
    ...share("unnamed_percent", "Unnamed code", unnamed_percent),
  ];
  return (
    <div class="toolbar stack-summary">
      <h2>{sentence(answer.quality.clock ?? "")}</h2>
      <CounterChoice answer={answer} />
      {estimated && <span class="badge">estimate</span>}
      <Facts view={isOfHeap() ? "heap" : "stacks"} facts={facts} />
      <span class="spacer" />
      <span class="legend">
        {(isOfHeap() ? [] : KINDS).map(({ name, title }) => (
          <span key={name}>
            <Swatch kind={name} />
            {title}
          </span>
        ))}
      </span>
    </div>
  );
}

function Shown({ reply, view }: { reply: Reply; view: ViewName }) {
  return (
    <>
      <Summary answer={reply.answer} />
      <Remarks quality={reply.answer.quality} />
      {reply.answer.table.row_count === 0 ? (
        <Blank title="No samples">
          Widen the time range, or clear a pattern. Back undoes the last change.
        </Blank>
      ) : view === "flame" ? (
        <Flame reply={reply} page="stacks" actions={rowActions} />
      ) : (
        <StackTable reply={reply} view={view} />
      )}
    </>
  );
}

// A component for each view, so that none draws another's answer while it waits for its own.
function Result({ view }: { view: ViewName }) {
  const asked: AskOptions = view === "flame" ? FLAME_ASKING : {};
  const asking = useAnswer(stacksQuestion(view), asked);
  const { reply } = asking;
  useMainAnswer(reply?.answer);
  // The same element is not drawn again, which spares the old answer that while it waits.
  const shown = useMemo(() => reply && <Shown reply={reply} view={view} />, [reply]);
  return (
    <>
      {CHIP_OPTIONS.some(option) && (
        <div class="toolbar">
          <Narrowings answer={asking.reply?.answer} />
        </div>
      )}
      <Answered asking={asking}>{() => shown}</Answered>
    </>
  );
}

function ViewTabs() {
  const view = currentView();
  const focus = chosenName.value || option("focus");
  const tabs = VIEWS.map(({ name, title, help }) => ({
    label: title,
    help,
    changes: viewChanges(name, focus),
    isCurrent: name === view,
  }));
  return <Tabs label="Views" tabs={tabs} />;
}

export function StacksPage() {
  const view = currentView();
  return (
    <>
      <div class="toolbar">
        <SourceChoice />
        <ViewTabs />
        {view === "flame" && (
          <Toggle
            stateKey="stacks.inverted"
            resets={options({ zoom: null })}
            label="Inverted"
            help="Starts from the frames in which samples end, with their callers below"
          />
        )}
        <span class="spacer" />
        <Find />
      </div>
      <Patterns />
      <Result key={view} view={view} />
    </>
  );
}
