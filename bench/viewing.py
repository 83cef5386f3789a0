"""Times the viewer: its server against TraceEvent, and its page in Chromium."""

import json
import math
import statistics
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from changes import KINDS, Change, changes_in
from layout import PEER, PERFGLASS, ROOT
from measure import BenchError, output
from report import Target, megabytes, print_table
from traces import trace_of_many_paths, trace_of_size

SIZES = [1, 50, 500]
STARTS = 5
FILTER_VIEWS = ["by-name", "tree"]
FOCUS_VIEWS = ["callers", "callees", "caller-callee"]

FIRST_SCREEN_MS = 1000
LEAST_SPEEDUP = 50
RESPONSE_MS = 100
# At 60 Hz a frame takes 16.7 ms, and one that is late twice that.
ON_TIME_MS = 25
TREE_NODES = 1_000_000
EVENTS = 2_000_000


@dataclass(frozen=True)
class Computed:
    ms: float
    total: float
    top_exclusive: float | None = None
    focus_inclusive: float | None = None


@dataclass(frozen=True)
class Motion:
    title: str
    rows: int
    least_rows: int
    frames_ms: list[float]
    waits_ms: list[float]  # for blank rows to fill, or for the detail of a zoom
    peak_bytes: int

    @property
    def p95_ms(self) -> float:
        return sorted(self.frames_ms)[math.ceil(0.95 * len(self.frames_ms)) - 1]

    @property
    def longest_wait_ms(self) -> float:
        return max(self.waits_ms, default=0)


def run() -> list[Target]:
    largest = trace_of_size(SIZES[-1])
    return [*_computing(largest), *_responding(), *_moving(trace_of_many_paths(), largest)]


def _measure(name: str, trace: Path, **plan: object) -> Any:
    print(f"Timing the viewer's {name} on {trace.name}", file=sys.stderr)
    command = ["node", str(ROOT / "web" / "bench" / "main.mjs"), name, PERFGLASS, str(trace)]
    return json.loads(output(command, given=json.dumps(plan)))


def _changes(trace: Path) -> list[Change]:
    answer = json.loads(output([PERFGLASS, "stacks", str(trace), "--format", "json"]))
    return changes_in(answer["summary"]["duration_ms"])


def _computing(trace: Path) -> list[Target]:
    changes = _changes(trace)
    print(f"Timing TraceEvent's updates on {trace.name}", file=sys.stderr)
    given = json.dumps([change.options for change in changes])
    updates = json.loads(output([*PEER, "updates", str(trace)], given=given))
    theirs = [(change, Computed(**update)) for change, update in zip(changes, updates)]
    rebuild_ms = statistics.median(each.ms for change, each in theirs if change.kind != "focus")

    rows, targets = [], []
    for view in FILTER_VIEWS + FOCUS_VIEWS:
        asked = [pair for pair in theirs if (pair[0].kind == "focus") == (view in FOCUS_VIEWS)]
        options = [change.options for change, _ in asked]
        ours = [Computed(**each) for each in _measure("answers", trace, view=view, options=options)]
        times: dict[str, list[tuple[float, float]]] = {}
        for (change, peer), answer in zip(asked, ours, strict=True):
            _check_agreement(change, answer, peer)
            times.setdefault(change.kind, []).append((peer.ms, answer.ms))
        for kind, pairs in times.items():
            peer_ms, our_ms = (statistics.median(side) for side in zip(*pairs))
            rows.append(
                [kind, view, f"{peer_ms:,.0f} ms", f"{our_ms:.1f} ms", f"{peer_ms / our_ms:.1f}x"]
            )
            # The aim is set against a rebuild, although PerfView needs none for a new focus.
            speedup = (rebuild_ms if kind == "focus" else peer_ms) / our_ms
            goal = f"Change of {kind}, {view}: at least {LEAST_SPEEDUP}x as fast as a rebuild"
            targets.append(Target(goal, f"{speedup:.1f}x", speedup >= LEAST_SPEEDUP))
    print_table(
        f"Computing a change in {trace.name}: medians. TraceEvent does all views at once, and "
        f"keeps its tree for a new focus; its median rebuild takes {rebuild_ms:,.0f} ms",
        ["Change", "View", "TraceEvent", "perfglass", "As fast"],
        sorted(rows, key=lambda row: KINDS.index(row[0])),
    )
    return targets


