"""`collect` on .NET programs that are already running."""

import json
import os
import resource
import signal
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

from support.cgroups import own_cgroup
from support.containers import contained, host_tids
from support.product import (
    DEADLOCK,
    DOTNET,
    MIX,
    PERFGLASS,
    ROOT,
    SHOP,
    SPLIT,
    TIMEOUT_SECONDS,
    answer,
    assert_one_line_error,
    peer,
    perfglass,
    succeed,
    wait_for,
)
from support.profiles import named_managed_percent, stacks

SEND = "libSystem.Native.so!SystemNative_Send"


@contextmanager
def started(*command, **environment):
    words = [str(word) for word in command]
    environment = {**os.environ, **{name: str(value) for name, value in environment.items()}}
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def hung(dotnet, **environment):
    """A program whose threads have deadlocked, with what it says of them."""
    with started(dotnet, DEADLOCK, 2, 600, **environment) as process:
        truth = json.loads(process.stdout.readline())
        wait_until_asleep(process.pid, [*truth["ring"], truth["behind"]])
        yield truth


@contextmanager
def collecting(trace, *options):
    """Gives a recorder that is ready, and at the end has it stop unless it has."""
    words = [str(word) for word in (PERFGLASS, "collect", "-o", trace, *options)]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as recorder:
        try:
            told = ""
            while "perfglass: recording" not in told:
                assert (line := recorder.stderr.readline()), told
                told += line
            yield recorder
            recorder.terminate()
            told = recorder.communicate(timeout=TIMEOUT_SECONDS)[1]
            assert recorder.returncode in (0, -signal.SIGKILL), told
        finally:
            recorder.kill()


def thread_names(pid):
    names = []
    for name in Path(f"/proc/{pid}/task").glob("*/comm"):
        try:
            names.append(name.read_text().strip())
        except OSError:
            continue  # it has just ended
    return names


def session_count(pid):
    """A runtime has one thread of this name for commands, and one for each session."""
    return thread_names(pid).count(".NET EventPipe") - 1


def wait_until_asleep(pid, tids):
    """A thread spins and yields for a while before it waits for a lock."""
    tasks = [Path(f"/proc/{pid}/task/{tid}") for tid in tids]
    seen = []

    def have_settled():
        seen.append([(task / "schedstat").read_text() for task in tasks])
        are_asleep = all(") S " in (task / "stat").read_text() for task in tasks)
        return are_asleep and seen[-5:] == [seen[-1]] * 5

    wait_for(have_settled)


def event_count(trace, name, *options):
    """In a file that may still be growing."""
    done = perfglass("events", "--stats", trace, "--format", "json", *options)
    rows = json.loads(done.stdout)["rows"] if done.returncode == 0 else []
    return sum(row["count"] for row in rows if row["name"] == name)


def assert_notes(trace, *words):
    quality = answer("info", trace)["quality"]
    assert not quality["truncated"]
    assert any(all(word in note for word in words) for note in quality["notes"]), quality["notes"]


def has_frame(trace, text, *options):
    return any(text in row["name"] for row in answer("stacks", trace, *options)["rows"])


def test_a_service_in_a_container_is_named_though_it_is_killed(dotnet, trace):
    with contained(dotnet, SHOP, "flood") as (_, pid):
        wait_for(lambda: ".NET Timer" in thread_names(pid))
        with collecting(trace, "--pid", pid) as recorder:
            wait_for(lambda: event_count(trace, "cpu", "--process", pid) > 1000)
            wait_for(lambda: event_count(trace, "Request/Stop") > 500)
            tids = set(host_tids(pid).values())
            os.kill(pid, signal.SIGKILL)
            recorder.wait(TIMEOUT_SECONDS)

    service = "--process", pid
    assert named_managed_percent(stacks(trace, *service)) >= 97
    assert named_managed_percent(stacks(trace, "--source", "alloc", *service)) >= 99
    assert answer("stacks", trace, *service)["quality"]["broken_percent"] <= 2
    assert has_frame(trace, "Shop!Shop.", "--preset", "my-code", *service)
    if dotnet == DOTNET["net10"]:  # which precompiles these calls, and leaves them out of a rundown
        senders = {frames[frames.index(SEND) - 1] for frames, _ in stacks(trace) if SEND in frames}
        assert any(name.startswith("System.Net.Sockets!Sys.<Send>") for name in senders), senders
    assert peer("cpu", trace)["total"] == answer("stacks", trace)["summary"]["count"]
    assert_notes(trace, f"Shop (pid {pid}) was killed")

    # The rundown stays out of the file, and the runtime's clock and thread ids are made ours.
    assert event_count(trace, "Method/DCStopVerbose") == 0
    assert answer("info", trace)["summary"]["duration_ms"] < 1000 * TIMEOUT_SECONDS
    starts = answer("events", trace, "--event", "Request/Start", *service)["rows"]
    assert len({row["tid"] for row in starts} & tids) > 0
    assert answer("requests", trace)["summary"]["count"] > 0.8 * len(starts)


