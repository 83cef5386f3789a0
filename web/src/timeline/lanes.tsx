// The lanes of each track. One that has nothing to show takes no room.
import type { ComponentChildren } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { asNumber, asText, factOf, type Row, rowsOf } from "../api/rows";
import { useAnswer } from "../api/use-answer";
import { freshPage, get, go, href } from "../state/location";
import { question } from "../state/scope";
import { seriesColour } from "../state/theme";
import { brief, printable } from "../text/format";
import { Prose } from "../widgets/answer";
import { Icon } from "../widgets/icon";
import { Lane } from "./lane";
import { MarkLane } from "./mark-lane";
import { type Axis, CPU, TRACKS, type Track, trackQuestion, valuesOf } from "./tracks";

const MOST_THREADS = 24;
const MOST_NAMED = 6;
const MOST_ROWS = 500;

function useTrack(name: string, axis: Axis, top = 0) {
  const { reply, error, isBusy } = useAnswer(trackQuestion(name, axis, top), {
    inBackground: name !== CPU.name,
    limit: MOST_ROWS,
  });
  const rows = useMemo(() => (reply ? rowsOf(reply.answer.table) : []), [reply]);
  const lanes = useMemo(() => rows.map((row) => [row] as const), [rows]);
  // Once it has shown something it stays, so that zooming does not move the page.
  const hasShown = useRef(false);
  hasShown.current ||= rows.some((row) => valuesOf(row).some((value) => value > 0));
  return { rows, lanes, isBusy, isShown: hasShown.current, answer: reply?.answer, error };
}

function Failure({ title, error }: { title: string; error: string }) {
  return (
    <p class="lane-note">
      {title}: <Prose text={error} />
    </p>
  );
}

function TrackLink({ track, isEstimate }: { track: Track; isEstimate: boolean | undefined }) {
  const changes = track.source
    ? freshPage(track.page, { source: track.source })
    : { page: track.page };
  return (
    <a href={href(changes)} data-help={track.help + (isEstimate ? ". An estimate." : "")}>
      {track.title}
    </a>
  );
}

function Opener({ stateKey, label }: { stateKey: string; label: string }) {
  const isOpen = Boolean(get(stateKey));
  return (
    <button
      type="button"
      class="plain opener"
      aria-expanded={isOpen}
      aria-label={label}
      data-help={label}
      onClick={() => go({ [stateKey]: isOpen ? null : 1 })}
    >
      <Icon name="chevron" />
    </button>
  );
}

function TrackLane({ track, axis }: { track: Track; axis: Axis }) {
  const { rows, isBusy, isShown, answer, error } = useTrack(track.name, axis);
  if (!isShown) return null;
  if (error) return <Failure title={track.title} error={error} />;
  return (
    <Lane track={track} rows={rows} pointed={axis.pointed} isBusy={isBusy}>
      <TrackLink track={track} isEstimate={answer?.quality.estimated} />
    </Lane>
  );
}

interface ScopeLaneProps {
  rows: readonly [Row];
  scope: "process" | "thread";
  colour: string;
  axis: Axis;
  isBusy: boolean;
}

/** Of one process or thread. Its name narrows every page to it. */
function ScopeLane({ rows, scope, colour, axis, isBusy }: ScopeLaneProps) {
  const id = asText(rows[0][scope === "thread" ? "tid" : "pid"]);
  const title = printable(
    `${asText(rows[0].name) || (scope === "thread" ? "Thread" : "Process")} ${id}`,
  );
  const isChosen = get(scope) === id;
  const help = `${title}: click to show ${isChosen ? "all again" : "only it"}`;
  return (
    <Lane
      track={{ name: scope, title, leastTop: 1, colour: () => colour }}
      rows={rows}
      pointed={axis.pointed}
      total={brief(asNumber(rows[0].total), "ms")}
      kind={isChosen ? "inner chosen" : "inner"}
      isBusy={isBusy}
    >
      <a class={scope} href={href({ [scope]: isChosen ? null : id })} data-help={help}>
        {title}
      </a>
    </Lane>
  );
}

