"""How a collection starts and ends: signals, sessions, repeats, and what follows a stop."""

import os
import pty
import signal
import stat
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from support.leak import running_leak
from support.product import (
    PERFGLASS,
    SPLIT_C,
    answer,
    assert_one_line_error,
    execute,
    perfglass,
    succeed,
    wait_for,
)
from support.users import AS_NOBODY


@pytest.fixture(autouse=True)
def sessions(tmp_path, monkeypatch):
    folder = tmp_path / "sessions"
    monkeypatch.setenv("PERFGLASS_SESSIONS", str(folder))
    monkeypatch.chdir(tmp_path)
    yield folder
    for socket in folder.glob("*.socket"):
        perfglass("abort", "--session", socket.stem)


@pytest.fixture
def target():
    """A process that computes."""
    with subprocess.Popen([SPLIT_C, "600"], stdout=subprocess.DEVNULL) as process:
        yield process
        process.kill()


@contextmanager
def collecting(target, *options, says="recording"):
    words = [str(word) for word in (PERFGLASS, "collect", "--pid", target.pid, *options)]
    with subprocess.Popen(words, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as it:
        try:
            assert it.stderr.readline().startswith(f"perfglass: {says} split (pid {target.pid})")
            yield it
        finally:
            it.kill()


def ends_well(recorder):
    messages = recorder.communicate(timeout=60)[1]
    assert recorder.returncode == 0, messages
    return messages


def start(target, *options):
    return succeed(PERFGLASS, "start", "--pid", target.pid, *options)


def wait_for_samples(trace):
    wait_for(lambda: "!" in perfglass("stacks", trace).stdout)


def stop_reason(trace):
    info = answer("info", trace)
    assert not info["quality"]["truncated"]
    return info["summary"]["stop_reason"]


def marks(trace):
    return [
        row["fields"]["Text"]
        for row in answer("events", trace, "--event", "Perfglass/Mark")["rows"]
    ]


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_ends_it_cleanly(target, trace, name):
    with collecting(target, "-o", trace) as recorder:
        wait_for_samples(trace)
        recorder.send_signal(getattr(signal, name))
        messages = ends_well(recorder)
    assert name in stop_reason(trace)
    assert "CPU time by name" in messages and "\033" not in messages
    assert stat.S_IMODE(trace.stat().st_mode) == 0o600
    assert target.poll() is None


def test_it_is_bounded_by_default(target):
    assert "keeping the newest 500 MB" in start(target).stderr
    assert "newest" not in start(target, "--session", "a", "--duration", "600").stderr
    assert "newest" not in start(target, "--session", "b", "--ring-mb", "0").stderr


def test_status_on_a_terminal(target, trace):
    ours, theirs = pty.openpty()
    words = [PERFGLASS, "collect", "--pid", str(target.pid), "-o", trace]
    with subprocess.Popen(words, stderr=theirs, env={**os.environ, "TERM": "xterm"}) as recorder:
        os.close(theirs)
        shown = b""
        while b"recording for 0:00:" not in shown or b"1 process" not in shown:
            shown += os.read(ours, 4096)
        os.close(ours)  # the terminal goes away
        recorder.terminate()
    assert recorder.returncode == 0
    assert "SIGTERM" in stop_reason(trace)


def test_start_mark_and_stop(target, trace, sessions):
    assert "'perfglass stop' ends it" in start(target, "-o", trace.name).stderr
    assert stat.S_IMODE(sessions.stat().st_mode) == 0o700
    assert_one_line_error(perfglass("start", "--pid", target.pid, "-o", trace), 1, "already")
    (row,) = answer("sessions")["rows"]
    assert (row["name"], row["file"]) == ("default", str(trace))
    assert os.getsid(row["pid"]) == row["pid"]

    texts = ["first deploy", "<é>\n$(x)"]
    succeed(PERFGLASS, "mark", *texts[0].split())
    succeed(PERFGLASS, "mark", "--session", "DEFAULT", texts[1])
    wait_for_samples(trace)
    assert "CPU time by name" in succeed(PERFGLASS, "stop", cwd="/").stderr
    assert "perfglass stop" in stop_reason(trace)
    assert marks(trace) == texts
    assert list(sessions.iterdir()) == []
    for command in ("stop", "abort", "mark"):
        assert_one_line_error(perfglass(command), 1, "no recording running")


def test_a_file_that_is_deleted_or_moved_is_found_again(target, trace):
    start(target, "-o", trace)
    trace.unlink()
    assert f"{trace} is ready" in succeed(PERFGLASS, "stop").stderr
    assert "perfglass stop" in stop_reason(trace)
    start(target, "-o", trace, "--ring-mb", "0")
    trace.rename("moved")
    assert "/moved is ready" in succeed(PERFGLASS, "stop").stderr
    assert "perfglass stop" in stop_reason("moved")
    assert sorted(os.listdir()) == ["moved", "sessions"]


def test_several_sessions(target):
    start(target, "--session", "kept", "-o", "kept.nettrace")
    with collecting(target, "-o", "dropped.nettrace") as recorder:
        name = f"collect-{recorder.pid}"
        succeed(PERFGLASS, "mark", "both")
        assert_one_line_error(perfglass("stop"), 1, "--session", "kept", name)
        assert_one_line_error(perfglass("stop", "--session", "other"), 1, "other", "kept")
        succeed(PERFGLASS, "abort", "--session", name)
        ends_well(recorder)
    succeed(PERFGLASS, "stop")
    assert sorted(os.listdir()) == ["kept.nettrace", "sessions"]
    assert marks("kept.nettrace") == ["both"]


def test_a_command_marks_and_stops_its_own_recording(trace):
    script = '"$0" mark before && "$0" stop --session mine && echo after'
    done = succeed(
        PERFGLASS, "run", "--session", "mine", "-o", trace, "--", "sh", "-c", script, PERFGLASS
    )
    assert done.stdout == "after\n"
    assert marks(trace) == ["before"]
    assert "perfglass stop" in stop_reason(trace)


def test_stop_tells_of_a_session_that_has_ended(target, trace, sessions):
    start(target, "-o", trace)
    target.kill()
    wait_for((sessions / "default.ended").exists)
    wait_for(lambda: answer("sessions")["summary"]["count"] == 0)
    assert answer("sessions")["rows"][0]["status"].startswith("ended")
    done = succeed(PERFGLASS, "stop")
    assert "had already ended" in done.stderr and f"{trace} is ready" in done.stderr
    assert f"split (pid {target.pid})" in stop_reason(trace)


def test_a_killed_recorder_leaves_its_name_free(target, trace):
    for is_asked in (False, True):
        assert ("session default was killed" in start(target, "-o", trace).stderr) == is_asked
        wait_for_samples(trace)
        pid = answer("sessions")["rows"][0]["pid"]
        os.kill(pid, signal.SIGSTOP)
        try:
            wait_for(lambda: ") T " in Path(f"/proc/{pid}/stat").read_text())
            assert_one_line_error(perfglass("stop"), 1, "suspended", pid)
        finally:
            os.kill(pid, signal.SIGKILL)
        wait_for(lambda: answer("sessions")["summary"]["count"] == 0)
        assert answer("stacks", trace)["quality"]["truncated"]
        if is_asked:
            done = perfglass("stop")
            assert done.returncode == 1 and "killed" in done.stderr and str(trace) in done.stderr
    assert target.poll() is None


def test_only_the_owner_can_steer(target, trace, open_folder, monkeypatch):
    folder = open_folder / "sessions"
    monkeypatch.setenv("PERFGLASS_SESSIONS", str(folder))
    (open_folder / "perfglass").write_bytes(PERFGLASS.read_bytes())
    (open_folder / "perfglass").chmod(0o755)
    start(target, "-o", trace)
    try:
        done = execute(*AS_NOBODY, open_folder / "perfglass", "stop", cwd="/")
        assert_one_line_error(done, 1, folder)
        folder.chmod(0o777)
        assert_one_line_error(perfglass("stop"), 1, folder, "700")
    finally:
        folder.chmod(0o700)
        succeed(PERFGLASS, "stop")


def test_repeats_and_the_stop_command(target):
    folder = Path("a $(b) 'c'").absolute()
    folder.mkdir()
    (folder / "t;x.2.nettrace").write_text("earlier")
    command = 'printf "%s|" "$1" "$PERFGLASS_FOLDER/$PERFGLASS_BASENAME" "$PERFGLASS_REASON"'
    command += ' >> said; test -s "$PERFGLASS_FILE"'
    options = "--repeat", "3", "--duration", "0.2", "--stop-command", command
    succeed(PERFGLASS, "collect", "--pid", target.pid, "-o", folder / "t;x.nettrace", *options)
    stems = [f"{folder}/t;x{number}" for number in ("", ".1", ".3")]
    reason = "the duration was reached"
    assert Path("said").read_text() == "".join(
        f"{stem}.nettrace|{stem}|{reason}|" for stem in stems
    )
    assert [stop_reason(f"{stem}.nettrace") for stem in stems] == [reason] * 3
    assert (folder / "t;x.2.nettrace").read_text() == "earlier"


def test_a_stop_command_that_fails(target, trace):
    options = "-o", trace, "--duration", "0.1", "--stop-command", "exit 7"
    done = perfglass("collect", "--pid", target.pid, *options)
    assert done.returncode == 1 and "the stop command failed with status 7" in done.stderr
    assert stop_reason(trace) == "the duration was reached"


def test_a_stop_command_can_end_the_repeats(target, trace):
    options = "--repeat", "9", "--duration", "0.1", "--stop-command", f"'{PERFGLASS}' stop"
    succeed(PERFGLASS, "collect", "--pid", target.pid, "-o", trace, *options)
    assert sorted(os.listdir()) == ["sessions", trace.name]


def test_start_trigger_and_delay(target, trace):
    log = Path("service.log")
    log.touch()
    trace.write_text("earlier")
    options = "--start-on", f"log:{log}~begin", "--stop-on", f"log:{log}~trouble"
    with collecting(
        target, "-o", trace, *options, "--delay-after-trigger", "0.5", says="watching"
    ) as recorder:
        assert_one_line_error(perfglass("mark"), 1, "not recording")
        assert trace.read_text() == "earlier"
        for line in ("begin", "trouble"):
            with log.open("a") as out:
                print(line, file=out)
            while line == "begin" and "perfglass: recording" not in recorder.stderr.readline():
                assert recorder.poll() is None
        ends_well(recorder)
    began, fired = answer("events", trace, "--event", "Perfglass/Mark")["rows"]
    assert "begin" in began["fields"]["Text"]
    assert fired["fields"]["Text"] == stop_reason(trace) and "trouble" in stop_reason(trace)
    assert answer("info", trace)["summary"]["duration_ms"] >= fired["time_ms"] + 500


def test_snapshot_at_the_stop(trace):
    with running_leak("net10", "steps") as leak:
        options = "-o", trace, "--duration", "0.1", "--snapshot-at-stop"
        done = succeed(PERFGLASS, "collect", "--pid", leak.pid, *options)
        leak.grow()
    assert done.stdout == ""
    assert "History" in answer("heap", "trace.gcdump", "--view", "suspects")["rows"][0]["root"]


@pytest.mark.parametrize("command", ["collect", "start"])
def test_a_failed_start_destroys_nothing(target, trace, command, sessions):
    trace.write_text("earlier")
    for status, word, *options in [
        (2, "nonsense", "--stop-on", "nonsense"),
        (2, "nonsense", "--start-on", "cpu>1", "--stop-on", "nonsense"),
        (2, "nonsense", "--start-on", "nonsense"),
        (2, "nonsense", "--kernel-events", "nonsense"),
        (2, "--repeat", "--repeat", "2"),
        (2, "either", "--cgroup", "/nowhere"),
        (2, "a/b", "--session", "a/b"),
        (2, "operand", "operand"),
        (1, ".NET", "--snapshot-at-stop"),
    ]:
        done = perfglass(command, "--pid", target.pid, "-o", trace, *options)
        assert_one_line_error(done, status, word)
    assert trace.read_text() == "earlier"
    assert sorted(os.listdir()) == ["sessions", trace.name] and list(sessions.iterdir()) == []
