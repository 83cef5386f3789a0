// A lane of labelled moments.
import { asNumber, asText, type Row } from "../api/rows";
import type { Range } from "../state/scope";
import { printable, spellWithUnit } from "../text/format";

interface Props {
  title: string;
  /** In time order. */
  rows: Row[];
  range: Range;
  isBusy: boolean;
}

/** In percent of the lane. A label goes before its mark if more is free there, as near the end. */
function labelsPlace(marks: number[]): { isBefore: boolean; at: number; room: number }[] {
  let usedUntil = 0;
  return marks.map((at, index) => {
    const next = marks[index + 1] ?? 100;
    const isBefore = at - usedUntil > next - at;
    const room = isBefore ? at - usedUntil : next - at;
    usedUntil = isBefore ? at : next;
    return { isBefore, at, room };
  });
}

export function MarkLane({ title, rows, range: { from, to }, isBusy }: Props) {
  if (rows.length === 0) return null;
  const places = labelsPlace(
    rows.map((row) => (100 * (asNumber(row.time_ms) - from)) / (to - from)),
  );
  return (
    <div class="lane" data-track={title.toLowerCase()} aria-busy={isBusy}>
      <div class="lane-head">
        <span class="lane-name">{title}</span>
      </div>
      <div class="marks">
        {places.map(({ isBefore, at, room }, index) => {
          const { name, time_ms } = rows[index] as Row;
          const text = printable(asText(name));
          const side = isBefore ? { right: `${100 - at}%` } : { left: `${at}%` };
          return (
            <span
              key={`${time_ms} ${name}`}
              class={isBefore ? "is-before" : undefined}
              style={{ ...side, maxWidth: `${room}%` }}
              data-help={`${text} at ${spellWithUnit(time_ms, "time")}`}
            >
              {text}
            </span>
          );
        })}
      </div>
    </div>
  );
}
