"""The `gc` view, against the runtime's own counts and against TraceEvent."""

import itertools
import json
import re
from types import SimpleNamespace

import pytest

from support.churn import CHURN, COLLECTORS, record_churn
from support.product import DOTNET, PERFGLASS, answer, peer, record, succeed

ROUNDS = 300
SAMPLERS = {"off": ["--profile", "gc-collect"], "on": ["--sampler", "runtime"]}
GENERATIONS = ["gen0", "gen1", "gen2", "loh", "poh"]


@pytest.fixture(
    scope="module", params=itertools.product(sorted(DOTNET), COLLECTORS, SAMPLERS), ids="-".join
)
def run(request, tmp_path_factory):
    runtime, collector, sampler = request.param
    trace = tmp_path_factory.mktemp("gc") / "trace.nettrace"
    truth = record_churn(
        trace, DOTNET[runtime], ROUNDS, collector=collector, options=SAMPLERS[sampler]
    )
    found = answer("gc", trace)
    return SimpleNamespace(trace=trace, truth=truth, collector=collector, sampler=sampler, **found)


def test_counts_equal_the_runtimes(run):
    assert run.truth["server"] == (run.collector == "server")
    counts = [row["count"] for row in run.summary["generations"][:3]]
    assert [sum(counts[generation:]) for generation in range(3)] == run.truth["collection_counts"]
    assert run.summary["incomplete"] == run.summary["missing"] == 0
    kinds = {row["kind"] for row in run.rows}
    assert ("background" in kinds) == (run.collector != "workstation")
    assert run.rows[-1]["heap_after_bytes"] == pytest.approx(run.truth["heap_bytes"], rel=0.01)


def test_allocation_is_as_good_as_it_claims(run):
    share = run.summary["allocated_bytes"] / run.truth["allocated_bytes"]
    least = {"measured": 0.99, "estimated": 0.96, "lower bound": 0.6}
    assert least[run.summary["allocation_basis"]] < share < 1.04


def test_finalized_objects_are_counted_or_not_recorded(run):
    finalized = run.summary["finalized_types"]
    if run.sampler == "off":
        assert finalized is None
    else:
        assert (finalized[0]["name"], finalized[0]["count"]) == ("Churn.Handle", ROUNDS)


def comparable_columns(ours, theirs, previous):
    """The figures that TraceEvent gets right for this collection."""
    columns = {"generation", "reason", "start_ms", "duration_ms", "heap_after_bytes"}
    columns |= {"finalizable_objects", "pinned_objects", "handles"}
    # It passes on the uninitialised size that a server can report.
    if 0 <= theirs["finalizable_bytes"] <= theirs["heap_after_bytes"]:
        columns |= {"finalizable_bytes"}
    columns |= {f"{name}_bytes" for name in GENERATIONS}
    # It misses the pause of a collection that was announced as background, and then blocked.
    if (ours["kind"], theirs["kind"]) == ("blocking", "background"):
        return columns
    columns |= {"kind", "pause_ms", "suspend_ms"}
    # It starts the first interval with the trace, where we start with the process.
    if previous:
        columns |= {"interval_ms"}
    # It drops the history of a server's background collection, and repeats stale promotion.
    if ours["kind"] == "background":
        return columns | {"final_pause_ms"}
    # It adds a background collection's history to that of one whose restart is still under way.
    if theirs["heap_histories"] > ours["heaps"]:
        return columns
    columns |= {"heap_before_bytes", "peak_bytes", "promoted_bytes", "heaps", "method"}
    columns |= {"requested_generation", "budget_generation"}
    columns |= {f"{name}_fragmentation_percent" for name in GENERATIONS}
    # It averages the heaps' rates, however little each holds.
    if ours["heaps"] == 1:
        columns |= {f"{name}_survival_percent" for name in GENERATIONS}
    if previous:
        columns |= {"pause_percent"}
    # Beside a background collection it subtracts sizes of the wrong moment, and can go negative.
    if (
        previous
        and previous["is_plain"]
        and ours["is_plain"]
        and ours["allocation_basis"] == "measured"
        and previous["heaps"] == ours["heaps"]
    ):
        columns |= {"gen0_allocated_bytes", "loh_allocated_bytes", "poh_allocated_bytes"}
    return columns


def test_every_figure_agrees_with_traceevent(run):
    rows = peer("gc", run.trace)["rows"]
    assert [row["number"] for row in rows] == [row["number"] for row in run.rows]
    previous, background_end_ms = None, 0
    for ours, theirs in zip(run.rows, rows):
        for name, figures in zip(GENERATIONS, theirs["generations"]):
            theirs.update({f"{name}_{key}": value for key, value in figures.items()})
        if ours["kind"] == "background":
            background_end_ms = ours["start_ms"] + ours["duration_ms"]
        is_plain = (
            ours["kind"] == theirs["kind"] == "blocking" and ours["start_ms"] > background_end_ms
        )
        ours = {**ours, "is_plain": is_plain and theirs["heap_histories"] == ours["heaps"]}
        for column in comparable_columns(ours, theirs, previous):
            found, expected = ours[column], theirs[column]
            if "survival" in column:  # it truncates, passes 100, and gives 0 if empty
                found, expected = int(found or 0), min(expected or 0, 100)
            assert found == pytest.approx(expected, abs=1e-4), (ours["number"], column)
        previous = ours if previous or ours["kind"] != "background" else None


def test_pause_and_cpu_time_match_the_runtimes_clock(dotnet, trace):
    truth = record_churn(trace, dotnet, ROUNDS, collector="workstation")
    summary = answer("gc", trace)["summary"]
    # The runtime stops its clock before it restarts the threads.
    assert (
        truth["total_pause_ms"] * 0.99 < summary["total_pause_ms"] < truth["total_pause_ms"] * 1.25
    )
    assert 0.3 < summary["cpu_ms"] / summary["total_pause_ms"] < 1.3


def test_processes_stay_apart(trace):
    script = f"{DOTNET['net8']} {CHURN} 50 & {DOTNET['net10']} {CHURN} 100; wait"
    done = record(trace, "sh", "-c", script, options=SAMPLERS["off"])
    truths = [json.loads(line) for line in done.stdout.splitlines()]
    assert len(truths) == 2 and "By generation" in done.stderr
    for truth in truths:
        found = answer("gc", trace, "--process", truth["pid"])
        assert found["summary"]["count"] == truth["collection_counts"][0]


def test_a_profile_without_gc_events_says_so(trace):
    record_churn(trace, DOTNET["net10"], 10, options=["--profile", "cpu"])
    found = answer("gc", trace)
    assert found["summary"]["count"] is None and found["summary"]["generations"] is None
    assert "--profile gc-collect" in found["quality"]["not_recorded"]


def test_walkthrough_from_gen2_collections_to_the_method(dotnet, trace):
    record_churn(trace, dotnet, ROUNDS)
    reasons = answer("gc", trace, "--view", "reasons", "--generation", 2)["rows"]
    assert reasons[0]["reason"] == "AllocLarge"

    text = succeed(PERFGLASS, "gc", trace, env={"COLUMNS": "80"}).stdout
    assert max(map(len, text.splitlines())) <= 80
    advice = re.search("Large objects triggered .*?`perfglass (.*?)`", " ".join(text.split()))
    callers = answer(*[trace if word == "FILE" else word for word in advice[1].split()])["rows"]
    assert [row["name"] for row in callers[:3]] == [
        "LargeObject",
        "Type Churn.Pixel[]",
        "Churn!Churn.Reports.Render()",
    ]
