"""Other people's traces, against the answers that TraceEvent gave for them."""

import json
import os
import random
from collections import Counter
from pathlib import Path

import pytest

from support.product import answer, perfglass

CORPUS = os.environ.get("PERFGLASS_CORPUS")
FILES = sorted(Path(CORPUS, "nettrace").iterdir()) if CORPUS else []

pytestmark = pytest.mark.skipif(not FILES, reason="PERFGLASS_CORPUS is not set")


def expected(path):
    return json.loads(Path(CORPUS, "expected", f"{path.name}.json").read_text())


def each(files):
    return pytest.mark.parametrize("path", files, ids=lambda path: path.name)


SAMPLED = [path for path in FILES if "samples" in expected(path)]


@each(FILES)
def test_events(path):
    truth = expected(path)
    found = answer("events", "--stats", path)
    assert found["summary"]["events"] == truth["events"]
    assert found["quality"]["lost_events"] == truth["lost_events"]
    assert not found["quality"]["truncated"] and found["quality"]["first_damage"] is None
    assert found["quality"]["damaged_events"] == 0

    def counts(rows):
        return sum((Counter({(r["provider"], r["id"]): r["count"]}) for r in rows), Counter())

    assert counts(found["rows"]) == counts(truth["event_counts"])


@each(SAMPLED)
def test_samples(path):
    truth = expected(path)["samples"]
    found = answer("stacks", "--source", "samples", path)
    assert found["summary"]["total"] == truth["total"]
    for column in ("exclusive", "inclusive"):
        ours = Counter()
        for row in found["rows"]:
            module, bang, method = row["name"].partition("!")
            ours[module.lower() + bang + method] += row[column]
        assert {name: ours[name] for name in truth[column]} == truth[column]


@each(SAMPLED)
def test_cpu_is_an_estimate_without_waits(path):
    found = answer("stacks", path)
    assert found["quality"]["estimated"]
    hot = [row["name"] for row in found["rows"] if row["exclusive_percent"] > 5]
    assert not [name for name in hot if "Thread.Sleep" in name or "WaitHandle.Wait" in name]
    assert not [row for row in found["rows"] if "PollGC" in row["name"] and row["exclusive"]]
    wall_clock = answer("stacks", "--source", "thread-time", path)
    assert found["summary"]["total"] <= wall_clock["summary"]["total"] + 0.001


@each([path for path in FILES if path not in SAMPLED])
def test_missing_samples_are_not_zero(path):
    found = answer("stacks", path)
    assert found["summary"]["total"] is None and found["rows"] == []
    assert "perfglass run" in found["quality"]["not_recorded"]


@each(FILES)
def test_a_cut_file_gives_what_it_holds(path, tmp_path):
    whole = path.read_bytes()
    cuts = sorted(random.Random(path.name).sample(range(1, len(whole) * 9 // 10), 4))
    counts = []
    for size in cuts:
        cut = tmp_path / "cut"
        cut.write_bytes(whole[:size])
        done = perfglass("info", cut, "--format", "json")
        if done.returncode == 0:
            found = json.loads(done.stdout)
            counts.append(found["summary"]["events"])
            assert found["quality"]["truncated"] or counts[-1] == expected(path)["events"]
        else:
            assert size < 1000, done.stderr
            assert done.returncode == 1 and done.stderr.count("\n") == 1
    assert counts == sorted(counts)


@each([path for path in FILES if "jit" in expected(path)])
def test_jit(path):
    truth, summary = expected(path)["jit"], answer("jit", path)["summary"]
    assert summary["count"] == truth["count"]
    assert summary["total_ms"] == pytest.approx(truth["total_ms"], rel=1e-4)


@each(FILES)
def test_waits_and_requests_agree_with_the_counts_of_their_events(path):
    counts = Counter()
    for row in expected(path)["event_counts"]:
        counts[row["name"]] += row["count"]
    locks = answer("locks", path)["summary"]
    assert (locks["contentions"] or 0) == max(counts["Contention/Start"], counts["Contention/Stop"])
    assert not locks["deadlocks"]
    throws = answer("stacks", path, "--source", "exceptions")["summary"]["total"]
    assert (throws or 0) == counts["Exception/Start"]
    if counts["Order/Stop"]:
        orders = answer("requests", path, "--activity", "order")["summary"]
        assert orders["count"] == counts["Order/Stop"]
        stacks = answer("stacks", path, "--activity", "order")["summary"]
        assert stacks["total"] == pytest.approx(orders["routes"][0]["total_ms"])
