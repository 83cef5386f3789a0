"""The flight recorder, and what is left of a recording after a kill or a full disk."""

import json
import resource
import shutil
import subprocess
import zipfile
from datetime import datetime
from pathlib import Path

import pytest
from support.product import (
    DOTNET,
    MIX,
    PERFGLASS,
    answer,
    execute,
    peer,
    perfglass,
    start_recording,
    wait_for,
)
from support.profiles import inclusive, named_managed_percent, stacks

RING_BYTES = 200_000
FAST = ["--interval", 0.2]
RING = ["--ring-mb", RING_BYTES / 1e6, *FAST]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


def summary(trace):
    return answer("info", trace)["summary"]


def dropped_bytes(trace):
    return summary(trace).get("dropped_bytes", 0) if trace.exists() else 0


def start_of(info):
    return datetime.fromisoformat(info["start_time"].replace("Z", "+00:00")).timestamp()


def assert_is_whole(found):
    quality = found["quality"]
    assert quality["damaged_events"] == quality["damaged_blocks"] == 0


def assert_peer_counts_the_same(trace):
    ours, theirs = answer("events", "--stats", trace), peer("events", trace)
    assert sum(row["count"] for row in theirs["rows"]) == ours["summary"]["events"]
    assert theirs["lost"] == ours["quality"]["lost_events"]


def test_a_ring_that_wrapped_ten_times_holds_the_end(program, trace):
    options = [*RING, "--thread-time"]
    with start_recording(trace, program("wanderer.c"), options=options, **PIPES) as recorder:
        wait_for(lambda: dropped_bytes(trace) > 0)
        recorder.stdin.write("\n")
        recorder.stdin.flush()

        def has_wrapped():
            assert trace.stat().st_size == pytest.approx(RING_BYTES, rel=0.1)
            found = answer("stacks", trace)
            assert_is_whole(found)
            is_late = not any(row["name"].endswith("!early") for row in found["rows"])
            return is_late and dropped_bytes(trace) > 10 * RING_BYTES

        wait_for(has_wrapped)
        began, ended = map(float, recorder.communicate()[0].split())
    assert recorder.returncode == 0
    assert [path.name for path in trace.parent.iterdir()] == [trace.name]
    assert trace.stat().st_size == pytest.approx(RING_BYTES, rel=0.1)

    info = answer("info", trace)
    window, (process,) = info["summary"], info["rows"]
    assert not info["quality"]["truncated"] and process["start_ms"] == 0
    assert start_of(window) - window["dropped_ms"] / 1000 < began < start_of(window) < ended
    assert start_of(window) + process["end_ms"] / 1000 > ended - 0.01
    assert "newest part of a longer recording" in perfglass("stacks", trace).stdout

    cpu = answer("stacks", trace)
    assert inclusive(cpu["rows"], "late") > 0.8 * cpu["summary"]["total"]
    threads = answer("info", trace, "--view", "threads")["rows"]
    (sleeper,) = [row["tid"] for row in threads if row["tid"] != row["pid"]]
    asleep = answer("stacks", trace, "--source", "thread-time", "--thread", sleeper)
    asleep_ms = asleep["summary"]["total"]
    assert (ended - start_of(window)) * 1000 - 10 < asleep_ms < window["duration_ms"] + 0.01
    assert_peer_counts_the_same(trace)
    assert peer("cpu", trace)["total"] == cpu["summary"]["count"]


def test_a_killed_ring_and_a_copy_open(program, tmp_path, trace):
    with start_recording(trace, program("wanderer.c"), options=RING, **PIPES) as recorder:
        wait_for(lambda: dropped_bytes(trace) > 0)
        copy = shutil.copy(trace, tmp_path / "copy.nettrace")
        seen = summary(trace)
        assert "still being recorded" in perfglass("info", trace).stdout
        recorder.kill()
        recorder.wait()
        assert "did not finish it" in perfglass("info", trace).stdout

    for path in (trace, copy):
        found = answer("stacks", path)
        assert_is_whole(found)
        assert found["quality"]["truncated"]
        assert inclusive(found["rows"], "early") > 0.8 * found["summary"]["total"]
    window = summary(trace)
    assert window["dropped_ms"] + window["duration_ms"] >= (
        seen["dropped_ms"] + seen["duration_ms"] - 0.01
    )
    assert trace.stat().st_size == pytest.approx(RING_BYTES, rel=0.1)

    with zipfile.ZipFile(tmp_path / "zipped.zip", "w") as archive:
        archive.write(trace, trace.name)
    assert summary(tmp_path / "zipped.zip") == window
    piped = execute("sh", "-c", 'cat "$1" | "$0" info - --format json', PERFGLASS, trace)
    assert json.loads(piped.stdout)["summary"] == window
    assert peer("events", trace)["rows"]


