// The timeline above every page. Dragging across it selects the time range.
import { useRef, useState } from "preact/hooks";
import { useDuration } from "../chart/range";
import { get, go } from "../state/location";
import { type Range, rangeChanges, roundedRange, selectedRange } from "../state/scope";
import { spell, spellTick } from "../text/format";
import { partOf, useDrag } from "../widgets/drag";
import { clamp, useSize } from "../widgets/size";
import { Lanes } from "./lanes";
import { ScopeBar } from "./scope-bar";
import "./timeline.css";

const BUCKET_PIXELS = 3;
const BUCKET_STEP = 40; // so that a small change of width asks for nothing
const TICK_PIXELS = 100;
/** Samples come about a millisecond apart, and narrower buckets would show only that. */
const LEAST_BUCKET_MS = 4;

function shownRange(durationMs: number): Range {
  const [from = 0, to = 0] = get("zoom").split("_").map(Number);
  return Number.isFinite(to - from) && to > from ? { from, to } : { from: 0, to: durationMs };
}

function ticksOf({ from, to }: Range, width: number): { time: number; label: string }[] {
  const least = ((to - from) * TICK_PIXELS) / width;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const first = Math.ceil(from / step);

  return Array.from({ length: Math.floor((to - least / 2) / step) - first + 1 }, (_, i) => {
    const time = (first + i) * step;
    return {
      time,
      label: spellTick(time, step),
    };
  });
}

function Chart({ durationMs, selected }: { durationMs: number; selected: Range | null }) {
  const surface = useRef<HTMLDivElement>(null);
  const { width } = useSize(surface);
  const [pointer, setPointer] = useState<number | null>(null);
  const range = shownRange(durationMs);
  const length = range.to - range.from;
  const drag = useDrag((span) => {
    if (span) go(rangeChanges(roundedRange(partOf(range, span), length / width)));
  });
  const wanted = Math.min(width / BUCKET_PIXELS, length / LEAST_BUCKET_MS);
  const buckets = Math.max(Math.round(wanted / BUCKET_STEP), 1) * BUCKET_STEP;
  const pointed = pointer === null ? null : Math.min(Math.floor(pointer * buckets), buckets - 1);
  const percentAt = (time: number) => `${100 * clamp((time - range.from) / length, 0, 1)}%`;
  const marked = drag.span ? partOf(range, drag.span) : selected;
  const fractionOf = (event: PointerEvent) => {
    const box = surface.current?.getBoundingClientRect();
    return box && event.clientX >= box.left
      ? clamp((event.clientX - box.left) / box.width, 0, 1)
      : null;
  };
  return (
    <div class="timeline-scroll">
      <div
        class="timeline-lanes"
        onPointerMove={(event) => setPointer(fractionOf(event))}
        onPointerLeave={() => setPointer(null)}
      >
        <div class="lane ruler">
          <div class="lane-head">
            <span>{pointer !== null && `${spell(range.from + pointer * length, "time")} ms`}</span>
          </div>
          <div class="ticks">
            {width > 0 &&
              ticksOf(range, width).map(({ time, label }) => (
                <span key={time} style={{ left: percentAt(time) }}>
                  {label}
                </span>
              ))}
          </div>
        </div>
        {width > 0 && <Lanes axis={{ range, buckets, pointed }} />}
        <div ref={surface} class="timeline-surface" onPointerDown={drag.onPointerDown}>
          {marked && (
            <>
              <div class="veil before" style={{ width: percentAt(marked.from) }} />
              <div class="veil after" style={{ left: percentAt(marked.to) }} />
            </>
          )}
          {pointer !== null && <div class="hairline" style={{ left: `${100 * pointer}%` }} />}
        </div>
      </div>
    </div>
  );
}

export function Timeline() {
  const durationMs = useDuration();
  const selected = selectedRange(durationMs);
  return (
    <section class="timeline" aria-label="Timeline">
      <ScopeBar selected={selected} />
      {durationMs > 0 && !get("no-timeline") && (
        <Chart durationMs={durationMs} selected={selected} />
      )}
    </section>
  );
}
