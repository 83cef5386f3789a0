"""Events, counters and --providers, on a program that writes known values."""

import csv
import io

import pytest

from support.event_rows import compare_with_traceevent
from support.product import (
    DOTNET,
    DOTNET_TRACE,
    MIX,
    PERFGLASS,
    ROOT,
    answer,
    assert_one_line_error,
    peer,
    perfglass,
    record,
    succeed,
)
from support.profiles import inclusive

PLACE_ORDERS = "Emitter.Scenes.PlaceOrders"
TIME = "2024-02-29T12:34:56.1234567Z"
TEXT = '=1+1,"名"\n\x1b[2J😀'
EXPECTED = [
    (
        "Integers",
        {"i8": -128, "u8": 255, "i16": -(2**15), "u16": 2**16 - 1, "i32": -(2**31)}
        | {"u32": 2**32 - 1, "i64": -(2**63), "u64": 2**64 - 1},
    ),
    ("Reals", {"single": 0.1, "twice": 1e-9 / 3}),
    ("Reals", {"single": "-Infinity", "twice": "NaN"}),
    (
        "Others",
        {"flag": True, "letter": "é", "guid": "00112233-4455-6677-8899-aabbccddeeff"}
        | {"time": TIME, "colour": 2, "text": TEXT},
    ),
    ("Blob", {"_raw": "030000000102ff"}),  # the runtime declares no fields for this
    ("Rare", {}),
    ("Arrays", {"numbers": [1, -2, 3], "reals": [], "bytes": [7, 255]}),
    (
        "Points",
        {"_raw": "0200010000006f006e006500000002000000740077006f00000001000000"},
    ),  # nor this
    ("Flags", {"first": True, "between": 7, "last": False}),
    ("Nested", {"Name": "outer", "Inner": {"X": -5, "Label": "inner"}}),
    ("Money", {"Price": 12.34, "After": 1}),
    ("Moment", {"Time": TIME, "After": 1}),
    ("Switch", {"On": True, "After": 1, "Off": False}),
]


@pytest.fixture(scope="module")
def emitter(tmp_path_factory):
    folder = tmp_path_factory.mktemp("emitter")
    options = ["--artifacts-path", folder, "--output", folder, "--disable-build-servers"]
    succeed(DOTNET["net10"], "build", ROOT / "tests/programs/Emitter", "-c", "Release", *options)
    return folder / "Emitter.dll"


@pytest.fixture(scope="module", params=sorted(DOTNET))
def measured(request, emitter, tmp_path_factory):
    trace = tmp_path_factory.mktemp("measured") / "trace.nettrace"
    options = ["--providers", "Test-Plain,*Test-Rich", "--counters", "Test-Plain,Test.Shop"]
    options += ["--providers", "System.Diagnostics.Metrics:::RefreshInterval=0.5"]
    record(trace, DOTNET[request.param], emitter, "measure", options=options)
    return trace


def assert_fields_are_as_written(trace):
    found = answer("events", trace, "-e", "Test-Plain,Test-Rich,!Order,!EventCounters")
    assert [(row["name"], row["fields"]) for row in found["rows"]] == EXPECTED
    assert found["quality"]["undecoded_events"] == 2


def test_fields_are_as_written(measured):
    assert_fields_are_as_written(measured)


def test_fields_from_dotnet_trace(emitter, trace):
    options = ["-o", trace, "--providers", "Test-Plain:0xFFFFFFFFFFFF:5,Test-Rich:0xFFFFFFFFFFFF:5"]
    succeed(DOTNET_TRACE, "collect", *options, "--", DOTNET["net10"], emitter)
    assert_fields_are_as_written(trace)


def test_text_stays_text(measured):
    selection = ["events", measured, "-e", "Others", "--columns", "text"]
    (row,) = csv.DictReader(io.StringIO(succeed(PERFGLASS, *selection, "--format", "csv").stdout))
    assert row["text"] == "'" + '=1+1,"名"\\x0a\\x1b[2J😀'
    assert "\x1b" not in succeed(PERFGLASS, *selection).stdout


def test_a_selection_has_stacks(measured):
    found = answer("stacks", measured, "-e", "OrderStart", "--where", "number>=90")
    assert found["summary"]["total"] == inclusive(found["rows"], PLACE_ORDERS) == 10
    starts = answer("events", measured, "-e", "Order", "--count-by", "activity_id")["rows"]
    assert [row["count"] for row in starts] == [2] * 100


