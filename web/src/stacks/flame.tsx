// The flame graph. The server sends only the frames that are about a pixel wide at this zoom.

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Answer } from "../api/protocol";
import { asText, factOf } from "../api/rows";
import type { AskOptions, Reply } from "../api/use-answer";
import { get, go } from "../state/location";
import type { Range } from "../state/scope";
import { copy } from "../state/status";
import { theme } from "../state/theme";
import { printable, spellWithUnit } from "../text/format";
import { openMenu, type Point } from "../widgets/menu";
import { type Action, keyOf, runByKey, useShortcuts } from "../widgets/shortcuts";
import { canvasContext, clamp, useSize } from "../widgets/size";
import { hideTooltip, showTooltip } from "../widgets/tooltip";
import { type Target, worksAnywhere } from "./actions";
import { foundRows, useFinding } from "./find";
import { type Box, boxAt, type Layout, layOut, neighbour } from "./flame-layout";
import { LEVEL_PIXELS, paintFlame } from "./flame-paint";
import { chosenName } from "./options";

export const FLAME_ASKING: AskOptions = {
  limit: 100_000,
  columns:
    "name kind node depth found inclusive inclusive_percent exclusive exclusive_percent first_ms last_ms".split(
      " ",
    ),
};

const ZOOM_MS = 160;

function costOf(answer: Answer, { row }: Box): string {
  const type = answer.table.columns.find((column) => column.name === "inclusive")?.type ?? "count";
  const part = (name: string) =>
    `${spellWithUnit(row[name], type)} (${spellWithUnit(row[`${name}_percent`], "percent")})`;
  return `Inclusive ${part("inclusive")}, exclusive ${part("exclusive")}`;
}

/** Glides to a zoom with the frames at hand. A new layout has its own scale, so it shows at once. */
function useSight(layout: Layout, goal: Range): Range {
  const [, redraw] = useState(0);
  const now = useRef({ layout, sight: goal });
  if (now.current.layout !== layout) now.current = { layout, sight: goal };
  useLayoutEffect(() => {
    const { sight: start } = now.current;
    if (start === goal) return;
    const began = performance.now();
    const isStill = matchMedia("(prefers-reduced-motion: reduce)").matches;
    let frame = requestAnimationFrame(function step() {
      const left = isStill ? 0 : Math.max(1 - (performance.now() - began) / ZOOM_MS, 0) ** 3;
      const mix = (end: keyof Range) => goal[end] + (start[end] - goal[end]) * left;
      now.current.sight = left > 0 ? { from: mix("from"), to: mix("to") } : goal;
      redraw((count) => count + 1);
      if (left > 0) frame = requestAnimationFrame(step);
    });
    return () => cancelAnimationFrame(frame);
  }, [goal]);
  return now.current.sight;
}

interface FlameProps {
  reply: Reply;
  /** Its option `zoom` holds the zoom. */
  page: string;
  actions: (target: Target) => Action[];
}

