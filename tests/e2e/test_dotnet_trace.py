"""Traces from dotnet-trace, whose sampler also samples sleeping threads."""

import json

import pytest

from support.product import DOTNET, DOTNET_TRACE, SPLIT, answer, peer, succeed
from support.profiles import inclusive

SECONDS = 3
SLEEPERS = 4


@pytest.fixture(scope="module", params=sorted(DOTNET))
def split(request, tmp_path_factory):
    trace = tmp_path_factory.mktemp("split") / "trace.nettrace"
    command = [DOTNET[request.param], SPLIT, SECONDS]
    done = succeed(DOTNET_TRACE, "collect", "-o", trace, "--show-child-io", "--", *command)
    return trace, next(json.loads(line) for line in done.stdout.splitlines() if line[:1] == "{")


def test_cpu_leaves_out_the_sleepers(split):
    trace, _ = split
    found = answer("stacks", trace)
    assert found["quality"]["estimated"]
    assert not [row for row in found["rows"] if "Thread.Sleep" in row["name"]]
    assert not [row for row in found["rows"] if "PollGC" in row["name"]]
    assert inclusive(found["rows"], "Split.Program.RunRounds") > 0.8 * found["summary"]["total"]


def test_thread_time_is_wall_clock_time(split):
    trace, truth = split
    found = answer("stacks", trace, "--source", "thread-time")
    assert not found["quality"]["estimated"]
    assert "Thread.Sleep" in found["rows"][0]["name"]
    assert found["rows"][0]["exclusive"] == pytest.approx(SLEEPERS * SECONDS * 1000, rel=0.1)
    worker = answer("stacks", trace, "--source", "thread-time", "--thread", truth["tid"])
    assert worker["summary"]["total"] == pytest.approx(SECONDS * 1000, rel=0.05)


def test_thread_time_agrees_with_traceevent(split):
    trace, _ = split
    ours, theirs = answer("stacks", trace, "--source", "thread-time"), peer("thread-time", trace)
    for method in ("Split.Program.RunRounds", "Split.Work.SpinLoop", "Split.Work.CopyAndRead"):
        expected = inclusive(theirs["rows"], method)
        assert inclusive(ours["rows"], method) == pytest.approx(expected, rel=0.01, abs=5)
