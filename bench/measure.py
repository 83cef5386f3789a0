"""Runs one program and measures its time, CPU and memory."""

import os
import re
import shlex
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

POLL_SECONDS = 0.02


class BenchError(Exception):
    """A tool failed or gave a wrong answer, so its figures mean nothing."""


@dataclass(frozen=True)
class Timed:
    stdout: str
    seconds: float
    peak_bytes: int

    @property
    def text(self) -> str:
        return f"{self.seconds * 1000:,.0f} ms, {self.peak_bytes / 1e6:,.0f} MB"


@dataclass(frozen=True)
class Watched:
    stdout: str
    cpu_ms: float
    peak_bytes: int


def output(command: list[str], keeps_output: bool = True, given: str = "") -> str:
    stdout = subprocess.PIPE if keeps_output else subprocess.DEVNULL
    done = subprocess.run(command, input=given, stdout=stdout, stderr=subprocess.PIPE, text=True)
    _check(command, done.returncode, done.stderr or done.stdout or "")
    return done.stdout or ""


def timed(command: list[str], keeps_output: bool = True) -> Timed:
    """Measures the wall time and peak RSS of a program that starts no others."""
    # A child of this process would start with Python's size as its peak; one of GNU time does not.
    with tempfile.NamedTemporaryFile("r") as report:
        start = time.perf_counter()
        stdout = output(["time", "--format=%M", f"--output={report.name}", *command], keeps_output)
        seconds = time.perf_counter() - start
        return Timed(stdout, seconds, int(report.read()) * 1024)


def typical(runs: list[Timed]) -> Timed:
    seconds = statistics.median(each.seconds for each in runs)
    return Timed(runs[0].stdout, seconds, max(each.peak_bytes for each in runs))


def watched(command: list[str]) -> Watched:
    """Measures the CPU time and peak RSS of the process itself, without its descendants."""
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        with subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
        ) as process:
            # An exited process keeps its CPU time in /proc until it is reaped, but not its peak
            # RSS. Growth within the last polling interval is therefore missed.
            peak_bytes = 0
            while not os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
                peak_bytes = max(peak_bytes, status_bytes(process.pid, "VmHWM"))
                time.sleep(POLL_SECONDS)
            cpu_ms = _own_cpu_ms(process.pid)
        stdout.seek(0)
        stderr.seek(0)
        _check(command, process.returncode, stderr.read())
        return Watched(stdout.read(), cpu_ms, peak_bytes)


def _check(command: list[str], status: int, message: str) -> None:
    if status != 0:
        raise BenchError(f"{shlex.join(command)} exited with status {status}: {message.strip()}")


def status_bytes(pid: int, key: str) -> int:
    found = re.search(rf"^{key}:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text(), re.MULTILINE)
    return int(found[1]) * 1024 if found else 0


def _own_cpu_ms(pid: int) -> float:
    # utime and stime are fields 14 and 15 of proc(5); field 2, the name, may hold spaces.
    after_name = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(after_name[11]) + int(after_name[12])) * 1000 / os.sysconf("SC_CLK_TCK")
