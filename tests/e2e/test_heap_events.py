"""Heap snapshots among a trace's events, against what Leak says that it holds."""

import os
import subprocess
from types import SimpleNamespace

import pytest

from support.leak import Leak, running_leak
from support.product import (
    DOTNET,
    DOTNET_GCDUMP,
    DOTNET_TRACE,
    LEAK,
    PERFGLASS,
    answer,
    assert_one_line_error,
    perfglass,
    start_recording,
    succeed,
)

RUNTIME = "Microsoft-Windows-DotNETRuntime"
GENERATIONS = ["gen0_bytes", "gen1_bytes", "gen2_bytes", "large_bytes", "pinned_bytes"]
SERVER_GC = {"DOTNET_gcServer": "1", "DOTNET_GCDynamicAdaptationMode": "0"}


def collect(leak, trace, *options):
    options += ("--providers", f"{RUNTIME}:0x1980001:5", "--duration", "00:00:00:01")
    succeed(
        DOTNET_TRACE, "collect", "-p", leak.pid, "-o", trace, *options, stdin=subprocess.DEVNULL
    )


def tree(trace, *options):
    """The row of each path, which has no modules and starts below [.NET Roots]."""
    rows, path = {}, []
    for row in answer("heap", trace, "--view", "paths", "--as", "tree", *options)["rows"]:
        path[row["depth"] :] = [row["name"].rpartition("!")[2]]
        rows[";".join(path[2:])] = row
    return rows


@pytest.fixture(scope="module", params=sorted(DOTNET))
def growth(request, tmp_path_factory):
    """A recording that overhears dotnet-gcdump's walks, before and after a step."""
    folder = tmp_path_factory.mktemp("growth")
    trace, dumps, truths = folder / "trace.nettrace", [folder / "1.gcdump", folder / "2.gcdump"], []
    with start_recording(
        trace,
        *(DOTNET[request.param], LEAK, "steps"),
        options=["--profile", "gc-collect", "--providers", f"{RUNTIME}:0x1580001:5"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**os.environ, **SERVER_GC},
    ) as recorder:
        leak = Leak(recorder)
        for dump in dumps:
            truths.append(leak.truth)
            succeed(DOTNET_GCDUMP, "collect", "-p", leak.truth["pid"], "-o", dump)
            leak.grow()
    assert recorder.returncode == 0
    return SimpleNamespace(trace=trace, dumps=dumps, truths=truths)


def test_each_snapshot_has_the_leak_under_its_field(growth):
    for truth, options in zip(growth.truths, (["--snapshot", 1], [])):
        path = "[static vars];[static var History];List<Int32[]>;Int32[][];Int32[]"
        row = tree(growth.trace, *options)[path]
        assert (row["exclusive_count"], row["exclusive"]) == (truth["count"], truth["bytes"])


def test_totals_equal_dotnet_gcdumps_for_the_same_walk(growth):
    ours, theirs = answer("heap", growth.trace, "--snapshot", 1), answer("heap", growth.dumps[0])
    assert not ours["quality"]["partial"]
    assert ours["summary"]["pid"] == growth.truths[0]["pid"]
    for figure in "objects", "bytes":
        assert ours["summary"][figure] == theirs["summary"][figure]


def test_only_frozen_objects_are_in_no_generation(growth):
    rows = {row["name"]: row for row in answer("heap", growth.trace)["rows"]}
    rest = {
        name: row["bytes"] - sum(row[g] or 0 for g in GENERATIONS) for name, row in rows.items()
    }
    assert rest["System.Private.CoreLib.dll!System.String"] > 0
    assert rest["Leak.dll!Leak.Product"] == 0
    assert rows["System.Private.CoreLib.dll!System.Object[]"]["pinned_bytes"] > 0


def test_info_counts_the_snapshots(growth):
    # .NET 8 walks again as each of dotnet-gcdump's sessions stops.
    count = answer("info", growth.trace)["summary"]["heap_snapshots"]
    assert count in (2, 4)
    assert f"snapshot {count} of {count}" in succeed(PERFGLASS, "heap", growth.trace).stdout
    assert_one_line_error(perfglass("heap", growth.trace, "--snapshot", 5), 1, f"1 to {count}")


@pytest.fixture(scope="module", params=sorted(DOTNET))
def roots(request, tmp_path_factory):
    trace = tmp_path_factory.mktemp("roots") / "trace.nettrace"
    with running_leak(request.param, "roots") as leak:
        collect(leak, trace)
    return SimpleNamespace(trace=trace, runtime=request.param)


def test_every_kind_of_root_holds_its_object(roots):
    strong = "[other roots];[StrongHandle]"
    per_thread = strong if roots.runtime == "net8" else "[local vars]"
    paths = set(tree(roots.trace))
    assert paths >= {
        "[local vars];Leak.InLocal",
        "[local vars];Leak.ByInteriorPointer",
        "[static vars];[static var Plain];Leak.InStatic",
        "[static vars];[static var Struct];KeyValuePair<Int32,Leak.InStaticStruct>;"
        "Leak.InStaticStruct",
        "[static vars];[static var Key];Leak.DependentKey;Leak.InDependentHandle",
        "[static vars];[static var Watched];Leak.AlsoWeaklyHeld",
        "[static vars];[static var Large];Leak.OnLargeHeap[]",
        "[static vars];[static var Pinned];Leak.OnPinnedHeap[]",
        "[static vars];[static var Literals];String[];String",
        "[static vars];[static var Named];Object[];Leak.InStatic[,]",
        "[static vars];[static var Named];Object[];Dictionary<String,List<Leak.InStatic[]>>",
        f"{strong};Leak.InStrongHandle",
        f"{strong};Object[];Leak.InGenericStatic",
        f"{per_thread};Object[];Leak.InThreadStatic",
        "[other roots];[PinnedHandle];Leak.InPinnedHandle[]",
        "[other roots];[FinalizerQueue];Leak.InFinalizerQueue",
    }
    assert not any("OnlyWeaklyHeld" in path or "UNDEFINED" in path for path in paths)


def test_a_trace_without_ranges_says_what_records_them(roots):
    found = answer("heap", roots.trace)
    assert not found["quality"]["partial"]
    assert any("0x400000" in note for note in found["quality"]["notes"])


def test_a_walk_that_overflows_the_buffer_is_partial(tmp_path):
    trace = tmp_path / "trace.nettrace"
    with running_leak("net10", "objects", 200_000) as leak:
        collect(leak, trace, "--buffersize", 2)
    found = answer("heap", trace)
    assert found["quality"]["partial"] and 0 < found["summary"]["objects"] < leak.truth["count"]
    assert "PARTIAL" in succeed(PERFGLASS, "heap", trace).stdout