function ThreadLanes({ axis, processes }: { axis: Axis; processes: readonly (readonly [Row])[] }) {
  const { lanes, isBusy, answer } = useTrack("threads", axis, MOST_THREADS);
  const leftOut = answer?.table.hidden_count ?? 0;
  // A pid has several lanes if its process replaced its program.
  const ownerOf = (thread: Row) => processes.findIndex(([process]) => process.pid === thread.pid);
  return (
    <>
      {processes.map((process, i) => {
        const shared = { colour: seriesColour(i), axis, isBusy };
        return [
          processes.length > 1 && <ScopeLane key={i} rows={process} scope="process" {...shared} />,
          ...lanes
            .filter(([thread]) => ownerOf(thread) === i)
            .map((rows) => (
              <ScopeLane key={`${i} ${rows[0].tid}`} rows={rows} scope="thread" {...shared} />
            )),
        ];
      })}
      {leftOut > 0 && (
        <p class="lane-note">The Thread list above has the {leftOut} threads that used less CPU.</p>
      )}
    </>
  );
}

/** `children` come between the total and its parts, so that opening those hides no other track. */
function CpuLanes({ axis, children }: { axis: Axis; children: ComponentChildren }) {
  const { rows, lanes, isBusy, answer, error } = useTrack(CPU.name, axis);
  const busy = lanes.filter(([row]) => asNumber(row.total) > 0);
  const absence = answer?.quality.not_recorded;
  return (
    <>
      {error ? (
        <Failure title={CPU.title} error={error} />
      ) : (
        <Lane track={CPU} rows={rows} pointed={axis.pointed} kind="tall" isBusy={isBusy}>
          <TrackLink track={CPU} isEstimate={answer?.quality.estimated} />
          {absence && (
            <span class="muted" data-help={absence}>
              not recorded
            </span>
          )}
        </Lane>
      )}
      {children}
      {busy.length > 0 && (
        <div class="lane">
          <div class="lane-head">
            <Opener stateKey="threads" label="Processes and threads" />
            <span class="lane-name">CPU by thread</span>
          </div>
          <div class="lane-legend">
            {busy.slice(0, MOST_NAMED).map(([row], i) => (
              <span key={i}>
                <span class="swatch" style={{ background: `var(--${seriesColour(i)})` }} />
                {printable(asText(row.name))} {asText(row.pid)}
              </span>
            ))}
          </div>
        </div>
      )}
      {get("threads") && <ThreadLanes axis={axis} processes={busy} />}
    </>
  );
}

function CounterLanes({ axis }: { axis: Axis }) {
  const { lanes, isBusy, isShown, error } = useTrack("counters", axis);
  if (!isShown) return null;
  if (error) return <Failure title="Counters" error={error} />;
  const moving = lanes.filter(([row]) => new Set(valuesOf(row).filter(Number.isFinite)).size > 1);
  const hasProcesses = new Set(lanes.map(([row]) => row.pid)).size > 1;
  return (
    <>
      <div class="lane">
        <div class="lane-head">
          {moving.length > 0 && <Opener stateKey="series" label="Counters that change" />}
          <a href={href({ page: "counters" })}>Counters</a>
          <span class="muted">
            {moving.length} of {lanes.length} change
          </span>
        </div>
      </div>
      {get("series") &&
        moving.map((rows) => {
          const title = printable(asText(rows[0].name)) + (hasProcesses ? ` (${rows[0].pid})` : "");
          const track = { name: "counter", title, isLevel: true, colour: () => "series-5" };
          return (
            <Lane
              key={title}
              track={track}
              rows={rows}
              pointed={axis.pointed}
              kind="inner"
              isBusy={isBusy}
            >
              <span class="lane-name" data-help={title}>
                {title.replace(/^[^{]*?\//, "")}
              </span>
            </Lane>
          );
        })}
    </>
  );
}

/** The mark whose text is why the recording stopped is the trigger's. */
function MarkLanes({ axis }: { axis: Axis }) {
  const { rows, isBusy } = useTrack("marks", axis);
  const info = useAnswer(question("info", [], []), { limit: 1 }).reply?.answer;
  const isTrigger = (row: Row) => row.name === (info && factOf(info, "stop_reason"));
  const shared = { range: axis.range, isBusy };
  return (
    <>
      <MarkLane title="Marks" rows={rows.filter((row) => !isTrigger(row))} {...shared} />
      <MarkLane title="Trigger" rows={rows.filter(isTrigger)} {...shared} />
    </>
  );
}

export function Lanes({ axis }: { axis: Axis }) {
  return (
    <>
      <CpuLanes axis={axis}>
        {TRACKS.map((track) => (
          <TrackLane key={track.name} track={track} axis={axis} />
        ))}
        <MarkLanes axis={axis} />
      </CpuLanes>
      <CounterLanes axis={axis} />
    </>
  );
}
