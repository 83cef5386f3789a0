"""Who holds the memory in live snapshots of Leak, against what it says that it holds."""

import os
import shlex

import pytest

from support.leak import running_leak
from support.product import DOTNET, DOTNET_GCDUMP, PERFGLASS, answer, succeed

LIST_BYTES = 32
ARRAY_HEADER_BYTES = 24
FIRST_CAPACITY = 1024  # of a List that has had 1,000 items added


def take(leak, path):
    succeed(PERFGLASS, "snapshot", leak.pid, "-o", path)
    return path


def heap(path, view, *options):
    return answer("heap", path, "--view", view, *options)


@pytest.fixture(scope="module", params=sorted(DOTNET))
def service(request, tmp_path_factory):
    """What the leaking service holds, and its heap by us and by dotnet-gcdump."""
    folder = tmp_path_factory.mktemp("service")
    ours, theirs = folder / "our heap.gcdump", folder / "theirs.gcdump"
    with running_leak(request.param, "steps") as leak:
        take(leak, ours)
        succeed(DOTNET_GCDUMP, "collect", "-p", leak.pid, "-o", theirs)
        return leak.truth, ours, theirs


def test_the_field_retains_what_the_program_counts(service):
    truth, *files = service
    retained = truth["bytes"] + LIST_BYTES + ARRAY_HEADER_BYTES + 8 * FIRST_CAPACITY
    for path in files:
        first = heap(path, "suspects")["rows"][0]
        assert first["sentence"].startswith(f"The static field {truth['field']} holds 1.0 MB (")
        assert first["sentence"].endswith(", mostly 1,000 System.Int32[] in a List<Int32[]>.")
        assert (first["count"], first["bytes"]) == (truth["count"], truth["bytes"])
        assert first["retained_bytes"] == retained
        (field,) = heap(path, "retained", "--type", first["root"])["rows"]
        assert field["retained_bytes"] == retained
        held = heap(path, "roots", "--type", first["name"])["rows"][0]
        assert (held["root"], held["count"]) == (first["root"], truth["count"])


def test_a_narrow_terminal_gets_the_sentence_and_a_command_that_works(service):
    truth, path, _ = service
    first = heap(path, "suspects")["rows"][0]
    narrow = {**os.environ, "COLUMNS": "50"}
    text = succeed(PERFGLASS, "heap", path, "--view", "suspects", env=narrow).stdout
    assert first["sentence"] in " ".join(text.split())
    assert first["command"] in text.splitlines()
    evidence = answer(*shlex.split(first["command"])[1:])
    assert evidence["rows"][0]["bytes"] == truth["bytes"]


@pytest.mark.parametrize("runtime", sorted(DOTNET))
def test_a_linked_list_has_one_whole_path(runtime, tmp_path):
    with running_leak(runtime, "list", 50_000) as leak:
        path, truth = take(leak, tmp_path / "list.gcdump"), leak.truth
    first = heap(path, "suspects")["rows"][0]
    assert first["sentence"].endswith(", mostly 50,000 Leak.Single in a chain.")
    assert (first["root"], first["retained_bytes"]) == ("[static var Head]", truth["bytes"])
    (row,) = heap(path, "roots", "--type", first["name"])["rows"]
    assert [step["repeats"] for step in row["path"]] == [1, truth["count"]]
    text = succeed(PERFGLASS, "heap", path, "--view", "roots", "--object", row["object"]).stdout
    assert "×50,000" in text and len(text.splitlines()) < 12
