"""Runs one program and measures its time, CPU and memory."""

import os
import re
import shlex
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


@dataclass(frozen=True)
class Watched:
    stdout: str
    cpu_ms: float
    peak_bytes: int


def output(command: list[str]) -> str:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    _check(command, done.returncode, done.stderr or done.stdout)
    return done.stdout


def timed(command: list[str]) -> Timed:
    """Measures the wall time and peak RSS of a program that starts no others."""
    # A child of this process would start with Python's size as its peak; one of GNU time does not.
    with tempfile.NamedTemporaryFile("r") as report:
        start = time.perf_counter()
        stdout = output(["time", "--format=%M", f"--output={report.name}", *command])
        seconds = time.perf_counter() - start
        return Timed(stdout, seconds, int(report.read()) * 1024)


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
                peak_bytes = max(peak_bytes, _peak_bytes(process.pid))
                time.sleep(POLL_SECONDS)
            cpu_ms = _own_cpu_ms(process.pid)
        stdout.seek(0)
        stderr.seek(0)
        _check(command, process.returncode, stderr.read())
        return Watched(stdout.read(), cpu_ms, peak_bytes)


def _check(command: list[str], status: int, message: str) -> None:
    if status != 0:
        raise BenchError(f"{shlex.join(command)} exited with status {status}: {message.strip()}")


def _peak_bytes(pid: int) -> int:
    found = re.search(r"^VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text(), re.MULTILINE)
    return int(found[1]) * 1024 if found else 0


def _own_cpu_ms(pid: int) -> float:
    # utime and stime are fields 14 and 15 of proc(5); field 2, the name, may hold spaces.
    after_name = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(after_name[11]) + int(after_name[12])) * 1000 / os.sysconf("SC_CLK_TCK")
