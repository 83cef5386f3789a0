"""Collections and allocations in other people's traces, against TraceEvent's answers."""

import pytest

from support.product import answer
from test_nettrace import FILES, each, expected

pytestmark = pytest.mark.skipif(not FILES, reason="PERFGLASS_CORPUS is not set")


@each(FILES)
def test_collections(path):
    truth = expected(path).get("gc")
    found = answer("gc", path)
    if not truth:
        # Only the collector's own events show that a collection would have been recorded.
        names = [row["name"] for row in expected(path)["event_counts"]]
        is_recorded = any(name.startswith("GC/") for name in names)
        assert found["summary"]["count"] == (0 if is_recorded else None) and found["rows"] == []
        return
    assert found["summary"]["count"] == truth["count"]
    assert found["summary"]["total_pause_ms"] == pytest.approx(truth["total_pause_ms"], rel=0.01)
    assert truth["rows"]
    for ours, theirs in zip(found["rows"], truth["rows"]):
        assert ours["pause_ms"] == pytest.approx(theirs.pop("pause_ms"), rel=0.01, abs=0.01)
        assert {column: ours[column] for column in theirs} == theirs


@each(FILES)
def test_allocations(path):
    truth = expected(path).get("alloc")
    found = answer("stacks", "--source", "alloc", path)
    if not truth:
        assert found["summary"]["total"] is None and found["quality"]["not_recorded"]
        return
    assert found["summary"]["total"] == truth["bytes"]
    ours = {row["name"]: row["inclusive"] for row in found["rows"]}
    assert {name: ours[f"Type {name}"] for name in truth["types"]} == truth["types"]
