"""`ps`, `snapshot`, `force-gc` and `dump`, on a program that says what it holds."""

import hashlib
import os
import re
import resource
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from support.leak import Leak, running_leak
from support.product import (
    DOTNET,
    DOTNET_GCDUMP,
    LEAK,
    PERFGLASS,
    ROOT,
    answer,
    assert_one_line_error,
    execute,
    perfglass,
    succeed,
    wait_for,
)
from support.users import AS_NOBODY, copy_for_nobody

OBJECTS = 200_000


@pytest.fixture(scope="module", params=sorted(DOTNET))
def leak(request):
    with running_leak(request.param, "objects", OBJECTS) as running:
        running.major = request.param.removeprefix("net")
        yield running


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@contextmanager
def started(*command, **environment):
    """Runs a command that ends with its input."""
    words, pipe = [str(word) for word in command], subprocess.PIPE
    with subprocess.Popen(
        words, stdin=pipe, stdout=pipe, text=True, env={**os.environ, **environment}
    ) as process:
        yield process


@contextmanager
def fake_runtime(folder, *arguments, python=sys.executable):
    script = ROOT / "tests/programs/fake_runtime.py"
    with started(python, script, folder, *arguments, PYTHONHOME=sys.base_prefix) as process:
        assert process.stdout.readline() == "ready\n"
        yield process.pid


def socket_of(pid, folder):
    (path,) = Path(folder).glob(f"dotnet-diagnostic-{pid}-*")
    return path


def session_count(pid):
    """A runtime has one thread of this name for commands, and one for each session."""
    names = execute("cat", *Path(f"/proc/{pid}/task").glob("*/comm")).stdout
    return names.count(".NET EventPipe") - 1


def assert_exact(taken, truth):
    """The file is whole, has what the program holds, and has the totals that were reported."""
    heap = answer("heap", taken["summary"]["file"])
    assert not taken["quality"]["partial"] and not heap["quality"]["partial"]
    assert all(heap["summary"][name] == taken["summary"][name] for name in ("objects", "bytes"))
    rows = {row["name"]: row for row in heap["rows"]}
    row = rows[f"Leak.dll!{truth['type']}"]
    assert (row["count"], row["bytes"]) == (truth["count"], truth["bytes"])
    assert all(".dll!" in name for name in rows)
    return row


def test_ps_lists_the_process(leak):
    (row,) = [row for row in answer("ps")["rows"] if row["pid"] == leak.pid]
    assert (row["name"], row["user"]) == ("Leak", "root")
    assert re.fullmatch(rf"{leak.major}\.0\.\d+", row["runtime"])
    assert row["resident_bytes"] > leak.truth["bytes"]
    assert row["command"].endswith(f"Leak.dll objects {OBJECTS}")
    assert re.search(rf"^ *{leak.pid} .*Leak", succeed(PERFGLASS, "ps").stdout, re.M)
    assert f"\n{leak.pid},root,Leak," in succeed(PERFGLASS, "ps", "--format", "csv").stdout


def test_snapshots_are_exact_private_and_numbered(leak, folder):
    for name in "Leak.1.gcdump", "Leak.2.gcdump":
        taken = answer("snapshot", leak.pid)
        assert taken["summary"]["file"] == name and taken["summary"]["pause_ms"] > 0
        row = assert_exact(taken, leak.truth)
        assert sum(row[f"gen{number}_bytes"] for number in range(3)) == row["bytes"]
        assert (folder / name).stat().st_mode & 0o777 == 0o600
    (folder / "Leak.1.gcdump").unlink()
    done = succeed(PERFGLASS, "snapshot", leak.pid)
    assert done.stderr == "perfglass: next: perfglass heap Leak.3.gcdump --view suspects\n"
    assert sorted(os.listdir()) == ["Leak.2.gcdump", "Leak.3.gcdump"]
    wait_for(lambda: session_count(leak.pid) == 0)


def test_dotnet_gcdump_reads_our_file(leak):
    ours = answer("snapshot", leak.pid, "-o", "ours.gcdump")["summary"]
    report = succeed(DOTNET_GCDUMP, "report", "ours.gcdump").stdout.replace(",", "")
    assert re.search(rf"\b{ours['bytes']} +GC Heap bytes", report)
    assert re.search(rf"\b24 +{OBJECTS} +Leak.Single +\[Leak.dll\]", report)


def test_dotnet_gcdump_finds_the_same_objects():
    with running_leak("net10", "objects", 1000) as leak:
        ours = assert_exact(answer("snapshot", leak.pid), leak.truth)
        succeed(DOTNET_GCDUMP, "collect", "-p", leak.pid, "-o", "theirs.gcdump")
    (theirs,) = [
        row for row in answer("heap", "theirs.gcdump")["rows"] if row["name"] == ours["name"]
    ]
    assert (theirs["count"], theirs["bytes"]) == (ours["count"], ours["bytes"])


