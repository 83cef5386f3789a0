"""What grew between live snapshots of Leak, as docs/heap.md shows it."""

import pytest

from support.leak import running_leak
from support.product import DOTNET, PERFGLASS
from support.product import answer, assert_one_line_error, perfglass, record, succeed


@pytest.fixture(scope="module", params=sorted(DOTNET))
def series(request, tmp_path_factory):
    """Three snapshots, and what the service held at each."""
    folder = tmp_path_factory.mktemp("series")
    files, truths = [folder / f"{i}.gcdump" for i in range(3)], []
    with running_leak(request.param, "steps") as leak:
        for path in files:
            truths.append(leak.grow())
            succeed(PERFGLASS, "snapshot", leak.pid, "-o", path)
    return files, truths


def test_the_leak_is_first_by_type_path_and_retainer(series):
    (before, _, after), (base, _, test) = series
    field = f"[static var {test['field']}]"
    by_type, by_path, by_retainer = (
        answer("diff", before, after, "--view", view)["rows"][0]
        for view in ["types", "paths", "retained"]
    )
    assert by_type["name"].endswith("!" + test["type"])
    assert (by_path["root"], by_retainer["name"]) == (field, field)
    assert by_path["exclusive"] == test["bytes"] - base["bytes"]
    assert by_path["exclusive_count"] == test["count"] - base["count"]


def test_a_leak_rises_at_every_step(series):
    files, truths = series
    first = answer("diff", *files, "--view", "paths")["rows"][0]
    assert (first["series"], first["rises"]) == ([truth["bytes"] for truth in truths], 2)


def test_files_in_the_wrong_order_are_pointed_out(series):
    (before, _, after), _ = series
    backward = answer("diff", after, before)
    assert backward["summary"]["total"] == -answer("diff", before, after)["summary"]["total"] < 0
    assert "not in the order" in backward["quality"]["notes"][0]


def test_what_is_not_a_snapshot_is_named(series, trace):
    (before, *_), _ = series
    record(trace, "true")
    assert_one_line_error(perfglass("diff", before), 2, "two files")
    assert_one_line_error(perfglass("diff", trace, before), 1, str(trace), "holds none")
    assert_one_line_error(perfglass("diff", before, "gone.gcdump"), 1, "gone.gcdump")
