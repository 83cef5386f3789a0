"""Recording .NET programs in the ways that people start them."""

import json
import os
import struct

import pytest

from support.product import (
    DOTNET,
    MIX,
    PERFGLASS,
    ROOT,
    SPLIT,
    answer,
    peer,
    perfglass,
    record,
    succeed,
)
from support.profiles import inclusive, named_managed_percent, stacks

SDK = DOTNET["net10"]
HOSTED = ROOT / "tests/programs/Hosted"


def event_counts(trace):
    counts = {}
    for row in answer("events", "--stats", trace)["rows"]:
        counts[row["name"]] = counts.get(row["name"], 0) + row["count"]
    return counts


@pytest.fixture(scope="module")
def hosted_options(tmp_path_factory):
    options = ["--artifacts-path", tmp_path_factory.mktemp("hosted"), "--disable-build-servers"]
    succeed(SDK, "build", HOSTED, *options)
    return ["--no-build", *options]


def test_dotnet_run_records_the_application(hosted_options, trace):
    done = record(trace, SDK, "run", "--project", HOSTED, *hosted_options)
    truth = json.loads(done.stdout)
    found = answer("stacks", trace, "--process", "Hosted")
    assert inclusive(found["rows"], "Hosted.Work.Spin") == pytest.approx(500, rel=0.1)
    assert answer("stacks", trace)["quality"]["broken_percent"] <= 1

    dynamic = [row["inclusive"] for row in found["rows"] if "dynamicClass.Generated" in row["name"]]
    assert len(dynamic) == truth["dynamic_methods"]
    assert dynamic == pytest.approx([100] * len(dynamic), rel=0.2)

    counts = event_counts(trace)
    assert counts["Request/Start"] == counts["Request/Stop"] == truth["requests"]
    assert counts["Contention/Start"] >= 1
    assert peer("cpu", trace)["total"] == answer("stacks", trace)["summary"]["count"]


def test_dotnet_test_records_the_tests(hosted_options, trace):
    record(trace, SDK, "test", HOSTED, *hosted_options)
    rows = answer("stacks", trace)["rows"]
    assert inclusive(rows, "Hosted.Work.Spin") == pytest.approx(500, rel=0.1)
    assert named_managed_percent(stacks(trace)) >= 98


def test_the_cpu_profile_takes_only_names(dotnet, trace):
    record(trace, dotnet, SPLIT, 0.5, options=["--profile", "cpu"])
    counts = event_counts(trace)
    assert counts["cpu"] > 0 and not {"GC/Start", "GC/AllocationTick"} & set(counts)


def test_denied_perf_falls_back_to_the_runtime(dotnet, program, trace):
    done = record(trace, dotnet, SPLIT, 2, wrapper=[program("deny_perf.c")])
    assert "Operation not permitted" in done.stderr and "CAP_PERFMON" in done.stderr
    found = answer("stacks", trace)
    assert found["quality"]["estimated"]
    assert any("CAP_PERFMON" in note for note in found["quality"]["notes"])
    assert inclusive(found["rows"], "Split.Program.RunRounds") > 0.7 * found["summary"]["total"]
    assert "Thread.Sleep" in answer("stacks", trace, "--source", "thread-time")["rows"][0]["name"]


def test_a_runtime_without_diagnostics_is_explained(dotnet, trace):
    record(trace, dotnet, SPLIT, 0.5, env={**os.environ, "DOTNET_EnableDiagnostics": "0"})
    notes = answer("stacks", trace)["quality"]["notes"]
    assert any("DOTNET_EnableDiagnostics" in note for note in notes)


def test_recorders_nest(dotnet, tmp_path, trace):
    inner = tmp_path / "inner.nettrace"
    record(trace, PERFGLASS, "run", "-o", inner, "--", dotnet, SPLIT, 0.5)
    for path in (trace, inner):
        assert inclusive(answer("stacks", path)["rows"], "Split.Work.SpinLoop") > 0


def segments(data):
    """The file's header, and the blocks of each segment."""
    sequence_point, forget_all, offset, ends = 4, 3, 20, []
    while header := struct.unpack_from("<I", data, offset)[0]:
        body, offset = offset + 4, offset + 4 + header % (1 << 24)
        is_point = header >> 24 == sequence_point
        if not ends or (is_point and struct.unpack_from("<I", data, body + 8)[0] == forget_all):
            ends.append(offset)
    return data[: ends[0]], [data[start:end] for start, end in zip(ends, ends[1:] + [offset])]


def test_a_segment_names_its_own_stacks(dotnet, tmp_path, trace):
    record(trace, dotnet, MIX, 4, options=["--segment-mb", 0.3])
    header, parts = segments(trace.read_bytes())
    assert len(parts) >= 4
    alone = tmp_path / "alone.nettrace"
    alone.write_bytes(header + parts[-3] + bytes(4))

    found = answer("stacks", alone)
    assert found["quality"]["lost_events"] == found["quality"]["damaged_events"] == 0
    assert named_managed_percent(stacks(alone)) >= 98
    assert "Mix!Mix.Codec.RoundTrip" in perfglass("stacks", alone, "--format", "csv").stdout
    assert [row["name"] for row in answer("info", alone)["rows"]] == ["dotnet"]
    for path in (alone, trace):
        theirs, ours = peer("cpu", path), answer("stacks", path)
        assert theirs["total"] == ours["summary"]["count"]
        method = "Mix.Codec.RoundTrip"
        assert inclusive(theirs["rows"], method) == inclusive(ours["rows"], method)
    assert peer("events", trace)["lost"] == 0
