"""Locks and deadlocks, in programs that measure their own waits."""

import json
import subprocess

import pytest

from support.product import CONTEND, DEADLOCK, DOTNET, DOTNET_TRACE, MIX, PERFGLASS
from support.product import answer, assert_one_line_error, peer, perfglass, record, succeed
from support.profiles import inclusive


@pytest.fixture(scope="module", params=sorted(DOTNET))
def bank(request, tmp_path_factory):
    trace = tmp_path_factory.mktemp("bank") / "bank.nettrace"
    truth = json.loads(record(trace, DOTNET[request.param], CONTEND, "bank").stdout)
    return trace, {thread["name"]: thread for thread in truth["threads"]}, truth["contentions"]


def test_lock_time_is_what_the_threads_measured(bank):
    trace, threads, contentions = bank
    found = answer("locks", trace, "--view", "threads")
    rows = [row for row in found["rows"] if row["name"] in threads]
    assert sum(row["count"] for row in rows) == pytest.approx(contentions, abs=2)
    for name in ("teller-1", "teller-2", "teller-3", "auditor"):
        (row,) = [row for row in rows if row["name"] == name]
        assert row["wait_ms"] == pytest.approx(threads[name]["lock_ms"], rel=0.02, abs=10)
    assert found["summary"]["deadlocks"] == []


def test_waits_by_lock_and_owner(bank):
    trace, threads, _ = bank
    ledger, archive = answer("locks", trace)["rows"][:2]
    assert "Bank.Deposit" in ledger["name"] and "Bank.CheckRecord" in archive["name"]
    stacks = answer("stacks", trace, "--lock", archive["lock"])
    assert stacks["summary"]["total"] == pytest.approx(archive["wait_ms"])
    assert not [row for row in stacks["rows"] if "Deposit" in row["name"]]
    owners = answer("locks", trace, "--view", "owners", "--thread", "auditor")["rows"]
    assert owners[0]["tid"] == threads["archivist"]["tid"]
    assert_one_line_error(perfglass("stacks", trace, "--lock", "0x1"), 2, "no thread waited")


def test_from_the_worst_second_to_its_thread_and_stacks(bank):
    trace, threads, _ = bank
    second = answer("locks", trace, "--view", "intervals", "--sort", "count")["rows"][0]
    during = ("--from", second["from_ms"], "--to", second["to_ms"])
    rows = answer("locks", trace, "--view", "threads", "--sort", "count", *during)["rows"]
    assert rows[0]["tid"] == threads["auditor"]["tid"]
    assert sum(row["count"] for row in rows) == second["count"]
    assert sum(row["wait_ms"] for row in rows) == pytest.approx(second["wait_ms"])
    found = answer("stacks", trace, "--source", "contention", "--thread", rows[0]["tid"], *during)
    assert inclusive(found["rows"], "Contend.Bank.CheckRecord") == pytest.approx(rows[0]["wait_ms"])


def test_contention_agrees_with_traceevent(bank):
    trace, _, _ = bank
    ours, theirs = answer("stacks", trace, "--source", "contention"), peer("contention", trace)
    for method in ("Contend.Bank.Deposit", "Contend.Bank.CheckRecord"):
        expected = inclusive(theirs["rows"], method)
        assert inclusive(ours["rows"], method) == pytest.approx(expected, rel=1e-4)


def test_spinning_is_labelled_and_is_no_deadlock(dotnet, trace):
    truth = json.loads(record(trace, dotnet, CONTEND, "spin").stdout)["threads"]
    found = answer("stacks", trace, "--include", "counter-")
    share = 100 * sum(each["lock_cpu_ms"] for each in truth) / sum(each["cpu_ms"] for each in truth)
    print(f"spinning: {found['summary']['lock_spin_percent']:.1f}% of a true {share:.1f}%")
    assert found["summary"]["lock_spin_percent"] == pytest.approx(share, abs=3, rel=0.25)
    labelled = sum(row["inclusive_percent"] for row in found["rows"] if row["name"] == "LOCK_SPIN")
    assert labelled == pytest.approx(found["summary"]["lock_spin_percent"])
    assert answer("locks", trace)["summary"]["deadlocks"] == []


