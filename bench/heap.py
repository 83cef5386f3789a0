"""Times heap snapshots against dotnet-gcdump, and checks them on very large heaps."""

import json
import re
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from heap_files import Holding, generated, holding, scratch
from layout import DOTNET_GCDUMP, PERFGLASS
from measure import BenchError, Timed, output, timed, typical
from report import Target, print_table

MILLION = 1_000_000
COMPARED_MILLIONS, LARGE_MILLIONS, LIST_MILLIONS = 5, 20, 10
GROWTH_MILLIONS = [1, COMPARED_MILLIONS, 20, 50]
READING_RUNS, SNAPSHOT_RUNS, GROWTH_RUNS = 5, 5, 3
# It often has every object and still waits this long for the walk's end, so its best run counts.
COLLECT_TIMEOUT_SECONDS = 8

LEAST_SPEEDUPS = {"types": 5, "paths": 1, "retained": 1}
LEAST_SNAPSHOT_SPEEDUP = 2
MOST_BYTES_AN_OBJECT = 60
# Larger heaps fit the processor's caches less well. Time that grew with the square would give 10.
MOST_GROWTH = 2


@dataclass(frozen=True)
class Comparison:
    title: str
    objects: int
    collect: Timed
    snapshot: Timed
    pause_ms: float
    report: Timed
    views: dict[str, Timed]


def run() -> list[Target]:
    comparisons = [_compare(1, "one reference"), _compare(2, "two references")]
    title = f"A live heap of {COMPARED_MILLIONS} million objects: median wall time, highest RSS"
    print_table(
        title,
        [
            "Each has",
            "`dotnet-gcdump collect`, at best",
            "`snapshot`",
            "Pause",
            "`dotnet-gcdump report`",
        ]
        + [f"`{view}`" for view in LEAST_SPEEDUPS],
        [_comparison_row(each) for each in comparisons],
    )
    targets = [target for each in comparisons for target in _comparison_targets(each)]
    return targets + _large_heaps() + _growth()


def _view(path: Path, view: str, *options: str) -> Timed:
    return timed([PERFGLASS, "heap", str(path), "--view", view, "--format", "json", *options])


def _whole_answer(run: Timed) -> Any:
    answer = json.loads(run.stdout)
    if answer["quality"]["partial"] or answer["quality"]["estimated"]:
        raise BenchError(f"a snapshot is not whole: {answer['quality']}")
    return answer


def _snapshot(held: Holding, path: Path) -> Timed:
    path.unlink(missing_ok=True)
    return timed([PERFGLASS, "snapshot", str(held.pid), "-o", str(path), "--format", "json"])


def _pause_ms(snapshot: Timed) -> float:
    return float(_whole_answer(snapshot)["summary"]["pause_ms"])


def _collect(held: Holding) -> Timed:
    with scratch("theirs") as path:
        command = [DOTNET_GCDUMP, "collect", "-p", str(held.pid), "-o", str(path)]
        return timed([*command, "--timeout", str(COLLECT_TIMEOUT_SECONDS)])


def _compare(references: int, title: str) -> Comparison:
    print(f"Comparing on a heap with {title} an object", file=sys.stderr)
    with scratch("ours") as path:
        # Taking turns spreads any change in the machine's speed over both tools.
        snapshots, collects = [], []
        with holding(10, "objects", COMPARED_MILLIONS * MILLION, references) as held:
            for _ in range(SNAPSHOT_RUNS):
                snapshots.append(_snapshot(held, path))
                collects.append(_collect(held))
        _check_count(held, _view(path, "types"))
        reports = []
        views: dict[str, list[Timed]] = {view: [] for view in LEAST_SPEEDUPS}
        for _ in range(READING_RUNS):
            reports.append(timed([DOTNET_GCDUMP, "report", str(path)]))
            for view, runs in views.items():
                runs.append(_view(path, view))
                _check_totals(reports[-1], runs[-1])
    return Comparison(
        title,
        _whole_answer(views["types"][0])["summary"]["objects"],
        min(collects, key=lambda each: each.seconds),
        typical(snapshots),
        statistics.median(_pause_ms(each) for each in snapshots),
        typical(reports),
        {view: typical(runs) for view, runs in views.items()},
    )


def _check_totals(report: Timed, ours: Timed) -> None:
    # Its objects are our nodes: it counts the roots too.
    found = re.findall(r"([\d,]+)\s+GC Heap (?:bytes|objects)", report.stdout)
    theirs = [int(number.replace(",", "")) for number in found]
    summary = _whole_answer(ours)["summary"]
    if theirs != [summary["bytes"], summary["nodes"]]:
        raise BenchError(f"the totals differ: dotnet-gcdump has {theirs}, perfglass has {summary}")


def _check_count(held: Holding, types: Timed) -> str:
    """Gives the name of the held type."""
    rows = [row for row in _whole_answer(types)["rows"] if row["name"].endswith(f"!{held.type}")]
    if [(row["count"], row["bytes"]) for row in rows] != [(held.count, held.bytes)]:
        raise BenchError(f"the program holds {held}, and perfglass found {rows}")
    return str(rows[0]["name"])


