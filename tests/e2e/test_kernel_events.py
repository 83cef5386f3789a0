"""--kernel-events, against a program that counts its own bytes, calls and faults."""

import collections
import functools
import os
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from support.cgroups import own_cgroup
from support.product import (
    DOTNET,
    PERFGLASS,
    SPLIT,
    answer,
    assert_one_line_error,
    execute,
    peer,
    perfglass,
    record,
    start_recording,
    succeed,
    wait_for,
)
from support.users import AS_NOBODY

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}


def truth_of(output):
    """{source: {(function, innermost frame): (amount, calls)}}"""
    truth = collections.defaultdict(dict)
    for line in output.splitlines():
        source, function, frame, amount, calls = line.split("\t")
        truth[source][function, frame] = int(amount), int(calls)
    return truth


def measured(trace, source, functions):
    """The same for one source, from its call tree."""
    rows = answer("stacks", trace, "--source", source, "--view", "tree")["rows"]
    found, path = collections.defaultdict(lambda: (0, 0)), []
    for row in rows:
        path[row["depth"] :] = [row["name"]]
        own = [name.removeprefix("kernel_work!") for name in path if "kernel_work!" in name]
        if row["exclusive_count"] and own and own[-1] in functions:
            assert own[:2] == ["_start", "main"]
            amount, calls = found[own[-1], row["name"]]
            found[own[-1], row["name"]] = amount + row["exclusive"], calls + row["exclusive_count"]
    return dict(found)


def assert_true(trace, truth, source):
    assert measured(trace, source, {function for function, _ in truth[source]}) == truth[source]


def by_name(trace, source, *options):
    rows = answer("stacks", trace, "--source", source, *options)["rows"]
    return {row["name"]: row for row in rows}


def fields_of(trace, event, *options):
    return [row["fields"] for row in answer("events", trace, "--event", event, *options)["rows"]]


def is_reading(pid):
    return Path(f"/proc/{pid}/syscall").read_text().startswith("0 0x0 ")


def assert_each_page_faults_once(trace, truth):
    start = truth["address"]["faults", "pages"][0]
    pages = range(start, start + 150 * 4096, 4096)
    addresses = [fields["Address"] for fields in fields_of(trace, "PageFault")]
    assert [address for address in addresses if address in pages] == list(pages)


# Each recording has few enough probes that its rings hold all its stacks, even if a busy machine
# never lets the recorder empty them.


