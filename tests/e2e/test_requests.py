"""Requests to a service that measures each of them."""

import json

import pytest

from support.product import DOTNET, DOTNET_TRACE, SHOP, answer, assert_one_line_error, perfglass
from support.product import record, succeed
from support.profiles import exclusive, inclusive, stacks

WARM_UP_REQUESTS = 4


def receipts_of(stdout):
    truth = next(json.loads(line) for line in stdout.splitlines() if line[:1] == "{")
    return truth, {f"GET {each['path']}": each for each in truth["requests"][WARM_UP_REQUESTS:]}


def listed(trace):
    return {row["name"]: row for row in answer("requests", trace, "--view", "list")["rows"]}


def assert_each_has_its_own_time(rows, receipts):
    # The server's own work around a request is not in its receipt.
    excess = sorted(rows[name]["ms"] - receipt["ms"] for name, receipt in receipts.items())
    assert len(excess) == 40 and excess[0] > 0 and excess[len(excess) * 9 // 10] < 10


@pytest.fixture(scope="module", params=sorted(DOTNET))
def shop(request, tmp_path_factory):
    trace = tmp_path_factory.mktemp("shop") / "shop.nettrace"
    done = record(trace, DOTNET[request.param], SHOP, options=["--thread-time"])
    return trace, *receipts_of(done.stdout)


def test_overlapping_requests_get_their_own_time(shop):
    trace, _, receipts = shop
    rows = listed(trace)
    assert_each_has_its_own_time(rows, receipts)
    for name, receipt in receipts.items():
        row = rows[name]
        parts = sum(row[f"{part}_ms"] for part in ("cpu", "blocked", "ready", "await"))
        assert row["ms"] - 0.01 <= parts <= 1.1 * row["ms"] + 10
        assert row["cpu_ms"] == pytest.approx(receipt["cpu_ms"], rel=0.1, abs=5)
        if receipt["sleep_ms"]:
            assert row["blocked_ms"] == pytest.approx(int(name.split("/")[-1]), abs=2)
        if "stock" in name:
            assert row["await_ms"] + row["ready_ms"] == pytest.approx(receipt["await_ms"], abs=10)


def test_totals(shop):
    trace, truth, _ = shop
    found = answer("requests", trace)
    summary = found["summary"]
    assert (summary["count"], summary["failed"]) == (len(truth["requests"]), 1)
    assert [row["name"] for row in summary["unfinished_requests"]] == ["GET /support"]
    assert summary["slowest"][0]["ms"] == summary["max_ms"]
    assert {row["name"]: row["count"] for row in summary["routes"]} == {
        "GET /stock/{id}": 21,
        "GET /price/{id}": 11,
        "GET /invoice/{id}": 11,
        "GET /refund": 1,
    }
    assert sum(row["count"] for row in found["rows"]) == summary["count"]
    # The load generator is in the trace too.
    service = answer("info", trace, "--process", truth["pid"])["rows"][0]
    assert sum(row["cpu_ms"] for row in found["rows"]) == pytest.approx(service["cpu_ms"], abs=5)
    assert answer("requests", trace, "--route", "invoice")["summary"]["count"] == 11


def test_stacks_of_one_request(shop):
    trace, _, receipts = shop
    row, receipt = listed(trace)["GET /price/38"], receipts["GET /price/38"]
    rows = answer("stacks", trace, "--request", row["number"])["rows"]
    assert exclusive(rows, "CPU_TIME") == pytest.approx(row["cpu_ms"])
    assert exclusive(rows, "AWAIT_TIME") == pytest.approx(row["await_ms"])
    assert [each["name"] for each in rows if each["name"].startswith("Activity")] == [
        "Activity GET /price/{id}"
    ]
    assert inclusive(rows, "Shop.Routes.ComputeDiscounts") > 0.9 * receipt["cpu_ms"]
    assert_one_line_error(perfglass("stacks", trace, "--request", 999), 2, "no request 999")


def test_tasks_are_under_the_code_that_started_them(shop):
    trace, truth, _ = shop
    selection = ("--source", "task-time", "--process", truth["pid"])
    computing = list(stacks(trace, *selection, "--include", "ComputeDiscounts"))
    stitched = sum(
        ms
        for frames, ms in computing
        if "STARTING TASK" in frames and any("<Quote>d__" in f for f in frames)
    )
    assert stitched > 0.95 * sum(ms for _, ms in computing)
    awaited = answer("stacks", trace, *selection, "--include", "AskWarehouse;AWAIT_TIME")
    assert awaited["summary"]["total"] == pytest.approx(
        sum(each["await_ms"] for each in truth["requests"]), rel=0.02
    )


def test_exceptions(shop):
    trace, truth, _ = shop
    rows = answer("stacks", trace, "--source", "exceptions", "--include", "Shop.Routes")["rows"]
    assert exclusive(rows, "Throw(System.InvalidOperationException) No refunds.") == 1


def test_the_default_profile_times_requests_and_shows_starvation(trace):
    truth, _ = receipts_of(record(trace, DOTNET["net10"], SHOP, "rush").stdout)
    found = answer("requests", trace)
    assert found["summary"]["count"] == len(truth["requests"])
    assert found["summary"]["max_ms"] == pytest.approx(
        max(r["ms"] for r in truth["requests"]), abs=50
    )
    assert found["summary"]["starvations"] == sum(row["starvations"] for row in found["rows"]) > 0
    assert found["summary"]["slowest"][0]["cpu_ms"] is None


def test_a_trace_from_dotnet_trace(trace):
    providers = [
        "Microsoft-DotNETCore-SampleProfiler",
        "Microsoft.AspNetCore.Hosting",
        "System.Threading.Tasks.TplEventSource:0x400C3:5",
    ]
    shop = [DOTNET["net10"], SHOP]
    collect = [DOTNET_TRACE, "collect", "-o", trace, "--show-child-io"]
    _, receipts = receipts_of(
        succeed(*collect, "--providers", ",".join(providers), "--", *shop).stdout
    )
    rows = listed(trace)
    assert_each_has_its_own_time(rows, receipts)
    found = answer("stacks", trace, "--request", rows["GET /stock/480"]["number"])
    assert exclusive(found["rows"], "AWAIT_TIME") == pytest.approx(
        receipts["GET /stock/480"]["await_ms"], abs=10
    )
