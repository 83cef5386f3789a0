"""Other people's heap snapshots, against the answers that PerfView's libraries gave for them."""

import json
import os
import subprocess
import zipfile
from pathlib import Path

import pytest

from support.product import PERFGLASS, answer, assert_one_line_error, perfglass

CORPUS = os.environ.get("PERFGLASS_CORPUS")
FILES = sorted(Path(CORPUS, "gcdump").iterdir()) if CORPUS else []

pytestmark = pytest.mark.skipif(not FILES, reason="PERFGLASS_CORPUS is not set")


@pytest.fixture
def from_perfview():
    return Path(CORPUS, "gcdump", "test2.gcdump")


@pytest.fixture
def from_dotnet_gcdump():
    return Path(CORPUS, "gcdump", "clrscope.gcdump")


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_types(path):
    truth = json.loads(Path(CORPUS, "expected", f"{path.name}.json").read_text())["heap"]
    found = answer("heap", path)
    assert found["summary"]["nodes"] == truth["nodes"]
    assert found["summary"]["bytes"] == truth["scaled_bytes"]
    assert found["quality"]["estimated"] == truth["sampled"]
    assert not found["quality"]["partial"]
    rows = {row["name"]: row for row in found["rows"]}
    for expected in truth["types"]:
        assert {key: rows[expected["name"]][key] for key in expected} == expected
    largest = [row["bytes"] for row in found["rows"][: len(truth["types"])]]
    assert largest == [row["bytes"] for row in truth["types"]]


def test_generations_hold_every_object(from_perfview):
    for row in answer("heap", from_perfview)["rows"]:
        by_generation = sum(value for key, value in row.items() if key.endswith("_bytes"))
        assert by_generation == row["bytes"] or row["name"].startswith("["), row


def test_info(from_perfview, from_dotnet_gcdump):
    summary = answer("info", from_perfview)["summary"]
    assert summary["format"] == "gcdump" and summary["version"] == 10
    assert summary["process"] == "WpfApplication2" and summary["bytes"] == 4147128
    assert summary["taken_at"] == "2014-05-19T12:36:33" and summary["sampled"] is False
    summary = answer("info", from_dotnet_gcdump)["summary"]
    assert summary["tool"] == "dotnet-gcdump"
    assert summary["taken_at"] is None and summary["pid"] is None


@pytest.mark.parametrize(
    "view",
    ["stacks --source cpu", "timeline", "events", "counters", "gc", "jit", "locks", "requests"],
)
def test_views_of_events_point_to_heap(from_dotnet_gcdump, view):
    quality = answer(*view.split(), from_dotnet_gcdump)["quality"]
    assert "heap snapshot" in quality["not_recorded"]
    assert "`perfglass heap`" in quality["not_recorded"]


def test_zipped_and_piped(from_perfview, tmp_path):
    plain = answer("heap", from_perfview)
    archive = tmp_path / "heap.zip"
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as out:
        out.write(from_perfview, "heap")
    assert answer("heap", archive) == plain

    command = [PERFGLASS, "heap", "-", "--format", "json"]
    piped = subprocess.run(command, input=from_perfview.read_bytes(), capture_output=True)
    assert json.loads(piped.stdout) == plain


def test_a_zip_that_fails_its_checksum_is_refused(from_dotnet_gcdump, tmp_path):
    archive = tmp_path / "heap.zip"
    with zipfile.ZipFile(archive, "w") as out:
        out.write(from_dotnet_gcdump, "heap")
    archive.write_bytes(archive.read_bytes().replace(b"System.String", b"System.Strong"))
    assert_one_line_error(perfglass("heap", archive), 1, "zip archive")


def test_cut(from_perfview, tmp_path):
    whole, cut = from_perfview.read_bytes(), tmp_path / "cut.gcdump"
    cut.write_bytes(whole[:1_500_000])
    assert_one_line_error(perfglass("heap", cut), 1, cut, "cut short at offset 1500000")

    cut.write_bytes(whole[:2_500_000])
    found = answer("heap", cut)
    assert found["summary"]["bytes"] == 4147128
    assert "cut short at offset 2500000" in found["quality"]["partial_cause"]
    assert "multipliers" in found["quality"]["partial_cause"]


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_suspects_are_parts_of_the_heap(path):
    found = answer("heap", path, "--view", "suspects")
    sizes = [row["retained_bytes"] for row in found["rows"]]
    assert sizes == sorted(sizes, reverse=True)
    assert 0 < sum(sizes) <= found["summary"]["bytes"]


def test_a_local_variable_is_a_suspect(from_dotnet_gcdump):
    assert answer("heap", from_dotnet_gcdump, "--view", "suspects")["rows"][0]["sentence"] == (
        "A local variable holds 1.2 MB (94% of the heap), mostly 1,088 System.Byte[] held by "
        "1,088 TestApp.TestObject in a List<Object>."
    )


def test_fields_retain_despite_the_frameworks_arrays_of_statics(from_perfview):
    field = "[static var System.Enum.enumSeperatorCharArray]"
    (row,) = answer("heap", from_perfview, "--view", "retained", "--type", field)["rows"]
    (root,) = answer("heap", from_perfview, "--view", "objects", "--type", field)["rows"]
    (held,) = answer("heap", from_perfview, "--view", "references", "--object", root["id"])["rows"]
    referrers = answer("heap", from_perfview, "--view", "referrers", "--object", held["id"])["rows"]
    assert sorted(referrer["holds"] for referrer in referrers) == [False, True]
    assert row["retained_bytes"] == held["bytes"]
