"""Stacks and names of native programs."""

import re
import shutil

import pytest

from support.product import ROOT, SPLIT_C, answer, record, succeed
from support.profiles import inclusive, stacks


@pytest.fixture(scope="module")
def shapes(program, tmp_path_factory):
    trace = tmp_path_factory.mktemp("shapes") / "trace.nettrace"
    record(trace, program("shapes.cpp"))
    return list(stacks(trace))


def time_under(weighted_stacks, *chain):
    """The time of stacks that hold these functions in this order."""

    def holds(frames):
        functions = iter(frame.partition("!")[2] or frame for frame in frames)
        return all(name in functions for name in chain)

    return sum(weight for frames, weight in weighted_stacks if holds(frames))


@pytest.mark.parametrize(
    "chain",
    [
        ["shapes::Box<double>::open(double const*, int)", "burn()"],
        ["shapes::interrupted()", "raise", "shapes::handler(int)", "burn()"],
        ["shapes::recurse(int)", "burn()"],
        ["shapes::forked()", "burn()"],
    ],
    ids=["template", "signal", "recursion", "fork"],
)
def test_whole_stacks(shapes, chain):
    assert time_under(shapes, "_start", "main", *chain) == pytest.approx(300, rel=0.1)


def test_assembly_without_unwind_rules(shapes):
    assert time_under(shapes, "_start", "main", "shapes::parse_numbers()") > 0.85 * 300


def test_a_stack_beyond_the_copy_is_marked_broken(shapes):
    assert time_under(shapes, "BROKEN", "shapes::recurse(int)") == pytest.approx(300, rel=0.1)
    assert time_under(shapes, "shapes::too_deep()", "burn()") == 0


def test_libraries_that_share_an_address_keep_their_names(program, tmp_path, trace):
    libraries = [tmp_path / f"lib{name}.so" for name in ("alpha", "gamma")]
    for library in libraries:
        flags = ["-O2", "-shared", "-fPIC", f"-DPLUGIN={library.stem[3:]}"]
        succeed("cc", *flags, "-o", library, ROOT / "tests/programs/plugins.c")
    addresses = record(trace, program("plugins.c"), *libraries, libraries[0]).stdout.split()
    assert len(set(addresses)) == 1

    rows = {row["name"]: row["inclusive"] for row in answer("stacks", trace)["rows"]}
    assert rows["libalpha.so!alpha"] == pytest.approx(400, rel=0.1)
    assert rows["libgamma.so!gamma"] == pytest.approx(200, rel=0.1)


def test_names_come_from_a_debug_file_and_stay_without_the_binaries(tmp_path, trace):
    folder = tmp_path / "a folder"
    folder.mkdir()
    succeed("objcopy", "--only-keep-debug", SPLIT_C, folder / "app.debug")
    succeed("objcopy", "-S", f"--add-gnu-debuglink={folder}/app.debug", SPLIT_C, folder / "app")
    record(trace, folder / "app", 0.5)
    shutil.rmtree(folder)
    found = answer("stacks", trace)
    assert inclusive(found["rows"], "spin_loop") > 0.4 * found["summary"]["total"]


def test_stripped_code_is_unnamed_but_unwound(tmp_path, trace):
    succeed("objcopy", "-S", SPLIT_C, tmp_path / "app")
    record(trace, tmp_path / "app", 0.5)
    found = answer("stacks", trace)
    assert found["rows"][0]["name"] == "app!?"
    assert found["quality"]["unnamed_percent"] > 40 and found["quality"]["broken_percent"] < 1


def test_descendants_are_recorded_under_their_own_names(trace):
    record(trace, "sh", "-c", '"$0" 0.3 & "$0" 0.6; wait', SPLIT_C)
    rows = [row for row in answer("info", trace)["rows"] if row["name"] == "split"]
    assert sorted(row["command_line"] for row in rows) == [f"{SPLIT_C} 0.3", f"{SPLIT_C} 0.6"]
    assert all(row["cpu_ms"] > 50 for row in rows)


def test_short_processes_are_counted_and_have_whole_stacks(trace):
    script = "for i in $(seq 600); do sort --version >/dev/null; done; times"
    times = re.findall(r"(\d+)m([\d.]+)s", record(trace, "bash", "-c", script).stdout)
    true_ms = sum(60_000 * int(minutes) + 1000 * float(seconds) for minutes, seconds in times)
    found = answer("stacks", trace)
    assert found["summary"]["total"] == pytest.approx(true_ms, rel=0.2)
    assert found["quality"]["broken_percent"] < 3
