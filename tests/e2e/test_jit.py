"""The JIT's work and the throws of a program that measures them, against TraceEvent too."""

import json
from collections import Counter

import pytest

from support.product import DOTNET, MIX, answer, peer, record


@pytest.fixture(scope="module", params=sorted(DOTNET))
def mix(request, tmp_path_factory):
    trace = tmp_path_factory.mktemp("mix") / "mix.nettrace"
    inlining = ["--providers", "Microsoft-Windows-DotNETRuntime:0x1000:5"]
    done = record(trace, DOTNET[request.param], MIX, 1.5, "--warmup", 0, options=inlining)
    return trace, json.loads(done.stdout)


def test_compilations_agree_with_traceevent(mix):
    trace, _ = mix
    ours, theirs = answer("jit", trace), peer("jit", trace)

    def facts(rows):
        return Counter(
            (row["name"], row["tier"], row["il_bytes"], row["native_bytes"], row["trigger"][:6])
            for row in rows
        )

    assert facts(ours["rows"]) == facts(theirs["rows"])
    assert ours["summary"]["total_ms"] == pytest.approx(theirs["total_ms"], rel=1e-4)
    for view in ("triggers", "tiers", "modules"):
        rows = answer("jit", trace, "--view", view)["rows"]
        assert rows == ours["summary"][view]
        assert sum(row["count"] for row in rows) == theirs["count"]
    assert "Mix.dll" in [row["name"] for row in ours["summary"]["modules"]]


def test_inlining(mix):
    trace, _ = mix
    counts = Counter()
    for row in answer("events", "--stats", trace)["rows"]:
        counts[row["name"]] += row["count"]
    found = answer("jit", trace, "--view", "reasons")
    assert found["summary"]["inlined"] == counts["Method/InliningSucceeded"] > 0
    assert sum(row["count"] for row in found["rows"]) == counts["Method/InliningFailed"] > 0
    rows = answer("jit", trace, "--view", "inlining", "--method", "^Mix.")["rows"]
    assert rows and all("Mix." in (row["method"][:4], row["name"][:4]) for row in rows)


def test_throws_agree_with_traceevent(mix):
    trace, _ = mix
    ours, theirs = answer("stacks", trace, "--source", "exceptions"), peer("exceptions", trace)

    def by_type(rows):
        return sum(
            (Counter({row["name"].split(")")[0]: row["exclusive"]}) for row in rows), Counter()
        )

    assert by_type(ours["rows"]) == by_type(theirs["rows"]) != {}


def test_the_runtime_is_labelled(mix):
    trace, _ = mix
    found = answer("stacks", trace)
    total, summary = found["summary"]["total"], found["summary"]
    assert summary["gc_percent"] / 100 * total == pytest.approx(
        answer("gc", trace)["summary"]["cpu_ms"], rel=0.1, abs=5
    )
    # Most compilations are shorter than the interval, so their samples vary as a Poisson count.
    compiling_ms = answer("jit", trace)["summary"]["total_ms"]
    assert 0 < summary["jit_percent"] / 100 * total < compiling_ms + 4 * compiling_ms**0.5
    # The compiler still shows as a caller where it calls managed code, as for a dynamic method.
    assert not [
        row for row in found["rows"] if row["name"] == "libclrjit.so!?" and row["exclusive"]
    ]


def test_threads_and_modules(mix):
    trace, _ = mix
    processes = answer("info", trace)["rows"]
    threads = answer("info", trace, "--view", "threads")["rows"]
    assert len(threads) == sum(row["threads"] for row in processes)
    assert sum(row["cpu_ms"] for row in threads) == pytest.approx(
        sum(row["cpu_ms"] for row in processes)
    )
    kinds = {row["name"]: row["kind"] for row in answer("info", trace, "--view", "modules")["rows"]}
    assert (kinds["Mix.dll"], kinds["libcoreclr.so"]) == ("managed", "native")