def _comparison_row(each: Comparison) -> list[str]:
    taking = [each.collect.text, each.snapshot.text, f"{each.pause_ms:,.0f} ms"]
    return [each.title, *taking, each.report.text, *(run.text for run in each.views.values())]


def _comparison_targets(each: Comparison) -> list[Target]:
    def speed(name: str, ours: Timed, peer: str, theirs: Timed, least: int) -> Target:
        speedup = theirs.seconds / ours.seconds
        goal = f"`{name}`, {each.title}: at least {least}x as fast as `dotnet-gcdump {peer}`"
        return Target(goal, f"{speedup:.1f}x", speedup >= least)

    targets = [speed("snapshot", each.snapshot, "collect", each.collect, LEAST_SNAPSHOT_SPEEDUP)]
    for view, ours in each.views.items():
        targets.append(speed(view, ours, "report", each.report, LEAST_SPEEDUPS[view]))
        size = ours.peak_bytes / each.objects
        goal = f"`{view}`, {each.title}: at most {MOST_BYTES_AN_OBJECT} bytes an object"
        targets.append(Target(goal, f"{size:.1f}", size <= MOST_BYTES_AN_OBJECT))
    return targets


def _large_heaps() -> list[Target]:
    cases = [
        (f"{LARGE_MILLIONS} million objects on .NET 8", 8, "objects", LARGE_MILLIONS),
        (f"{LARGE_MILLIONS} million objects on .NET 10", 10, "objects", LARGE_MILLIONS),
        (f"A list {LIST_MILLIONS} million deep", 10, "list", LIST_MILLIONS),
    ]
    print_table(
        "Large live heaps: wall time and peak RSS of one run",
        ["Heap", "`snapshot`", "Pause", "`types`", "`paths`", "`retained`", "`roots`"],
        [[title, *_large_heap(runtime, mode, size)] for title, runtime, mode, size in cases],
    )
    # A wrong answer has failed the run by now.
    return [
        Target(f"{case[0]}: exact counts and whole root paths", "exact, whole", True)
        for case in cases
    ]


def _large_heap(runtime: int, mode: str, millions: int) -> list[str]:
    print(f"Taking {millions} million objects from .NET {runtime}", file=sys.stderr)
    with scratch("large") as path:
        with holding(runtime, mode, millions * MILLION) as held:
            snapshot = _snapshot(held, path)
        types, paths, retained = (_view(path, view) for view in LEAST_SPEEDUPS)
        name = _check_count(held, types)
        roots = _view(path, "roots", "--type", name)
    root = f"[static var {held.field}]"
    found = {
        "roots": sum(row["count"] for row in _whole_answer(roots)["rows"] if row["root"] == root)
        * (held.bytes // held.count),
        "paths": _figure(paths, root, "inclusive"),
        "retained": _figure(retained, root, "retained_bytes"),
    }
    if min(found.values()) < held.bytes:
        raise BenchError(f"the program holds {held}, and the bytes below {root} are {found}")
    runs = [types, paths, retained, roots]
    return [snapshot.text, f"{_pause_ms(snapshot):,.0f} ms", *(each.text for each in runs)]


def _figure(run: Timed, name: str, column: str) -> float:
    return sum(float(row[column]) for row in _whole_answer(run)["rows"] if row["name"] == name)


def _growth() -> list[Target]:
    targets, rows = [], []
    for shape in ["chains", "random"]:
        ns = {millions: _ns_an_object(shape, millions) for millions in GROWTH_MILLIONS}
        for view in LEAST_SPEEDUPS:
            rows.append([shape, f"`{view}`", *(f"{each[view]:,.0f}" for each in ns.values())])
            growth = ns[GROWTH_MILLIONS[-1]][view] / ns[COMPARED_MILLIONS][view]
            goal = (
                f"`{view}`, {shape}: an object takes at most {MOST_GROWTH}x as long among "
                f"{GROWTH_MILLIONS[-1]} million as among {COMPARED_MILLIONS} million"
            )
            targets.append(Target(goal, f"{growth:.2f}x", growth <= MOST_GROWTH))
    print_table(
        "Generated heaps (bench/heaps.c): ns of wall time an object",
        ["Shape", "View", *(f"{millions} million" for millions in GROWTH_MILLIONS)],
        rows,
    )
    return targets


def _ns_an_object(shape: str, millions: int) -> dict[str, float]:
    print(f"Reading {millions} million objects, {shape}", file=sys.stderr)
    objects = millions * MILLION
    with generated(shape, objects) as path:
        output(["sync", str(path)])  # so that writing it back does not take a core meanwhile
        views = {
            view: typical([_view(path, view) for _ in range(GROWTH_RUNS)])
            for view in LEAST_SPEEDUPS
        }
    for view, run in views.items():
        if _whole_answer(run)["summary"]["objects"] != objects + 1:
            raise BenchError(f"{view} did not find the {objects} objects and their array")
    return {view: run.seconds * 1e9 / objects for view, run in views.items()}
