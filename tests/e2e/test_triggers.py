"""Each kind of trigger on a real program, which causes trouble on command."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import time
from datetime import datetime
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from support.cgroups import own_cgroup
from support.product import (
    DOTNET,
    PERFGLASS,
    ROOT,
    answer,
    assert_one_line_error,
    perfglass,
    record,
    succeed,
    wait_for,
)

SOURCE = "event:Trouble-Source"
BURN = """
print(flush=True)
input()
hog = b"x" * 200_000_000
while True:
    pass
"""


@pytest.fixture(scope="module")
def trouble(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trouble")
    options = ["--artifacts-path", folder, "--output", folder, "--disable-build-servers"]
    succeed(DOTNET["net10"], "build", ROOT / "tests/programs/Trouble", "-c", "Release", *options)
    return folder / "Trouble.dll"


def stalled_seconds():
    """A clock that runs to the extent that the machine has no CPU to spare."""
    with open("/proc/stat") as stat:
        idle_seconds = int(stat.readline().split()[4]) / os.sysconf("SC_CLK_TCK")
    return time.monotonic() - idle_seconds / os.cpu_count()


class Watch:
    """A recorder that stops at once when one of its triggers fires."""

    def __init__(self, stack, trace, target, *triggers, options=("--profile", "none")):
        self.trace, self.triggers = trace, triggers
        words = [PERFGLASS, "collect", *target, "-o", trace, *options, "--delay-after-trigger", 0]
        words += [word for trigger in triggers for word in ("--stop-on", trigger)]
        self.process = start(stack, *words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)

    def await_start(self):
        line = self.process.stderr.readline()
        assert line.startswith("perfglass: recording"), line + self.process.stderr.read()
        return self

    def finish(self):
        _, printed = self.process.communicate(timeout=60)
        assert self.process.returncode == 0, printed
        return answer("info", self.trace)

    def assert_fires(self, cause, words, *timing):
        """`cause` makes the trouble, and gives the time at which it began."""
        assert self.process.poll() is None, self.finish()["summary"]["stop_reason"]
        stalled = stalled_seconds()
        self.assert_fired(cause(), stalled, words, *timing)

    def assert_fired(self, began, stalled, words, after=0.0, seconds=1.0):
        """The condition holds from `after` seconds after `began`."""
        info = self.finish()["summary"]
        stalled = stalled_seconds() - stalled
        assert info["stop_reason"].startswith(f"{self.triggers[0]}: ")
        assert words in info["stop_reason"]
        (mark,) = answer("events", self.trace, "-e", "Perfglass/Mark")["rows"]
        assert mark["fields"]["Text"] == info["stop_reason"]
        origin = datetime.fromisoformat(info["start_time"].replace("Z", "+00:00")).timestamp()
        marked, ended = origin + mark["time_ms"] / 1000, origin + info["duration_ms"] / 1000
        assert began + after - 0.05 - stalled <= marked <= ended
        # The trace ends when the runtime has closed its sessions, each after a sleep of 100 ms.
        assert ended - began - after < seconds + 0.2 + stalled

    def assert_quiet(self):
        self.process.send_signal(signal.SIGTERM)
        info = self.finish()
        assert not info["summary"]["stop_reason"].startswith(self.triggers)
        return [note for note in info["quality"]["notes"] if "trigger" in note]


def start(stack, *words, **options):
    process = stack.enter_context(subprocess.Popen(list(map(str, words)), text=True, **options))
    stack.callback(process.kill)
    return process


class Service:
    def __init__(self, stack, folder, dotnet, dll):
        self.stack, self.folder, self.count = stack, folder, 0
        self.process = start(stack, dotnet, dll, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.port = urlsplit(self.process.stdout.readline().strip()).port

    def tell(self, command):
        print(command, file=self.process.stdin, flush=True)
        return float(self.process.stdout.readline())

    def request(self, ms):
        connection = self.stack.enter_context(socket.create_connection(("127.0.0.1", self.port)))
        began = time.time()
        connection.sendall(f"GET /{ms} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        assert ms < 0 or connection.recv(100).startswith(b"HTTP/1.1 200")
        return began

    def watch(self, *triggers, **more):
        self.count += 1
        trace = self.folder / f"{self.count}.nettrace"
        return Watch(self.stack, trace, ("--pid", self.process.pid), *triggers, **more)

    def assert_each_fires(self, *cases):
        """Each is a trigger, a command or another cause, and what `assert_fires` takes."""
        watches = [self.watch(case[0]) for case in cases]
        for watch in watches:
            watch.await_start()
        for watch, (_, cause, *expected) in zip(watches, cases):
            watch.assert_fires(cause if callable(cause) else lambda: self.tell(cause), *expected)


@pytest.fixture
def stack():
    with contextlib.ExitStack() as stack:
        yield stack


def test_runtime_triggers_on_net10(stack, tmp_path, trouble):
    service = Service(stack, tmp_path, DOTNET["net10"], trouble)
    service.request(0)
    quiet = service.watch(
        *("gc-pause>60s", "gc-suspend>60s", "gc-final-pause>60s", "request>120s"),
        *("exception~Order 9", "counter:assembly-count>5000", "counter:dotnet.timer.count>1e6"),
        *(f"{SOURCE}/Order;FieldFilter=size>99", f"{SOURCE}/Query/Start;TriggerMSec=60000"),
        f"{SOURCE}/Ordr",
    ).await_start()

    def after_a_near_miss(miss, command):
        return lambda: service.tell(miss) and service.tell(command)

    service.assert_each_fires(
        ("gen2", after_a_near_miss("collect 1", "collect 2"), "generation 2 (Induced)"),
        ("exception~Timeout.*: Order 2", after_a_near_miss("throw 1", "throw 2"), "2 is late"),
        (
            f"{SOURCE}/Order;FieldFilter=size>5;FieldFilter=name~^CUSTOMER",
            after_a_near_miss("order 5", "order 6"),
            "size=6",
        ),
        (f"{SOURCE}/Query/Start;TriggerMSec=300", "query 400", "table=orders", 0.3),
        ("request>500ms", lambda: service.request(-1), "GET /-1 had not ended", 0.5),
        # A metric reports once a second.
        ("counter:Trouble.Meter/level>5", "level 6", "was 6", 0, 1.5),
    )
    service.assert_each_fires(("gc-suspend>100ms", "stall 400", "for a GC", 0.1))
    (note,) = quiet.assert_quiet()
    assert "Ordr' could not fire" in note and "nearest that did are Order" in note


def test_runtime_triggers_on_net8(stack, tmp_path, trouble):
    service = Service(stack, tmp_path, DOTNET["net8"], trouble)
    service.request(0)
    young = service.watch("gen2", "exception~Order").await_start()
    service.assert_each_fires(
        ("request>300ms", lambda: service.request(400), "GET /400", 0.3),
        (f"{SOURCE}/JobBegin;TriggerMSec=300", "job -1", "id=-1 had not ended", 0.3),
        ("counter:Trouble-Source/level>=7", "level 7", "was 7", 0, 1.5),
        ("event:Clr/GC/Start;FieldFilter=Reason=Induced", "collect 0", "Reason=Induced Type"),
    )
    assert young.assert_quiet() == []

    # Triggers work beside a profile, and the trace shows the pause that fired.
    pause = service.watch("gc-pause>200ms", options=()).await_start()
    pause.assert_fires(lambda: service.tell("stall 400"), "Trouble", 0.2, 3)
    summary = answer("gc", pause.trace)["summary"]
    assert max(summary["total_pause_ms"], summary["unfinished_pause_ms"] or 0) > 200
    service.assert_each_fires(("gc-final-pause>150ms", "stall-background 400", "paused", 0.15))


def test_cpu_memory_and_a_log(stack, tmp_path):
    group = stack.enter_context(own_cgroup())
    burner = group.start(sys.executable, "-c", BURN, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    burner.stdout.readline()
    wait_for(lambda: Path(f"/proc/{burner.pid}/stat").read_text().split()[2] == "S")
    log = tmp_path / "app.log"
    pid, cgroup = ("--pid", burner.pid), ("--cgroup", group.path)

    def watch(target, *triggers, **more):
        trace = tmp_path / f"{time.monotonic_ns()}.nettrace"
        return Watch(stack, trace, target, *triggers, **more)

    rising = [watch(pid, "process-memory>100MB"), watch(cgroup, "memory>100MB")]
    rising += [watch(pid, "cpu>2"), watch(cgroup, "cpu>2"), watch(cgroup, "process-cpu>2")]
    line = watch(pid, f"log:{log}~out of memory")
    limits = ["memory>400MB", "process-memory>400MB", "machine-memory>99.9", "available-memory<1MB"]
    limits += ["process-cpu>2 for 1h", "machine-cpu>0 for 1h", f"log:{log}~x"]
    quiet = watch(pid, *limits)
    other = watch(cgroup, "cpu>2", options=("--profile", "none", "--trigger-process", "nobody"))
    for each in (*rising, line, quiet, other):
        each.await_start()

    def log_line():
        began = time.time()
        log.write_text("fine\nOut Of Memory\n")
        return began

    line.assert_fires(log_line, ": Out Of Memory")
    assert [each.process.poll() for each in rising] == [None] * len(rising)
    stalled, began = stalled_seconds(), time.time()
    print(file=burner.stdin, flush=True)
    for each in rising:
        each.assert_fired(began, stalled, " used ")

    idle = watch(pid, "machine-cpu<0.01").await_start()
    # These hold from the start.
    held = [watch(pid, text) for text in ("machine-cpu>0.01", "cpu>2", "available-memory>1MB")]
    for each in held:
        info = each.finish()["summary"]
        assert info["stop_reason"].startswith(each.triggers)
        assert info["duration_ms"] < 1000 * (1 + stalled_seconds() - stalled)
    assert quiet.assert_quiet() == idle.assert_quiet() == []
    assert "limited to 'nobody'" in other.assert_quiet()[0]


def test_an_exception_just_before_the_exit(trace, trouble):
    options = ["--profile", "none", "--stop-on", "exception~Order"]
    record(trace, DOTNET["net10"], trouble, options=options, input="throw 7\n")
    reason = answer("info", trace)["summary"]["stop_reason"]
    assert "threw System.TimeoutException: Order 7 is late" in reason


def test_a_tracepoint(trace):
    trigger = "event:kernel/signal:signal_generate;FieldFilter=sig=12"
    script = "trap : USR1 USR2; kill -USR1 $$; kill -USR2 $$"
    record(trace, "sh", "-c", script, options=["--profile", "none", "--stop-on", trigger])
    assert "signal:signal_generate sig=12 " in answer("info", trace)["summary"]["stop_reason"]


@pytest.mark.parametrize("trigger", ["gc-puase>1s", "machine-cpu>150", "log:/no/folder/a~b"])
def test_a_trigger_that_cannot_work_starts_nothing(trace, trigger):
    trace.write_text("earlier")
    done = perfglass("run", "-o", trace, "--stop-on", trigger, "--", "echo", "ran")
    assert_one_line_error(done, 1 if trigger.startswith("log") else 2, trigger)
    assert trace.read_text() == "earlier"