@pytest.mark.parametrize(
    "runtime, seats, options", [("net8", 2, []), ("net10", 4, []), ("net10", 2, ["--lock"])]
)
def test_a_deadlock_is_named(trace, runtime, seats, options):
    truth = json.loads(record(trace, DOTNET[runtime], DEADLOCK, seats, 0.6, *options).stdout)
    summary = answer("locks", trace)["summary"]
    (cycle,) = summary["deadlocks"]
    ring = truth["ring"]
    assert {each["tid"]: each["owner_tid"] for each in cycle} == dict(
        zip(ring, ring[1:] + ring[:1])
    )
    assert all(any("Program.Dine" in frame for frame in each["stack"]) for each in cycle)
    assert [(each["tid"], each["owner_tid"]) for each in summary["waiting"]] == [
        (truth["behind"], ring[0])
    ]
    text = succeed(PERFGLASS, "locks", trace).stdout
    assert f"Deadlock of {seats} threads" in text and f"held by thread {ring[1]}" in text


@pytest.mark.parametrize("options", [[], ["--lock"]])
def test_a_timeout_is_no_deadlock(trace, options):
    truth = json.loads(
        record(trace, DOTNET["net10"], DEADLOCK, 2, 1, "--impatient", *options).stdout
    )
    assert answer("locks", trace)["summary"]["deadlocks"] == []
    waited = answer("locks", trace, "--thread", truth["ring"][0])["summary"]["wait_ms"]
    assert 195 < waited < 300


def test_a_deadlock_from_before_the_recording(dotnet, trace):
    with subprocess.Popen([dotnet, DEADLOCK, "2", "60"], stdout=subprocess.PIPE) as target:
        try:
            truth = json.loads(target.stdout.readline())
            collect = [DOTNET_TRACE, "collect", "-p", target.pid, "-o", trace]
            providers = "Microsoft-DotNETCore-SampleProfiler,Microsoft-Windows-DotNETRuntime:0x4000"
            succeed(*collect, "--providers", providers, "--duration", "00:00:01")
        finally:
            target.kill()
    found = answer("locks", trace)
    assert found["summary"]["deadlocks"] is None
    stuck = {each["tid"]: each for each in found["summary"]["stuck"]}
    assert set(stuck) == {*truth["ring"], truth["behind"]}
    assert all(each["owner_tid"] is None for each in stuck.values())
    assert any("Program.Dine" in frame for frame in stuck[truth["ring"][0]]["stack"])
    assert any("were not recorded" in note for note in found["quality"]["notes"])


def test_what_was_not_recorded_is_not_zero(trace):
    record(trace, DOTNET["net10"], MIX, 0.1, "--warmup", 0, options=["--profile", "cpu"])
    found = answer("locks", trace)
    assert found["summary"]["contentions"] is None and found["summary"]["deadlocks"] is None
    assert "perfglass run" in found["quality"]["not_recorded"]
    assert answer("requests", trace)["summary"]["count"] is None
    for source in ("contention", "wait", "exceptions", "thread-time", "task-time", "request-time"):
        found = answer("stacks", trace, "--source", source)
        assert (
            found["summary"]["total"] is None
            and "perfglass run" in found["quality"]["not_recorded"]
        )
    summary = answer("stacks", trace)["summary"]
    assert summary["gc_percent"] is None and summary["lock_spin_percent"] is None
    assert summary["jit_percent"] > 0


def test_threads_of_a_pid_namespace_have_our_ids(trace):
    container = ["unshare", "--user", "--map-root-user", "--pid", "--fork", "--mount-proc"]
    record(trace, *container, DOTNET["net10"], DEADLOCK, 2, 0.6)
    (cycle,) = answer("locks", trace)["summary"]["deadlocks"]
    assert {each["name"] for each in cycle} == {"diner-0", "diner-1"}


def test_a_process_whose_runtime_was_not_recorded(trace):
    both = '"$@" 2 0 >/dev/null; DOTNET_EnableDiagnostics=0 "$@" 2 0.3'
    done = record(trace, "sh", "-c", both, "sh", DOTNET["net10"], DEADLOCK)
    hidden = ("--process", json.loads(done.stdout)["pid"])
    assert answer("locks", trace)["summary"]["contentions"] > 0
    assert answer("locks", trace, *hidden)["summary"]["deadlocks"] is None
    assert answer("jit", trace, *hidden)["summary"]["count"] is None
    assert answer("stacks", trace, *hidden)["summary"]["gc_percent"] is None
    assert answer("stacks", trace, "--source", "alloc", *hidden)["summary"]["total"] is None
