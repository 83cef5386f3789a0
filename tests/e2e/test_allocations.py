"""The stack sources of the managed heap, against what Churn counted itself."""

from types import SimpleNamespace

import pytest

from support.churn import record_churn
from support.product import DOTNET, answer, peer
from support.profiles import inclusive

ROUNDS = 1000
COMMON_TYPES = ["Churn.Token[]", "Churn.Span[]", "Churn.Node", "Churn.Pixel[]"]
# The leak and the sessions make 64 MB each: about 630 samples, with a standard error of 4%.
RARE_TOLERANCE = 0.2


def by_name(trace, source, *options):
    return {
        row["name"]: row for row in answer("stacks", trace, "--source", source, *options)["rows"]
    }


# .NET 8 has only ticks, which a fixed cycle of types misleads. .NET 10 gets the cycle.
@pytest.fixture(
    scope="module",
    params=[("net8", "background", "shuffled"), ("net10", "background"), ("net10", "server")],
    ids="-".join,
)
def run(request, tmp_path_factory):
    runtime, collector, *order = request.param
    trace = tmp_path_factory.mktemp("alloc") / "trace.nettrace"
    truth = record_churn(
        trace, DOTNET[runtime], ROUNDS, *order, collector=collector, options=["--profile", "gc"]
    )
    return SimpleNamespace(trace=trace, truth=truth, types=truth["types"])


def test_bytes_and_objects_by_type(run):
    rows = by_name(run.trace, "alloc")
    for name in COMMON_TYPES:
        row, truth = rows[f"Type {name}"], run.types[name]
        assert row["inclusive"] == pytest.approx(truth["bytes"], rel=0.05), name
        assert row["inclusive_count"] == pytest.approx(truth["count"], rel=0.05), name
    assert rows["Type Churn.Pixel[]"]["exclusive"] == 0
    large_bytes = run.types["Churn.Pixel[]"]["bytes"]
    assert rows["LargeObject"]["exclusive"] == pytest.approx(large_bytes, rel=0.01)
    scanned = inclusive(rows.values(), "Churn.Parser.Scan")
    assert scanned == pytest.approx(run.types["Churn.Token[]"]["bytes"], rel=0.05)


def test_net_memory_is_the_leak(run):
    allocated, kept = by_name(run.trace, "alloc"), by_name(run.trace, "net-memory")
    leak = "Type Churn.Entry[]"
    # Two objects of this type only measure its size, and may have been sampled.
    assert kept[leak]["inclusive"] == pytest.approx(allocated[leak]["inclusive"], abs=220_000)
    leaked_bytes = run.types["Churn.Entry[]"]["bytes"]
    assert kept[leak]["inclusive"] == pytest.approx(leaked_bytes, rel=RARE_TOLERANCE)
    # A dead object seems alive if its place is taken before a background collection reports.
    for name in COMMON_TYPES:
        assert kept[f"Type {name}"]["inclusive"] < 0.005 * run.types[name]["bytes"], name


def test_gen2_deaths_are_the_sessions_and_the_large_objects(run):
    # A server collects so seldom that many sessions end before they reach generation 2.
    options = [] if run.truth["server"] else ["--exclude", "DiedYoung"]
    rows = by_name(run.trace, "gen2-deaths", *options)
    for name in ("Churn.Visit[]", "Churn.Pixel[]"):
        expected = pytest.approx(run.types[name]["bytes"], rel=RARE_TOLERANCE)
        assert rows[f"Type {name}"]["inclusive"] == expected
    assert rows.get("Type Churn.Entry[]", {"inclusive": 0})["inclusive"] < 220_000


def test_ticks_agree_with_traceevent(trace):
    record_churn(trace, DOTNET["net8"], 200, collector="workstation", options=["--profile", "gc"])
    for source in ("alloc", "net-memory", "gen2-deaths"):
        ours = by_name(trace, source)
        theirs = {row["name"]: row["inclusive"] for row in peer(source, trace)["rows"]}
        names = [name for name in theirs if name.startswith("Type Churn.") or name == "LargeObject"]
        assert len(names) > 2
        # The peer takes every survivor for promoted, and so loses sight of the odd one.
        slack = 0 if source == "alloc" else 1_000_000
        for name in names:
            found = ours[name]["inclusive"] if name in ours else 0
            assert found == pytest.approx(theirs[name], abs=slack), (source, name)


def test_a_profile_without_the_events_says_so(trace):
    record_churn(trace, DOTNET["net10"], 10, options=["--profile", "gc-collect"])
    for source in ("alloc", "net-memory", "gen2-deaths"):
        found = answer("stacks", trace, "--source", source)
        assert found["summary"]["total"] is None
        assert "perfglass run" in found["quality"]["not_recorded"]