def test_too_small_a_buffer_gives_a_file_that_says_it_is_partial(leak):
    done = succeed(PERFGLASS, "snapshot", leak.pid, "--buffer-mb", 1, "-o", "small.gcdump")
    assert "PARTIAL" in done.stdout and "--buffer-mb" in done.stdout
    heap = answer("heap", "small.gcdump")
    assert heap["quality"]["partial"] and heap["summary"]["objects"] < OBJECTS


def test_lost_events_are_retried_with_a_larger_buffer(open_folder):
    with running_leak("net10", "objects", OBJECTS, TMPDIR=open_folder) as leak:
        with fake_runtime(open_folder, "stingy", socket_of(leak.pid, open_folder)) as pid:
            taken = answer("snapshot", pid)
    assert taken["summary"]["attempts"] == 2
    assert_exact(taken, leak.truth)


@pytest.mark.parametrize("runtime, profile", [("net8", "default"), ("net10", "gc")])
def test_names_are_whole_each_time_during_a_recording_with_server_gc(runtime, profile):
    recorder = PERFGLASS, "run", "--profile", profile, "--"
    settings = {"DOTNET_gcServer": "1", "DOTNET_gcConcurrent": "0"}
    with started(*recorder, DOTNET[runtime], LEAK, "objects", 10_000, 2, **settings) as process:
        truth = Leak(process).truth
        for _ in range(2):
            assert_exact(answer("snapshot", truth["pid"]), truth)


def test_names_that_another_session_has_used_up_are_missed():
    providers = "Microsoft-Windows-DotNETRuntime:0x80000:4"
    recorder = PERFGLASS, "run", "--profile", "gc-collect", "--providers", providers, "--"
    with started(*recorder, DOTNET["net10"], LEAK, "steps") as process:
        pid = Leak(process).truth["pid"]
        second = [answer("snapshot", pid) for _ in range(2)][1]
    assert second["quality"]["partial"] and "0x80000" in second["quality"]["notes"][0]
    assert answer("heap", second["summary"]["file"])["quality"]["partial"]


def test_an_interrupted_snapshot_leaves_no_session_and_no_file(leak):
    for ending in signal.SIGINT, signal.SIGTERM, signal.SIGKILL:
        with subprocess.Popen([PERFGLASS, "snapshot", str(leak.pid)]) as taker:
            deadline = time.monotonic() + 60
            while session_count(leak.pid) == 0 and taker.poll() is None:
                assert time.monotonic() < deadline
            taker.send_signal(ending)
        wait_for(lambda: session_count(leak.pid) == 0)
        wait_for(lambda: all(name.endswith(".gcdump") for name in os.listdir()))
    for name in os.listdir():  # of one that was quicker than its signal
        assert not answer("heap", name)["quality"]["partial"]
    assert_exact(answer("snapshot", leak.pid), leak.truth)


def test_a_session_is_ended_even_if_its_reply_was_never_read(open_folder):
    with running_leak("net10", "steps", TMPDIR=open_folder) as leak:
        with fake_runtime(open_folder, "halt", socket_of(leak.pid, open_folder)) as pid:
            assert perfglass("snapshot", pid).returncode == -signal.SIGKILL
            wait_for(lambda: session_count(leak.pid) == 0)


