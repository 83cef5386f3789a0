// The boxes that narrow every page: process, thread and time.
import { useRef } from "preact/hooks";
import { asText, type Row, rowsOf } from "../api/rows";
import { useAnswer } from "../api/use-answer";
import { get, go } from "../state/location";
import { question, type Range, rangeChanges, type ScopeKey } from "../state/scope";
import { brief } from "../text/format";
import { type Option, Select, TextBox } from "../widgets/controls";
import { Icon } from "../widgets/icon";
import { type Action, useShortcuts } from "../widgets/shortcuts";

const MOST_CHOICES = 500;

/** The busiest in the time range come first. */
function useChoices(kind: "process" | "thread", scope: readonly ScopeKey[]): Option[] {
  const asked = question("info", [["view", kind === "thread" ? "threads" : "processes"]], scope);
  const { reply } = useAnswer(asked, { limit: MOST_CHOICES, inBackground: true });
  const choiceOf = (row: Row): Option => {
    const value = asText(kind === "thread" ? row.tid : row.pid);
    const cpu = typeof row.cpu_ms === "number" ? ` · ${brief(row.cpu_ms, "ms")} CPU` : "";
    return {
      value,
      label: `${asText(row.name)} ${value}${cpu}`.trim(),
      help: asText(row.command_line),
    };
  };
  const choices = (reply ? rowsOf(reply.answer.table) : []).map(choiceOf);
  const distinct = choices.filter(
    (choice, i) => choices.findIndex(({ value }) => value === choice.value) === i,
  );
  return [{ value: "", label: "All", help: `Narrows every page to one ${kind}` }, ...distinct];
}

/** Takes a time as the ruler spells it too: "1.5 s" or "1,500 ms". Other text stays as it is. */
function asMilliseconds(text: string): string {
  const [, digits, unit] = /^((?:\d{1,3}(?:,\d{3})+|\d*)(?:\.\d+)?) *(ms|s)?$/i.exec(text) ?? [];
  const scale = unit?.toLowerCase() === "s" ? 1000 : 1;
  return digits ? String(Number((Number(digits.replaceAll(",", "")) * scale).toFixed(6))) : text;
}

function ActionButton({
  action,
  icon,
}: {
  action: Action;
  icon: "zoom-in" | "zoom-out" | "close";
}) {
  return (
    action.run && (
      <button type="button" data-help={`Key: ${action.key}`} onClick={action.run}>
        <Icon name={icon} />
        {action.label}
      </button>
    )
  );
}

export function ScopeBar({ selected }: { selected: Range | null }) {
  const fromBox = useRef<HTMLInputElement>(null);
  const processes = useChoices("process", ["from", "to"]);
  const threads = useChoices("thread", ["from", "to", "process"]);
  const zoom = selected && selected.to > selected.from && `${selected.from}_${selected.to}`;
  const zoomIn = {
    label: "Zoom in",
    key: "Z",
    run: zoom && zoom !== get("zoom") ? () => go({ zoom }) : null,
  };
  const zoomOut = {
    label: "Zoom out",
    key: "Shift+Z",
    run: get("zoom") ? () => go({ zoom: null }) : null,
  };
  const clear = {
    label: "Clear time",
    key: "X",
    run: selected && (() => go({ ...rangeChanges(null), zoom: null })),
  };
  const isNarrowed = get("process") || get("thread");
  const everything = { ...rangeChanges(null), zoom: null, process: null, thread: null };
  const clearAll = {
    label: "Clear all",
    key: "Shift+X",
    run: isNarrowed ? () => go(everything) : null,
  };
  useShortcuts([
    zoomIn,
    zoomOut,
    clear,
    clearAll,
    { label: "From", key: "T", run: () => fromBox.current?.select() },
  ]);
  const isHidden = Boolean(get("no-timeline"));
  return (
    <div class="toolbar scope-bar">
      <Select
        label="Process"
        value={get("process")}
        options={processes}
        onChoose={(process) => go({ process, thread: null })}
      />
      <Select
        label="Thread"
        value={get("thread")}
        options={threads}
        onChoose={(thread) => go({ thread })}
      />
      <TextBox
        stateKey="from"
        label="From"
        placeholder="start, ms"
        isNumber
        normalize={asMilliseconds}
        inputRef={fromBox}
        help="In ms from the start of the trace"
      />
      <TextBox
        stateKey="to"
        label="To"
        placeholder="end, ms"
        isNumber
        normalize={asMilliseconds}
        help="In ms from the start of the trace"
      />
      <span class="muted">
        {selected && selected.to >= selected.from
          ? `${brief(selected.to - selected.from, "ms")} selected`
          : "Drag across the timeline to select a time"}
      </span>
      <ActionButton action={zoomIn} icon="zoom-in" />
      <ActionButton action={zoomOut} icon="zoom-out" />
      <ActionButton action={clear} icon="close" />
      <ActionButton action={clearAll} icon="close" />
      <span class="spacer" />
      <button
        type="button"
        class="plain"
        aria-expanded={!isHidden}
        onClick={() => go({ "no-timeline": isHidden ? null : 1 })}
      >
        Timeline
        <Icon name={isHidden ? "down" : "up"} />
      </button>
    </div>
  );
}