export function Flame({ reply: { answer, question }, page, actions }: FlameProps) {
  const zoom = get(`${page}.zoom`);
  const element = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(element);
  const layout = useMemo(() => layOut(answer), [answer]);
  const [scrollTop, setScrollTop] = useState(0);
  const [chosenNode, setChosenNode] = useState(zoom);
  const visited = useMemo(() => new Set<string>(), []); // the nodes that were zoomed to
  const byNode = (node: string) => layout.boxes.find((box) => box.row.node === node);
  const zoomed = useMemo(() => byNode(zoom) ?? layout.boxes[0], [layout, zoom]);
  const chosen = useMemo(() => byNode(chosenNode) ?? zoomed, [layout, chosenNode, zoomed]);
  const sight = useSight(layout, zoomed ?? { from: 0, to: 1 });

  const choose = (box: Box | undefined) => {
    if (!box || !element.current) return;
    setChosenNode(asText(box.row.node));
    const top = box.depth * LEVEL_PIXELS;
    element.current.scrollTop = clamp(
      element.current.scrollTop,
      top + 2 * LEVEL_PIXELS - size.height,
      top,
    );
  };
  const zoomTo = (box: Box | undefined) => {
    visited.add(zoom);
    go({ [`${page}.zoom`]: box?.parent ? asText(box.row.node) : null });
  };
  const zoomOut = () => {
    let box = zoomed?.parent;
    while (box && !visited.has(asText(box.row.node))) box = box.parent;
    zoomTo(box);
  };
  useLayoutEffect(
    () => choose(layout.boxes[foundRows(answer)[0] ?? -1]),
    [JSON.stringify(question.args.find(([name]) => name === "find"))],
  );
  useFinding(answer, chosen?.index ?? 0, (index) => choose(layout.boxes[index]));
  useLayoutEffect(() => {
    chosenName.value = asText(chosen?.row.name);
  }, [chosen]);
  useLayoutEffect(() => {
    if (!document.activeElement?.matches("input, select"))
      element.current?.focus({ preventScroll: true });
    return hideTooltip;
  }, []);
  const colours = theme.value;
  useLayoutEffect(() => {
    const context = canvasContext(canvas.current, size);
    const isFinding = factOf(answer, "found_count") !== null;
    if (context)
      paintFlame(context, {
        layout,
        size,
        sight,
        scrollTop,
        chosen,
        zoomDepth: zoomed?.depth ?? 0,
        isFinding,
      });
  }, [layout, size, sight, scrollTop, chosen, zoomed, colours]);

  const actionsOf = (box: Box): Action[] => [
    { label: "Zoom in", key: "Enter", run: () => zoomTo(box) },
    { label: "Zoom out", key: "Escape", run: zoomed?.parent ? zoomOut : null },
    ...actions({ question, row: box.row, index: box.index, first: box.index, last: box.index }),
    {
      label: "Copy as text",
      key: "Ctrl+C",
      run: () => copy(`${printable(asText(box.row.name))}: ${costOf(answer, box)}`, "the frame"),
    },
  ];
  useShortcuts(chosen ? actionsOf(chosen).filter(worksAnywhere) : []);
  const under = (event: MouseEvent) =>
    boxAt(
      layout,
      Math.floor((event.offsetY + scrollTop) / LEVEL_PIXELS),
      sight.from + (event.offsetX / size.width) * (sight.to - sight.from),
    );
  const showMenu = (at: Point, box: Box | undefined) => box && openMenu(at, actionsOf(box));
  const onKeyDown = (event: KeyboardEvent) => {
    if (!chosen) return;
    if (keyOf(event).startsWith("Arrow")) choose(neighbour(layout, chosen, event.key, sight));
    else if (["ContextMenu", "M"].includes(keyOf(event)))
      showMenu(element.current?.getBoundingClientRect() ?? { x: 0, y: 0 }, chosen);
    else if (!runByKey(actionsOf(chosen), event)) return;
    event.preventDefault();
  };
  const onPointerMove = (event: PointerEvent) => {
    const box = under(event);
    if (!box) return hideTooltip();
    showTooltip({ x: event.clientX, y: event.clientY }, [
      <b key="name">{printable(asText(box.row.name))}</b>,
      `\n${costOf(answer, box)}`,
    ]);
  };

  const leftOut = answer.table.row_count - layout.boxes.length;
  return (
    <>
      <div
        ref={element}
        class="flame"
        role="application"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard works in it
        tabIndex={0}
        aria-label="Flame graph. The arrow keys move among its frames, and Enter zooms."
        onScroll={(event) => setScrollTop(event.currentTarget.scrollTop)}
        onKeyDown={onKeyDown}
      >
        <div
          style={{ height: `${Math.max(layout.levels.length * LEVEL_PIXELS + 2, size.height)}px` }}
        >
          <canvas
            ref={canvas}
            style={{ width: `${size.width}px`, height: `${size.height}px` }}
            onPointerMove={onPointerMove}
            onPointerLeave={hideTooltip}
            onPointerDown={(event) => choose(under(event))}
            onDblClick={(event) => zoomTo(under(event) ?? zoomed)}
            onContextMenu={(event) => {
              event.preventDefault();
              showMenu({ x: event.clientX, y: event.clientY }, under(event));
            }}
          />
        </div>
      </div>
      <div class="flame-status">
        <output>
          {chosen && <b>{chosen.label}</b>}{" "}
          <span class="muted">{chosen && costOf(answer, chosen)}</span>
        </output>
        <span class="muted">
          {leftOut > 0
            ? "The right of the graph has too many frames to draw; zoom in or fold."
            : "Double-click a frame to zoom"}
        </span>
        {zoomed?.parent && (
          <button type="button" onClick={zoomOut}>
            Zoom out
          </button>
        )}
      </div>
    </>
  );
}