def record_until_wrapped(trace, *command, options):
    """Fires a trigger once the ring has wrapped, and ends the command after the recording."""
    log = trace.parent / "log"
    log.touch()
    options = [*options, "--stop-on", f"log:{log}~wrapped"]
    recorder = start_recording(trace, *command, options=options, **PIPES)
    try:
        wait_for(lambda: dropped_bytes(trace) > 0)
        log.write_text("wrapped\n")
        wait_for(
            lambda: summary(trace)["stop_reason"] and b"Perfglass.Ring" not in trace.read_bytes()
        )
    finally:
        recorder.terminate()
        recorder.communicate()


def test_what_follows_a_trigger_leaves_most_of_the_ring_to_its_lead_up(program, trace):
    options = [*RING, "--delay-after-trigger", 600]
    record_until_wrapped(trace, program("wanderer.c"), options=options)
    assert trace.stat().st_size == pytest.approx(RING_BYTES, rel=0.1)
    assert "delay after the trigger was cut short" in perfglass("info", trace).stdout
    (mark,) = answer("events", trace, "--event", "Perfglass/Mark")["rows"]
    before = answer("stacks", trace, "--to", mark["time_ms"])["summary"]["count"]
    assert 0.5 < before / answer("stacks", trace)["summary"]["count"] < 0.9


def test_a_small_ring_names_managed_code_and_has_no_rundown(trace):
    options = ["--ring-mb", 1, "--delay-after-trigger", 0]
    record_until_wrapped(trace, DOTNET["net10"], MIX, 600, options=options)
    assert trace.stat().st_size == pytest.approx(1e6, rel=0.1)
    assert named_managed_percent(stacks(trace)) >= 97
    counts = {row["name"]: row["count"] for row in answer("events", "--stats", trace)["rows"]}
    assert counts["cpu"] > 20 and "Method/DCStopVerbose" not in counts
    assert counts["Method/DCStartVerbose"] > 0
    assert answer("jit", trace)["summary"]["count"] <= counts.get("Method/LoadVerbose", 0)
    assert_peer_counts_the_same(trace)


def assert_failed_and_kept(recorder, trace, cause):
    """Once the recorder has said that it failed, the command must still be there to end."""
    lines = [recorder.stderr.readline()]
    while lines[-1] and "Recording has failed" not in lines[-1]:
        lines.append(recorder.stderr.readline())
    out, rest = recorder.communicate()
    assert recorder.returncode == 1 and len(out.split()) == 2
    assert "cannot write to it" in rest and cause in rest
    found = answer("stacks", trace)
    assert_is_whole(found)
    assert found["quality"]["truncated"] and inclusive(found["rows"], "early") > 0
    return "".join(lines)


@pytest.mark.parametrize("ring_mb", [0, 2])
def test_a_limit_on_file_size_leaves_what_was_written(program, trace, ring_mb):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000))

    options = ["--ring-mb", ring_mb, *FAST]
    with start_recording(
        trace, program("wanderer.c"), options=options, preexec_fn=limit, **PIPES
    ) as recorder:
        said = assert_failed_and_kept(recorder, trace, "File too large")
    assert ("does not fit" in said) == (ring_mb > 0)
    assert trace.stat().st_size > 300_000
    assert_peer_counts_the_same(trace)


def record_on_small_disk(program, trace, disk_bytes, options):
    """Gives the recorder, and where its file is until that is copied to `trace` at the end."""
    disk = trace.parent / "disk"
    disk.mkdir()
    script = (
        'mount -t tmpfs -o size=$1 none "$2" && disk=$2 copy=$3 && shift 3 && "$@"; '
        'status=$?; ls -A "$disk" > "$copy.listing"; cp "$disk/t.nettrace" "$copy"; exit $status'
    )
    words = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c", script, "sh"]
    words += [disk_bytes, disk, trace, PERFGLASS, "run", "-o", disk / "t.nettrace", *options]
    recorder = subprocess.Popen(
        [str(word) for word in [*words, "--", program("wanderer.c")]], text=True, **PIPES
    )
    return recorder, Path(f"/proc/{recorder.pid}/root{disk}/t.nettrace")


def test_a_full_disk_leaves_what_was_written(program, trace):
    recorder, _ = record_on_small_disk(program, trace, 600_000, FAST)
    with recorder:
        assert_failed_and_kept(recorder, trace, "No space left")


def test_a_ring_without_room_for_its_copy_stays_a_ring(program, trace):
    recorder, live = record_on_small_disk(program, trace, RING_BYTES * 3 // 2, RING)
    with recorder:
        wait_for(lambda: dropped_bytes(live) > 0)
        said = recorder.communicate()[1]
    assert recorder.returncode == 0 and "could not be copied into time order" in said
    assert Path(f"{trace}.listing").read_text() == "t.nettrace\n"
    found = answer("stacks", trace)
    assert_is_whole(found)
    assert not found["quality"]["truncated"] and inclusive(found["rows"], "early") > 0