@pytest.fixture(scope="module")
def io(program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("io")
    trace, command = folder / "io.nettrace", (program("kernel_work.c"), "io", folder)
    options = ("--kernel-events", "file-io", "--kernel-events", "mmap")
    with open(folder / "log", "w") as log:
        with start_recording(
            trace, *command, options=options, cwd=folder, stderr=log, **PIPES
        ) as recorder:
            # The program's last file is one that only /proc can name.
            wait_for(lambda: "Write" in perfglass("events", trace, "--text", "hhhh").stdout)
            output, _ = recorder.communicate()
    assert recorder.returncode == 0, (folder / "log").read_text()
    return trace, truth_of(output)


@pytest.fixture(scope="module")
def work(program, tmp_path_factory):
    @functools.cache
    def recorded(mode, events):
        folder = tmp_path_factory.mktemp(mode)
        trace, command = folder / "trace.nettrace", ("env", program("kernel_work.c"), mode, folder)
        done = record(trace, *command, options=("--kernel-events", events), cwd=folder, input="")
        return trace, truth_of(done.stdout)

    return recorded


@pytest.fixture
def calls(work):
    return work("calls", "syscalls,signal:signal_generate,sched:sched_process_exec")


@pytest.fixture
def counted(work):
    return work("calls", "minor-faults/10,context-switches,disk-io")


@pytest.mark.parametrize("source", ["file-io", "mmap", "munmap"])
def test_bytes_and_calls_by_function_and_target(io, source):
    assert_true(*io, source)


def test_bytes_and_calls_by_function_and_peer(work):
    assert_true(*work("io", "network-io,disk-io"), "network-io")


def test_nothing_was_lost_and_info_lists_the_sources(io):
    info = answer("info", io[0])
    assert info["quality"]["lost_events"] == 0
    assert info["summary"]["kernel_sources"] == "file-io, file-time, mmap, munmap"


def test_file_time_is_that_of_the_calls(io):
    events = fields_of(io[0], "Perfglass/FileIO")
    summary = answer("stacks", io[0], "--source", "file-time")["summary"]
    assert summary["count"] == len(events)
    assert summary["total"] == pytest.approx(sum(e["DurationNs"] for e in events) / 1e6, abs=0.01)
    assert by_name(io[0], "file-time", "--include", "!every_form")["Error: EBADF"]["inclusive"] > 0


def test_direct_io_reaches_the_disk(work):
    rows = by_name(work("io", "network-io,disk-io")[0], "disk-io", "--include", "!direct")
    # The file system may add blocks of its own.
    assert 65536 <= rows["I/O: Write"]["inclusive"] <= 4 * 65536
    assert rows["I/O: Read"]["inclusive"] >= rows["libc.so.6!pread"]["inclusive"] == 32768
    disks = [name.removeprefix("Disk: ") for name in rows if name.startswith("Disk: ")]
    assert disks and all(Path("/sys/class/block", disk).exists() for disk in disks)


def test_page_faults_and_their_addresses(work):
    trace, truth = work("calls", "page-faults")
    assert_true(trace, truth, "page-faults")
    assert_each_page_faults_once(trace, truth)


def test_system_calls_with_time_and_errors(calls):
    trace, truth = calls
    rows = by_name(trace, "syscalls", "--include", "!calls")
    slept = rows["Syscall: clock_nanosleep"]
    assert slept["exclusive_count"] == 3
    assert 30 <= slept["exclusive"] <= truth["time"]["calls", slept["name"]][0] / 1e6
    assert rows["Syscall: access"]["exclusive_count"] == 7
    assert [(n, r["inclusive_count"]) for n, r in rows.items() if n.startswith("Error")] == [
        ("Error: ENOENT", 7)
    ]
    names = collections.Counter(fields["Call"] for fields in fields_of(trace, "Perfglass/Syscall"))
    assert names["rt_sigreturn"] == names["exit_group"] == 1


def test_a_tracepoint_has_its_fields_and_stack(calls, program):
    trace, _ = calls
    (sent,) = fields_of(trace, "signal:signal_generate", "--where", f"sig == {signal.SIGUSR1:d}")
    assert sent["comm"] == "kernel_work"
    assert fields_of(trace, "sched:sched_process_exec")[-1]["filename"] == str(
        program("kernel_work.c")
    )
    rows = by_name(trace, "events", "--event", "kernel/signal:signal_generate")
    assert rows["kernel_work!calls"]["inclusive"] == 1


def test_a_counters_sample_weighs_its_period(counted):
    trace, _ = counted
    touched = by_name(trace, "cpu-counter", "--counter", "minor-faults")["kernel_work!touch"]
    assert touched["exclusive"] == 10 * touched["exclusive_count"]
    assert touched["exclusive"] == pytest.approx(150, abs=30)
    assert by_name(trace, "cpu-counter")["kernel_work!calls"]["inclusive"] >= 3
    done = perfglass("stacks", trace, "--counter", "cycles")
    assert_one_line_error(done, 2, "cycles", "context-switches")


def test_not_recorded_differs_from_nothing(counted):
    absent = answer("stacks", counted[0], "--source", "file-io")
    assert absent["summary"]["total"] is None
    assert "--kernel-events file-io" in absent["quality"]["not_recorded"]
    idle = answer("stacks", counted[0], "--source", "disk-io", "--include", "!touch")
    assert idle["summary"]["total"] == 0


def test_traceevent_reads_the_same_events(calls):
    ours = answer("events", calls[0], "--stats")["summary"]["events"]
    assert sum(row["count"] for row in peer("events", calls[0])["rows"]) == ours


def test_managed_stacks_on_file_io(trace):
    out = trace.parent / "out"
    with open(out, "w") as stream:
        streams = {"capture_output": False, "stdout": stream, "stderr": subprocess.PIPE}
        record(trace, DOTNET["net10"], SPLIT, 0.05, options=("--kernel-events=file-io",), **streams)
    rows = by_name(trace, "file-io", "--include", f"File: {out}")
    size = out.stat().st_size
    assert size > 0 and "BROKEN" not in rows
    for part in ("Program.Main", "System.Console.WriteLine", "!Interop+Sys.Write"):
        assert max(row["inclusive"] for name, row in rows.items() if part in name) == size


def test_a_runtime_has_its_libraries_in_full_and_none_of_its_own_channels(trace):
    record(
        trace, DOTNET["net10"], SPLIT, 0.05, options=("--kernel-events=file-io,network-io,mmap",)
    )
    assert any(name.endswith("/libcoreclr.so") for name in by_name(trace, "mmap"))
    assert not any("clr-debug-pipe" in name for name in by_name(trace, "file-time"))
    # Its events and its rundown take megabytes.
    assert answer("stacks", trace, "--source", "network-io")["summary"]["total"] < 1000


@pytest.mark.parametrize("target", ["--pid", "--cgroup"])
def test_what_was_open_before_and_a_call_that_is_open_at_the_stop(program, trace, target):
    folder = trace.parent
    near, far = socket.socketpair()
    with near, far, own_cgroup() as group:
        command = (program("kernel_work.c"), "attached", folder)
        child = group.start(*command, cwd=folder, stdin=far, stdout=subprocess.PIPE)
        assert child.stdout.readline() == "ready\n"
        wait_for(lambda: is_reading(child.pid))
        words = [PERFGLASS, "collect", target, child.pid if target == "--pid" else group.path]
        words += ["-o", trace, "--kernel-events", "file-io,network-io,syscalls"]
        with subprocess.Popen(map(str, words), stderr=subprocess.PIPE, text=True) as recorder:
            try:
                assert any(line.startswith("perfglass: recording") for line in recorder.stderr)
                near.send(b"go\n")
                truth = truth_of(child.stdout.read())
                wait_for(lambda: is_reading(child.pid))
            finally:
                recorder.terminate()
                recorder.communicate()
    assert_true(trace, truth, "file-io")
    assert_true(trace, truth, "network-io")
    (waiting,) = fields_of(trace, "Perfglass/Syscall", "--where", "Unfinished == 1")
    assert waiting["Call"] == "read"


def test_only_the_answers_that_a_flood_spoils_say_so(program, trace):
    command = ("taskset", "-c", min(os.sched_getaffinity(0)), "sh", "-c")
    command += ('echo $$; read _; exec "$0" flood . 20000', program("kernel_work.c"))
    options = ("--kernel-events=file-io", "--interval=1000")
    with start_recording(trace, *command, options=options, cwd=trace.parent, **PIPES) as recorder:
        pid = int(recorder.stdout.readline())
        recorder.send_signal(signal.SIGSTOP)
        try:
            wait_for(lambda: ") T " in Path(f"/proc/{recorder.pid}/stat").read_text())
            print(file=recorder.stdin, flush=True)
            assert "flood" in recorder.stdout.readline()
            wait_for(lambda: is_reading(pid))
        finally:
            recorder.send_signal(signal.SIGCONT)
        wait_for(lambda: "pwrite64" in perfglass("events", trace, "--event", "FileIO").stdout)
    result = answer("stacks", trace, "--source", "file-io", "--include", "I/O: Write")
    written = {r["name"]: r["exclusive"] for r in result["rows"] if r["exclusive"]}
    assert set(written) <= {f"File: {trace.parent}/flood", "File: (unknown)"}
    assert 0 < sum(written.values()) < 60_000
    # The kernel reports a loss only with a later record. One more call returns, but none begins.
    assert result["quality"]["lost_events"] > 1000
    assert any("overflowed" in note for note in result["quality"]["notes"])
    assert answer("info", trace)["quality"]["lost_events"] == result["quality"]["lost_events"]
    assert answer("stacks", trace, "--source", "cpu")["quality"]["lost_events"] == 0


def test_without_root_only_page_faults_are_allowed(program, open_folder):
    succeed("cp", PERFGLASS, program("kernel_work.c"), open_folder)
    trace = open_folder / "trace.nettrace"

    def run(events):
        words = ("run", "-o", trace, "--kernel-events", events, "--", "./kernel_work", "calls", ".")
        return execute(*AS_NOBODY, "./perfglass", *words, cwd=open_folder, input="")

    assert_one_line_error(run("file-io"), 1, "file-io", "root")
    # Its rings are small, so some stacks may be lost.
    assert_each_page_faults_once(trace, truth_of(run("page-faults").stdout))


@pytest.mark.parametrize(
    "events, words",
    [
        ("fileio", ["'fileio'", "file-io"]),
        ("sched:sched_swich", ["sched:sched_switch"]),
        ("../sched:sched_switch", ["no tracepoint"]),
        ("cycles/5", ["period", "'5'"]),
        ("mmap,,syscalls", ["empty"]),
    ],
)
def test_a_wrong_name_is_refused_before_the_command_runs(trace, events, words):
    done = perfglass("run", "-o", trace, "--kernel-events", events, "--", "echo", "ran")
    assert_one_line_error(done, 2, *words)
    assert not trace.exists()


def test_a_hardware_counter_works_or_is_refused(trace):
    done = perfglass("run", "-o", trace, "--kernel-events", "cycles", "--", "true")
    if done.returncode == 0:
        assert answer("stacks", trace, "--source", "cpu-counter")["summary"]["total"] is not None
    else:
        assert_one_line_error(done, 1, "cycles", "hardware counters")
