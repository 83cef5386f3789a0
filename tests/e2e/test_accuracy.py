"""Recordings of programs that measure themselves."""

import json
import os
import re
import shutil

import pytest

from support import product
from support.product import MIX, SPLIT, SPLIT_C, answer, peer, record, succeed
from support.profiles import inclusive, named_managed_percent, stacks
from support.users import AS_NOBODY, copy_for_nobody

# At 8,000 samples, a share's sampling error is 0.55 points, and the limit is over three times that.
SPLIT_OPTIONS = ("--interval", "0.5")
SPLIT_SECONDS = 5


def shares(trace, truth):
    found = answer("stacks", trace, "--thread", truth["tid"])
    assert found["summary"]["total"] == pytest.approx(truth["cpu_ms"], rel=0.03)
    assert found["quality"]["broken_percent"] <= 1 and not found["quality"]["estimated"]
    for function in truth["functions"]:
        ours = 100 * inclusive(found["rows"], function["name"]) / found["summary"]["total"]
        yield ours, function["percent"]


def kernel_percent(trace, truth):
    rows = answer("stacks", trace, "--thread", truth["tid"])["rows"]
    return sum(row["exclusive_percent"] for row in rows if row["name"] == "KERNEL (not sampled)")


@pytest.fixture(params=["c", "net8", "net10"])
def split(request):
    return [SPLIT_C] if request.param == "c" else [product.DOTNET[request.param], SPLIT]


def test_shares(split, trace):
    truth = json.loads(record(trace, *split, SPLIT_SECONDS, options=SPLIT_OPTIONS).stdout)
    loop, system, allocation = shares(trace, truth)
    assert loop[0] == pytest.approx(loop[1], abs=2)
    # Unless we are root, the system calls are under KERNEL (not sampled).
    unseen = kernel_percent(trace, truth)
    assert system[0] + unseen == pytest.approx(system[1], abs=2)
    assert allocation[0] == pytest.approx(allocation[1], abs=2)


def test_shares_without_root(split, open_folder):
    trace = open_folder / "trace.nettrace"
    recorder = [shutil.copy(product.PERFGLASS, open_folder)]
    if os.geteuid() == 0:
        recorder, split = [*AS_NOBODY, *recorder], copy_for_nobody(split, open_folder)
    command = [*recorder, "run", "-o", trace, *SPLIT_OPTIONS, "--", *split, SPLIT_SECONDS]
    environment = {**os.environ, "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
    done = succeed(*command, cwd=open_folder, env=environment)
    truth = json.loads(done.stdout)

    assert "perf_event_paranoid" in done.stderr
    loop, system, allocation = shares(trace, truth)
    unseen = kernel_percent(trace, truth)
    assert loop[0] == pytest.approx(loop[1], abs=2)
    assert allocation[0] == pytest.approx(allocation[1], abs=2)
    assert system[0] + unseen == pytest.approx(system[1], abs=2)
    # The kernel's own split of user and system time is sampled too, and more coarsely.
    assert unseen == pytest.approx(100 * truth["system_ms"] / truth["cpu_ms"], abs=5)


@pytest.fixture(scope="module", params=sorted(product.DOTNET))
def mix(request, tmp_path_factory):
    trace = tmp_path_factory.mktemp("mix") / "mix.nettrace"
    done = record(trace, product.DOTNET[request.param], MIX, 5, "--threads", 2)
    return trace, json.loads(done.stdout)


def lacks_known_caller(frames, truth):
    def holds(method, frame):
        return f"!{method}(" in frame

    for pair in truth["callers"]:
        for caller, frame in zip(frames, frames[1:]):
            is_known = holds(pair["caller"], caller) or holds(pair["method"], caller)
            if holds(pair["method"], frame) and not is_known:
                return True
    if not any(holds(truth["worker_root"], frame) for frame in frames):
        return False
    for pair in truth["ancestors"]:
        first = next((i for i, f in enumerate(frames) if re.search(pair["pattern"], f)), None)
        if first is not None and not any(holds(pair["ancestor"], f) for f in frames[:first]):
            return True
    return False


def test_stacks_are_whole_and_named(mix):
    trace, truth = mix
    found = answer("stacks", trace)
    weighted = list(stacks(trace))
    total = found["summary"]["total"]
    lacking = sum(weight for frames, weight in weighted if lacks_known_caller(frames, truth))
    throws = [
        (frames, weight)
        for frames, weight in weighted
        if any(
            re.search(r"!(Mix\.Payment\.Reserve\(|System\.Runtime\.EH\.|_Unwind_)", f)
            for f in frames
        )
    ]
    lacking_in_throws = sum(w for frames, w in throws if lacks_known_caller(frames, truth))
    print(
        f"broken {found['quality']['broken_percent']:.2f}%, lacking {100 * lacking / total:.2f}%, "
        f"in throws {lacking_in_throws:.0f} of {sum(w for _, w in throws):.0f}, "
        f"named {named_managed_percent(weighted):.2f}%"
    )

    assert total == pytest.approx(truth["total_cpu_ms"], rel=0.06)
    assert found["quality"]["lost_events"] == 0
    assert found["quality"]["broken_percent"] <= 1
    assert lacking <= 0.02 * total
    assert throws and lacking_in_throws <= 0.1 * sum(weight for _, weight in throws)
    assert named_managed_percent(weighted) >= 98


def test_traceevent_shows_the_same_hot_methods(mix):
    trace, _ = mix
    ours = answer("stacks", "--source", "samples", trace)
    theirs = peer("cpu", trace)
    assert theirs["total"] == ours["summary"]["total"]

    def hottest(rows, column):
        named = {}
        for row in rows:
            name = row["name"].lower()
            if "!" in name and not name.endswith("!?") and "coreclr!stub" not in name:
                named[name] = named.get(name, 0) + row[column]
        return named, sorted(named, key=named.get, reverse=True)[:40]

    for column in ("exclusive", "inclusive"):
        our_counts, top = hottest(ours["rows"], column)
        their_counts, _ = hottest(theirs["rows"], column)
        assert {n: their_counts.get(n) for n in top} == {n: our_counts[n] for n in top}


def test_traceevent_counts_the_same_events(mix):
    trace, _ = mix

    def counts(rows):
        return {(row["provider"], row["id"]): row["count"] for row in rows}

    ours, theirs = answer("events", "--stats", trace), peer("events", trace)
    assert theirs["lost"] == 0
    assert counts(theirs["rows"]) == counts(ours["rows"])
    names = {row["name"] for row in ours["rows"]}
    wanted = {"GC/Start", "Exception/Start", "Method/JittingStarted", "EventCounters"}
    assert wanted | {"ThreadPoolWorkerThread/Start"} <= names
    assert names & {"GC/AllocationTick", "AllocationSampling/AllocationSampled"}
