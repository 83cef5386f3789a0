// The Find box, and moving among what it found.
import { signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Answer } from "../api/protocol";
import { asList, asNumber, factOf } from "../api/rows";
import { spell } from "../text/format";
import { TextBox } from "../widgets/controls";
import { IconButton } from "../widgets/icon";
import { useShortcuts } from "../widgets/shortcuts";

interface Finder {
  summary: string;
  step: (direction: 1 | -1) => void;
}

const finder = signal<Finder | null>(null);

export function foundRows(answer: Answer): number[] {
  return asList(factOf(answer, "found_rows")).map(asNumber);
}

/** Lets the Find box move the cursor of whatever shows this answer. */
export function useFinding(answer: Answer, cursor: number, select: (index: number) => void): void {
  const latest = useRef({ cursor, select });
  latest.current = { cursor, select };
  useLayoutEffect(() => {
    const count = factOf(answer, "found_count");
    if (count === null) return;
    const rows = foundRows(answer);
    const share = spell(factOf(answer, "found_percent"), "percent");
    finder.value = {
      summary: `${spell(count, "count")} found, ${share}% of the total`,
      step(direction) {
        const { cursor: from, select: moveTo } = latest.current;
        const ordered = direction > 0 ? rows : rows.toReversed();
        const next = ordered.find((row) => (row - from) * direction > 0) ?? ordered[0];
        if (next !== undefined) moveTo(next);
      },
    };
    return () => {
      finder.value = null;
    };
  }, [answer]);
}

export function Find() {
  const input = useRef<HTMLInputElement>(null);
  const step = (direction: 1 | -1) => () => finder.value?.step(direction);
  useShortcuts([
    { label: "Find", key: "Ctrl+F", run: () => input.current?.select() },
    { label: "Next", key: "F3", run: step(1) },
    { label: "Previous", key: "Shift+F3", run: step(-1) },
  ]);
  return (
    <div class="find">
      <TextBox
        stateKey="stacks.find"
        label="Find"
        placeholder="Ctrl+F"
        help="Marks the names that match a pattern, and opens the paths to them"
        inputRef={input}
        onRepeat={(event) => step(event.shiftKey ? -1 : 1)()}
      />
      {finder.value && (
        <>
          <output class="muted">{finder.value.summary}</output>
          <IconButton icon="up" label="Previous match (Shift+F3)" onClick={step(-1)} />
          <IconButton icon="down" label="Next match (F3)" onClick={step(1)} />
        </>
      )}
    </div>
  );
}