def _check_agreement(change: Change, ours: Computed, peer: Computed) -> None:
    for name, figure in asdict(ours).items():
        theirs = getattr(peer, name)
        if name != "ms" and figure is not None and not math.isclose(figure, theirs, rel_tol=0.001):
            raise BenchError(f"{name} with {change.options} is {figure}; TraceEvent has {theirs}")


def _responding() -> list[Target]:
    columns = []
    for size in SIZES:
        trace = trace_of_size(size)
        changes = _changes(trace)
        times = {"first screen": _measure("starts", trace, count=STARTS)}
        peak_bytes = 0
        for view in FILTER_VIEWS:
            shown = _measure("changes", trace, view=view, changes=list(map(asdict, changes)))
            peak_bytes = max(peak_bytes, shown["peak_bytes"])
            for kind in KINDS:
                times[f"change of {kind}, {view}"] = [
                    ms for change, ms in zip(changes, shown["times_ms"]) if change.kind == kind
                ]
        columns.append([*map(_spread, times.values()), megabytes(peak_bytes)])
    print_table(
        "On screen: from starting the server, or from the input event, to the presented frame; "
        "median (worst)",
        ["What", *(f"{size} MB" for size in SIZES)],
        [list(row) for row in zip([*map(str.capitalize, times), "Server's peak RSS"], *columns)],
    )

    targets = []
    for name, values in times.items():  # those of the largest trace
        most_ms = FIRST_SCREEN_MS if name == "first screen" else RESPONSE_MS
        goal = f"{SIZES[-1]} MB trace, {name}: the median is shown within {most_ms:,} ms"
        median_ms, late = statistics.median(values), sum(ms > most_ms for ms in values)
        measured = f"{median_ms:,.1f} ms; {late} of {len(values)} were late"
        targets.append(Target(goal, measured, median_ms <= most_ms))
    return targets


def _moving(tree: Path, events: Path) -> list[Target]:
    open_tree = "page=stacks&stacks.view=tree&stacks.open=all"
    motions = []
    for page, trace, state, least_rows in [
        ("Call Tree", tree, open_tree, TREE_NODES),
        ("Events", events, "page=events", EVENTS),
    ]:
        for name, figures in _measure("scrolling", trace, state=state).items():
            motions.append(Motion(f"{page}, {name}", least_rows=least_rows, **figures))
    zoom = _measure("zooming", tree)
    motions.append(Motion("Flame graph, zoom", motions[0].rows, TREE_NODES, **zoom))
    print_table(
        "In motion: the time between frames, and each wait for blank rows or for a zoom's detail",
        ["Motion", "Rows", "Median frame", "p95", "Worst", "Waits: median (worst)", "Server's RSS"],
        [_motion_row(motion) for motion in motions],
    )
    return [target for motion in motions for target in _motion_targets(motion)]


def _motion_row(motion: Motion) -> list[str]:
    frames = [statistics.median(motion.frames_ms), motion.p95_ms, max(motion.frames_ms)]
    waits = f"{len(motion.waits_ms)} of {_spread(motion.waits_ms)}" if motion.waits_ms else "none"
    cells = [f"{ms:,.0f} ms" for ms in frames]
    return [motion.title, f"{motion.rows:,}", *cells, waits, megabytes(motion.peak_bytes)]


def _motion_targets(motion: Motion) -> list[Target]:
    if motion.rows < motion.least_rows:
        return [Target(f"{motion.title}: {motion.least_rows:,} rows", f"{motion.rows:,}", False)]
    worst_ms, wait_ms = max(motion.frames_ms), motion.longest_wait_ms
    return [
        Target(
            f"{motion.title}: 95% of frames on time at 60 Hz, and none over {RESPONSE_MS} ms",
            f"{motion.p95_ms:,.0f} ms, {worst_ms:,.0f} ms",
            motion.p95_ms <= ON_TIME_MS and worst_ms <= RESPONSE_MS,
        ),
        Target(
            f"{motion.title}: no wait over {RESPONSE_MS} ms",
            f"{wait_ms:,.0f} ms",
            wait_ms <= RESPONSE_MS,
        ),
    ]


def _spread(values_ms: list[float]) -> str:
    return f"{statistics.median(values_ms):,.0f} ms ({max(values_ms):,.0f})"