def test_a_hung_program_shows_where_it_waits(dotnet, trace):
    with hung(dotnet) as truth:
        with collecting(trace, "--pid", truth["pid"]):
            wait_for(lambda: event_count(trace, "Stuck") > 0)
        wait_for(lambda: session_count(truth["pid"]) == 0)
    found = answer("locks", trace)
    assert found["summary"]["deadlocks"] is None
    stuck = {each["tid"]: each for each in found["summary"]["stuck"]}
    assert set(stuck) == {*truth["ring"], truth["behind"]}
    assert stuck[truth["behind"]]["name"] == "waiter"
    assert any("Program.Dine" in frame for frame in stuck[truth["ring"][0]]["stack"])
    assert event_count(trace, "Thread/Sample") == event_count(trace, "GC/SuspendEEStart") == 0


def test_runtimes_that_start_in_a_cgroup_enter_it_and_leave_it(trace):
    with own_cgroup() as group, own_cgroup() as elsewhere, hung(DOTNET["net8"]) as older:
        with collecting(trace, "--cgroup", group.path):
            mix = group.start(DOTNET["net10"], MIX, 600, stdout=subprocess.DEVNULL)
            group.add(older["pid"])
            wait_for(lambda: event_count(trace, "Exception/Start", "--process", mix.pid) > 100)
            wait_for(lambda: event_count(trace, "Stuck", "--process", older["pid"]) > 0)
            elsewhere.add(older["pid"])
            wait_for(lambda: session_count(older["pid"]) == 0)
    assert named_managed_percent(stacks(trace, "--source", "exceptions")) >= 99
    assert has_frame(trace, "Mix!Mix.Program.Main", "--process", mix.pid)
    assert answer("locks", trace, "--process", mix.pid)["summary"]["deadlocks"] == []


def test_a_descendant_is_reached_though_its_parent_has_gone(trace, tmp_path):
    os.mkfifo(cue := tmp_path / "cue")
    script = 'read line < "$0"; ("$@" &); exec sleep 600'
    with started("sh", "-c", script, cue, DOTNET["net8"], DEADLOCK, 2, 600) as shell:
        with collecting(trace, "--pid", shell.pid):
            cue.write_text("go\n")
            pid = json.loads(shell.stdout.readline())["pid"]
            try:
                wait_for(lambda: session_count(pid) >= 3)
            finally:
                os.kill(pid, signal.SIGKILL)


def test_a_killed_recorder_leaves_no_session_and_spares_another(trace, tmp_path):
    with hung(DOTNET["net10"]) as truth:
        pid = truth["pid"]
        with collecting(trace, "--pid", pid, "--sampler", "none"):
            wait_for(lambda: event_count(trace, "EventCounters") > 0)
            own = session_count(pid)
            with collecting(tmp_path / "other", "--pid", pid, "--session", "other") as other:
                wait_for(lambda: session_count(pid) == 2 * own)
                other.kill()
            wait_for(lambda: session_count(pid) == own)
            # More than was on its way.
            enough = 2 * len(answer("counters", trace)["rows"])
            enough += event_count(trace, "EventCounters")
            wait_for(lambda: event_count(trace, "EventCounters") > enough)
    assert answer("info", tmp_path / "other")["quality"]["truncated"]