def test_counters_add_up_to_what_was_measured(measured):
    found = answer("counters", measured)
    assert found["quality"]["notes"] == [] and found["quality"]["undecoded_events"] == 0
    series = {row["label"]: row for row in found["summary"]["series"]}
    expected = {
        "latency": {"kind": "mean", "unit": "ms", "mean": 50.5, "min": 1, "max": 100, "count": 100},
        "sales": {"kind": "rate", "sum": 200},
        "level": {"kind": "gauge", "mean": 42},
        "orders{region=east}": {"kind": "rate", "sum": 30},
        "orders{region=west}": {"source": "Test.Shop", "sum": 70},
        "queue": {"kind": "gauge", "last": 7},
        "temperature": {"unit": "Cel", "mean": -1.5},
        "weight": {"kind": "histogram", "count": 100, "mean": 50.6, "worst_p99": 100.1},
    }
    for label, figures in expected.items():
        assert {name: series[label][name] for name in figures} == pytest.approx(figures, rel=2e-3)
    assert series["working-set"]["min"] > 10
    for point in found["rows"]:
        if point["kind"] == "rate":
            added = point["value"] * point["interval_ms"] / 1000
            assert added == pytest.approx(point["sum"], rel=1e-4)


def test_keywords_and_filters(emitter, trace):
    specs = "Test-Plain:1:Verbose:@EventIDsToDisable=1 2;@EventIDStacksToDisable=6,test-rich"
    done = record(trace, DOTNET["net10"], emitter, options=["--providers", specs])
    assert "test-rich gave no events" in done.stderr
    rows = answer("events", trace, "--stats", "-e", "Test-Plain")["rows"]
    assert sorted(row["id"] for row in rows) == [3, 4, 5, 6]
    rows = answer("stacks", trace, "-e", "Order")["rows"]
    assert inclusive(rows, PLACE_ORDERS) == 100
    assert [row["inclusive"] for row in rows if row["name"] == "BROKEN"] == [100]


def test_a_wrong_spec_runs_nothing(trace, tmp_path):
    done = perfglass("run", "-o", trace, "--providers", "Clr:Jitt", "--", "touch", tmp_path / "ran")
    assert_one_line_error(done, 2, "Jitt", "nearest")
    assert list(tmp_path.iterdir()) == []


def test_the_busiest_second_then_its_thread_then_its_stacks(emitter, trace):
    record(trace, DOTNET["net10"], emitter, "contend")
    waits = [trace, "-e", "Contention/Start"]
    second = answer("events", *waits, "--count-by", "second")["rows"][0]["second"]
    waits += ["--where", f"second={second}"]
    busiest = answer("events", *waits, "--count-by", "tid,thread")["rows"][0]
    assert busiest["thread"] == "Busy" and 10 <= busiest["count"] <= 40
    found = answer("stacks", *waits, "--thread", busiest["tid"])
    assert (
        found["summary"]["total"]
        == inclusive(found["rows"], "Emitter.Scenes.WaitBusily")
        == busiest["count"]
    )


def test_verbose_runtime_events_agree_with_traceevent(dotnet, trace):
    specs = "Clr:All-GCHeapCollect-GCHeapDump-GCAllObjectAllocation,ClrPrivate,.NetTasks"
    record(trace, dotnet, MIX, 0.2, "--warmup", 0, options=["--providers", specs])
    found, equal, differences = compare_with_traceevent(trace)
    assert differences == {} and equal > 100000
    assert found["quality"]["undecoded_events"] == found["quality"]["partly_decoded_events"] == 0

    ours = answer("stacks", trace, "-e", "Exception/Start")
    assert ours["summary"]["total"] == sum(
        row["name"] == "Exception/Start" for row in found["rows"]
    )


def test_stacks_of_events_agree_with_traceevent(trace):
    record(trace, DOTNET["net8"], MIX, 0.3, "--warmup", 0)
    ours, theirs = answer("stacks", trace, "-e", "GC/AllocationTick"), peer("event-stacks", trace)
    assert ours["summary"]["total"] == theirs["total"] > 0
    assert (
        inclusive(ours["rows"], "Mix.Codec.Encode")
        == inclusive(theirs["rows"], "Mix.Codec.Encode")
        > 0
    )
