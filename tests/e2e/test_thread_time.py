"""Wall-clock time, in programs that measure their own."""

import json
import os
import shutil
import subprocess

import pytest

from support import product
from support.product import CONTEND, DOTNET, MIX, answer, record, succeed
from support.profiles import exclusive, inclusive, stacks
from support.users import AS_NOBODY, copy_for_nobody

THREAD_TIME = ("--source", "thread-time")
READY = "READIED_TIME (waiting for cpu)"


def assert_accounts_agree(trace, thread, wait_method):
    found = answer("stacks", trace, *THREAD_TIME, "--thread", thread["tid"])
    rows = found["rows"]
    assert found["summary"]["total"] == pytest.approx(thread["wall_ms"], rel=0.02)
    assert exclusive(rows, "CPU_TIME") == pytest.approx(thread["cpu_ms"], rel=0.1, abs=10)
    assert inclusive(rows, "Contend.Bank.Rest") == pytest.approx(thread["sleep_ms"], rel=0.02)
    waited = answer(
        *("stacks", trace, *THREAD_TIME, "--thread", thread["tid"]),
        *("--include", wait_method, "--exclude", "Bank.Rest"),
    )
    assert waited["summary"]["total"] == pytest.approx(thread["lock_ms"], rel=0.02, abs=10)


def test_sleep_and_lock_time(dotnet, trace):
    truth = json.loads(record(trace, dotnet, CONTEND, "bank", options=["--thread-time"]).stdout)
    threads = {thread["name"]: thread for thread in truth["threads"]}
    assert_accounts_agree(trace, threads["teller-1"], "Bank.Deposit")
    if os.geteuid() != 0:
        return
    auditor, archivist = threads["auditor"], threads["archivist"]
    assert_accounts_agree(trace, auditor, "Bank.CheckRecord")
    rows = answer("stacks", trace, "--source", "ready-thread", "--thread", auditor["tid"])["rows"]
    for name in (f"READIED BY TID({archivist['tid']}) archivist", "Bank.Tidy"):
        woken = sum(row["inclusive"] for row in rows if name in row["name"])
        assert 0.5 * auditor["lock_ms"] < woken <= auditor["lock_ms"]


def test_without_root(open_folder):
    trace = open_folder / "trace.nettrace"
    recorder, command = [shutil.copy(product.PERFGLASS, open_folder)], [DOTNET["net10"], CONTEND]
    if os.geteuid() == 0:
        recorder, command = [*AS_NOBODY, *recorder], copy_for_nobody(command, open_folder)
    done = succeed(*recorder, "run", "-o", trace, "--thread-time", "--", *command, cwd=open_folder)
    assert_accounts_agree(trace, json.loads(done.stdout)["threads"][0], "Bank.Deposit")


def test_a_sleeper_waits_for_a_cpu_that_another_program_holds(program, trace):
    one_cpu = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    with subprocess.Popen([*one_cpu, "sh", "-c", "while :; do :; done"]) as rival:
        try:
            napper = [*one_cpu, "chrt", "--batch", 0, program("napper.c")]
            waited_ms = float(record(trace, *napper, options=["--thread-time"]).stdout)
        finally:
            rival.kill()
    rows = answer("stacks", trace, *THREAD_TIME)["rows"]
    # Without root, the wait counts as part of the sleep.
    waits = [READY] if os.geteuid() == 0 else [READY, "BLOCKED_TIME"]
    expected_ms = waited_ms + (0 if os.geteuid() == 0 else 200 * 2)
    assert waited_ms > 50
    assert sum(exclusive(rows, name) for name in waits) == pytest.approx(expected_ms, rel=0.1)


def test_more_threads_than_cpus_wait_for_one_and_for_the_collector(trace):
    count = 3 * os.cpu_count()
    command = [DOTNET["net10"], MIX, 1, "--warmup", 0, "--threads", count]
    record(trace, *command, options=["--thread-time"])
    rows = answer("stacks", trace, *THREAD_TIME)["rows"]
    cpu = answer("stacks", trace)
    total_ms = cpu["summary"]["total"]
    # The unsampled part can be time that a hypervisor took during a switch, which no thread ran.
    sampled_ms = total_ms - exclusive(cpu["rows"], "EXITED (not sampled)")
    assert 0.95 * sampled_ms < exclusive(rows, "CPU_TIME") < 1.05 * total_ms
    assert exclusive(rows, READY) > exclusive(rows, "CPU_TIME") / 2
    paused_ms = answer("gc", trace)["summary"]["total_pause_ms"]
    threads = answer("info", trace)["summary"]["threads"]
    assert 0 < exclusive(rows, "GC_PAUSE") < threads * paused_ms
    assert max(len(frames) for frames, _ in stacks(trace, "--source", "task-time")) < 200