def test_repeats_a_full_disk_and_an_exit_leave_files_and_no_session(trace, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    with started(DOTNET["net8"], MIX, 600) as mix:
        wait_for(lambda: ".NET Finalizer" in thread_names(mix.pid))
        command = "collect", "--pid", mix.pid, "-o", trace
        rounds = "--repeat", 2, "--start-on", "exception", "--stop-on", "exception"
        count_files = "--stop-command", f"ls /proc/$PPID/fd | wc -l >> '{tmp_path}/files'"
        succeed(PERFGLASS, *command, *rounds, "--delay-after-trigger", 0, *count_files)
        assert "threw" in answer("info", tmp_path / "trace.1.nettrace")["summary"]["stop_reason"]
        first, second = map(int, (tmp_path / "files").read_text().split())
        assert second <= first + 3  # what starts the command may not yet be closed

        done = perfglass(*command, "--ring-mb", 0, preexec_fn=limit)
        assert done.returncode == 1 and "File too large" in done.stderr
        assert answer("info", trace)["quality"]["truncated"]
        wait_for(lambda: session_count(mix.pid) == 0)

        with collecting(trace, "--pid", mix.pid) as recorder:
            mix.terminate()
            recorder.wait(TIMEOUT_SECONDS)
    info = answer("info", trace)
    assert "has ended" in info["summary"]["stop_reason"] and not info["quality"]["truncated"]


def test_a_stopped_target_is_reached_when_it_goes_on_and_holds_up_no_stop(trace):
    with hung(DOTNET["net10"]) as truth:
        pid = truth["pid"]
        os.kill(pid, signal.SIGSTOP)
        wait_for(lambda: ") T " in Path(f"/proc/{pid}/stat").read_text())
        with collecting(trace, "--pid", pid):
            os.kill(pid, signal.SIGCONT)
            wait_for(lambda: event_count(trace, "Stuck") > 0 and session_count(pid) >= 3)
            os.kill(pid, signal.SIGSTOP)
            wait_for(lambda: ") T " in Path(f"/proc/{pid}/stat").read_text())
        os.kill(pid, signal.SIGCONT)
        wait_for(lambda: session_count(pid) == 0)
    assert_notes(trace, "was stopped", "as long as that lasted")
    assert_notes(trace, "was stopped", "when the recording ended")


def busy(folder):
    """A runtime takes one command at a time, and waits for one on this connection."""
    idler = socket.socket(socket.AF_UNIX)
    idler.connect(str(*folder.glob("dotnet-diagnostic-*")))
    return idler


def test_a_busy_runtime_holds_up_neither_the_file_nor_a_stop(trace, open_folder):
    def has_samples():
        return trace.exists() and b"Universal.Events" in trace.read_bytes()

    with started(DOTNET["net10"], SPLIT, 600, TMPDIR=open_folder) as split:
        wait_for(lambda: ".NET Finalizer" in thread_names(split.pid))
        command = PERFGLASS, "collect", "--pid", split.pid, "--session", "busy", "-o"
        with busy(open_folder) as idler, started(*command, trace) as recorder:
            wait_for(has_samples)
            idler.close()
            wait_for(lambda: session_count(split.pid) >= 3)
            recorder.terminate()
            assert recorder.wait(TIMEOUT_SECONDS) == 0
        assert not any("slow" in note for note in answer("info", trace)["quality"]["notes"])
        assert named_managed_percent(stacks(trace)) >= 97

        trace.unlink()
        with busy(open_folder), started(*command, trace):
            wait_for(has_samples)
            succeed(PERFGLASS, "stop", "--session", "busy")
        assert_notes(trace, "was slow to answer")
        wait_for(lambda: session_count(split.pid) == 0)


def test_a_runtime_that_another_tool_has_suspended_is_not_resumed(trace, open_folder):
    with socket.socket(socket.AF_UNIX) as port:
        port.bind(str(open_folder / "port"))
        port.listen()
        command = DOTNET["net8"], DEADLOCK, 2, 600
        with started(*command, DOTNET_DiagnosticPorts=open_folder / "port") as app:
            with port.accept()[0] as link, collecting(trace, "--pid", app.pid):
                assert ".NET Finalizer" not in thread_names(app.pid)
                link.sendall(b"DOTNET_IPC_V1\0\x14\0\x04\x01\0\0")
                wait_for(lambda: session_count(app.pid) >= 3)
    assert_notes(trace, "was suspended at its start")


def test_a_runtime_that_cannot_be_reached_is_explained(trace, open_folder):
    with started(DOTNET["net10"], MIX, 600, DOTNET_EnableDiagnostics=0) as mix:
        wait_for(lambda: ".NET Finalizer" in thread_names(mix.pid))
        with collecting(trace, "--pid", mix.pid):
            wait_for(lambda: event_count(trace, "cpu") > 0)
        assert_notes(trace, "was not reached", "DOTNET_EnableDiagnostics=0")
        done = perfglass("collect", "--pid", mix.pid, "--sampler", "runtime", "-o", trace)
        assert_one_line_error(done, 1, "diagnostics turned off")

    with hung(DOTNET["net8"], TMPDIR=open_folder) as truth:
        (name,) = open_folder.glob("dotnet-diagnostic-*")
        name.unlink()
        with socket.socket(socket.AF_UNIX) as stale:
            stale.bind(str(name))
        with collecting(trace, "--pid", truth["pid"]):
            pass
        assert_notes(trace, "was not reached", "Connection refused")


def test_generated_code_and_threads_that_come_and_go(trace, tmp_path):
    options = ["--artifacts-path", tmp_path, "--output", tmp_path, "--disable-build-servers"]
    succeed(DOTNET["net10"], "build", ROOT / "tests/programs/Restless", "-c", "Release", *options)
    with started(DOTNET["net10"], tmp_path / "Restless.dll", 600) as restless:
        pid = json.loads(restless.stdout.readline())["pid"]
        with collecting(trace, "--pid", pid, "--profile", "cpu"):
            wait_for(lambda: event_count(trace, "Method/UnloadVerbose") > 100)
    checked = 0
    for frames, _ in stacks(trace):
        for frame in (each for each in frames if "dynamicClass.Generated" in each):
            # Addresses are used again, and each thread runs only the method with its number.
            number = frame.split("Generated")[1].split("(")[0]
            assert "round-" not in frames[1] or f"round-{number})" in frames[1], frames
            checked += 1
    assert checked > 20