def test_a_file_that_cannot_be_written_spares_the_earlier_one(leak, folder):
    for path, word in ("missing/a", "No such file"), (".", "not a regular"), ("a" * 300, "long"):
        assert_one_line_error(perfglass("snapshot", leak.pid, "-o", path), 1, word)
    (folder / "kept").write_text("earlier")
    done = perfglass(
        *("snapshot", leak.pid, "-o", "kept"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
    )
    assert_one_line_error(done, 1, "too large")
    assert os.listdir() == ["kept"] and (folder / "kept").read_text() == "earlier"


def test_a_link_is_followed_unless_another_user_left_it_in_a_shared_folder(leak, folder):
    folder.chmod(0o1777)
    (kept := folder / "kept").write_text("earlier")
    (link := folder / "link").symlink_to(kept)
    os.lchown(link, 65534, 65534)
    assert_one_line_error(perfglass("snapshot", leak.pid, "-o", link), 1, "another user's link")
    assert kept.read_text() == "earlier"
    os.lchown(link, 0, 0)
    assert answer("snapshot", leak.pid, "-o", link)["summary"]["file"] == str(kept)


def test_force_gc_finds_alive_what_a_snapshot_does(leak):
    gc = answer("force-gc", leak.pid)["summary"]
    assert gc["pause_ms"] > 0
    assert leak.truth["bytes"] < gc["live_bytes"] <= gc["heap_after_bytes"]
    assert gc["live_bytes"] < leak.truth["bytes"] + 1_000_000
    assert gc["live_bytes"] <= gc["heap_before_bytes"]


def assert_is_private_core(path):
    with open(path, "rb") as core:
        start = core.read(18)
    assert start[:4] == b"\x7fELF" and start[16] == 4
    assert (os.stat(path).st_uid, os.stat(path).st_mode & 0o777) == (0, 0o600)


def test_dump_writes_a_core_where_we_are(leak):
    assert (
        answer("dump", leak.pid, "--type", "mini", "-o", "%p é.core")["summary"]["file_bytes"] > 0
    )
    assert os.listdir() == ["%p é.core"]
    assert_is_private_core("%p é.core")


def assert_is_reached(pid, truth, temporary_folder):
    assert_exact(answer("snapshot", pid), truth)
    assert_is_private_core(answer("dump", pid, "--type", "triage")["summary"]["file"])
    assert not list(Path(f"/proc/{pid}/root{temporary_folder}").glob(".*"))


def test_root_reaches_another_users_process(open_folder):
    command = copy_for_nobody([DOTNET["net10"], LEAK], open_folder)
    with started(*AS_NOBODY, *command, "objects", 1000, TMPDIR=open_folder) as process:
        assert_is_reached(process.pid, Leak(process).truth, open_folder)


def test_a_container_with_its_own_pids_and_temporary_folder(folder):
    (inner := folder / "100%").mkdir()
    container = "unshare", "--user", "--map-root-user", "--pid", "--fork", "--mount-proc"
    shell = "sh", "-c", 'mount -t tmpfs none "$TMPDIR" && TMPDIR=$0 exec "$@"', "100%"
    with started(
        *container, *shell, DOTNET["net8"], LEAK, "objects", 1000, TMPDIR=inner
    ) as process:
        truth = Leak(process).truth
        assert truth["pid"] == 1
        pid = int(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text())
        assert_is_reached(pid, truth, inner)


def test_a_link_in_a_container_does_not_lead_to_our_files(open_folder):
    container = "unshare", "--user", "--map-root-user", "--mount"
    shell = "sh", "-c", 'mount -t tmpfs none "$0" && mkdir "$0/own" && exec "$@"', open_folder
    runtime = sys.executable, ROOT / "tests/programs/fake_runtime.py", open_folder / "own", "silent"
    with started(*container, *shell, *runtime) as process, socket.socket(socket.AF_UNIX) as ours:
        assert process.stdout.readline() == "ready\n"
        own = Path(f"/proc/{process.pid}/root{open_folder}/own")
        (open_folder / "ours").mkdir()
        ours.bind(str(open_folder / "ours" / socket_of(process.pid, own).name))
        ours.listen()
        ours.setblocking(False)
        shutil.rmtree(own)
        own.symlink_to(open_folder / "ours")
        assert_one_line_error(perfglass("snapshot", process.pid), 1, "has been deleted")
        with pytest.raises(BlockingIOError):
            ours.accept()


def test_a_dump_that_breaks_off_is_an_error_whatever_the_runtime_says(open_folder):
    command = "env", "--ignore-signal=XFSZ", DOTNET["net10"], LEAK, "steps"
    with started(*command, TMPDIR=open_folder) as process:
        resource.prlimit(Leak(process).pid, resource.RLIMIT_FSIZE, (100_000, 100_000))
        done = perfglass("dump", process.pid, "--type", "mini")
        assert_one_line_error(done, 1, "could not write the dump", "File too large")
        with fake_runtime(open_folder, "smug", socket_of(process.pid, open_folder)) as pid:
            done = perfglass("dump", pid, "--type", "mini")
        assert_one_line_error(done, 1, "broke off the dump after 100000 bytes")
    assert os.listdir() == []


def test_a_single_file_of_net8_is_not_dumped(open_folder):
    with open(python := shutil.copy(sys.executable, open_folder), "ab") as program:
        program.write(b"@(#)Version 8.0.1525.16413")
    with fake_runtime(open_folder, "old", python=python) as pid:
        assert_one_line_error(perfglass("dump", pid), 1, "published as one file")


def test_only_its_owner_reaches_a_process(leak, open_folder):
    copy = shutil.copy(PERFGLASS, open_folder)
    done = execute(*AS_NOBODY, copy, "force-gc", leak.pid, cwd=open_folder)
    assert_one_line_error(done, 1, "another user, root")


@pytest.mark.parametrize("host", ["apphost", "singlefilehost"])
def test_an_application_that_brings_its_runtime(host, folder):
    """Laid out by hand, since `dotnet publish` would download a runtime."""
    listed = succeed(DOTNET["net10"], "--list-runtimes").stdout
    root = Path(re.findall(r"\[(.*)/shared/", listed)[0])
    pack = max(root.glob("packs/Microsoft.NETCore.App.Host.*/10.*"))
    runtime = root / "shared/Microsoft.NETCore.App" / pack.name
    for file in runtime.glob("*.dll"):
        (folder / file.name).symlink_to(file)
    for file in LEAK, *runtime.glob("*.so"), max(root.glob("host/fxr/10.*/libhostfxr.so")):
        shutil.copy(file, folder)
    template = max(pack.glob(f"runtimes/*/native/{host}")).read_bytes()
    blank = hashlib.sha256(b"foobar").hexdigest().encode()  # where a host has its assembly's name
    (program := folder / "Own").write_bytes(template.replace(blank, b"Leak.dll".ljust(64, b"\0")))
    program.chmod(0o700)
    with started(program, "objects", 1000, DOTNET_SYSTEM_GLOBALIZATION_INVARIANT="1") as process:
        truth = Leak(process).truth
        (row,) = [row for row in answer("ps")["rows"] if row["pid"] == process.pid]
        assert (row["name"], row["runtime"]) == ("Own", pack.name)
        libraries = re.findall(r"(\S+)/libcoreclr", Path(f"/proc/{process.pid}/maps").read_text())
        assert set(libraries) == ({str(folder)} if host == "apphost" else set())
        assert_exact(answer("snapshot", process.pid), truth)


def test_a_name_must_be_that_of_one_process(folder):
    name = f"Named{os.getpid()}"
    for suffix in ".dll", ".runtimeconfig.json":
        shutil.copy(LEAK.with_suffix(suffix), folder / f"{name}{suffix}")
    assert_one_line_error(perfglass("force-gc", name), 1, "no .NET process is named")
    with started(DOTNET["net10"], f"{name}.dll", "steps") as one:
        pid = Leak(one).pid
        for spelling in name.lower(), f"{name}.DLL":
            assert answer("force-gc", spelling)["summary"]["pid"] == pid
        with started(DOTNET["net8"], "exec", f"{name}.dll", "steps") as other:
            other_pid = Leak(other).pid
            assert_one_line_error(perfglass("snapshot", name), 1, "give a pid", pid, other_pid)


def test_what_is_no_dotnet_process():
    assert_one_line_error(perfglass("snapshot", 2**31 - 1), 1, "there is no process")
    assert_one_line_error(perfglass("dump", os.getpid()), 1, "not a .NET process")
    assert_one_line_error(perfglass("force-gc"), 2, "takes one process")


def test_diagnostics_that_are_off():
    with running_leak("net10", "steps", DOTNET_EnableDiagnostics="0") as leak:
        assert_one_line_error(perfglass("snapshot", leak.pid), 1, "DOTNET_EnableDiagnostics=0")


def test_a_stopped_process_and_a_socket_that_is_gone_a_link_or_anothers(open_folder):
    with running_leak("net8", "steps", TMPDIR=open_folder) as leak:
        os.kill(leak.pid, signal.SIGSTOP)
        try:
            wait_for(lambda: "(stopped)" in Path(f"/proc/{leak.pid}/status").read_text())
            assert leak.pid in [row["pid"] for row in answer("ps")["rows"]]
            assert_one_line_error(perfglass("snapshot", leak.pid), 1, "is stopped")
        finally:
            os.kill(leak.pid, signal.SIGCONT)
        moved = (path := socket_of(leak.pid, open_folder)).rename(open_folder / "moved")
        path.symlink_to(moved)
        assert_one_line_error(perfglass("snapshot", leak.pid), 1, "cannot connect")
        path.unlink()
        assert_one_line_error(perfglass("snapshot", leak.pid), 1, "has been deleted")
        with socket.socket(socket.AF_UNIX) as other:
            other.bind(str(path))
            other.listen()
            assert_one_line_error(perfglass("snapshot", leak.pid), 1, "another process listens")


def test_a_runtime_that_is_old_silent_or_exits(open_folder):
    with running_leak("net10", "steps", TMPDIR=open_folder) as leak:
        for mode, words in ("old", "too old"), ("silent", "not answered"), ("exit", "exited"):
            with fake_runtime(open_folder, mode, socket_of(leak.pid, open_folder)) as pid:
                timeout = 0.2 if mode == "silent" else 60
                assert_one_line_error(perfglass("snapshot", pid, "--timeout", timeout), 1, words)
    assert os.listdir() == []
