"""What each of --kernel-events costs for one operation: see docs/kernel-events.md.

It needs root. Run as a program, this file is the one that is recorded.
"""

import mmap
import os
import resource
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from layout import PERFGLASS, WORK
from report import print_table

COUNT = 10_000
RUNS = 3
PAGE = mmap.PAGESIZE
TRACE = WORK / "kernel-events.nettrace"


def operation_of(events: str) -> Callable[[int], object]:
    """A function of a number from 0 up, which makes one event each time."""
    if events == "page-faults":
        pages = mmap.mmap(-1, COUNT * PAGE, mmap.MAP_PRIVATE)
        pages.madvise(mmap.MADV_NOHUGEPAGE)
        return lambda i: pages.__setitem__(i * PAGE, 1)
    if events == "mmap":
        kept: list[mmap.mmap] = []
        return lambda _: kept.append(mmap.mmap(-1, PAGE, mmap.MAP_PRIVATE))
    if events == "network-io":
        own = socket.socket(type=socket.SOCK_DGRAM)
        own.bind(("127.0.0.1", 0))
        own.connect(own.getsockname())
        return lambda i: own.recv(1) if i % 2 else own.send(b"x")
    if events in ("file-io", "disk-io"):
        page = mmap.mmap(-1, PAGE)
        fd = os.open(WORK, os.O_TMPFILE | os.O_RDWR | (os.O_DIRECT if events == "disk-io" else 0))
        return lambda _: os.pwrite(fd, page, 0)
    return lambda _: os.getppid()


def work(events: str) -> None:
    operation, start = operation_of(events), time.thread_time()
    for i in range(COUNT):
        operation(i)
    print(time.thread_time() - start, time.process_time())


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(events: str, *options: str) -> list[float]:
    """For each operation: the program's CPU time and the recorder's in us, and the file's bytes."""
    command: list[str | Path] = [PERFGLASS, "run", "-o", TRACE, "--sampler", "none", *options, "--"]
    command += [sys.executable, __file__, events]
    runs = []
    for _ in range(RUNS):
        before = children_seconds()
        output = subprocess.run(command, capture_output=True, check=True).stdout
        loop, whole = map(float, output.split())
        recorder = children_seconds() - before - whole
        runs.append((loop * 1e6, recorder * 1e6, TRACE.stat().st_size))
    return [statistics.median(column) / COUNT for column in zip(*runs)]


def run() -> None:
    if os.geteuid() != 0:
        print("\nThe cost of --kernel-events is left out, since most of them need root.")
        return
    names = ("page-faults", "file-io", "disk-io", "network-io", "mmap", "syscalls")
    rows = []
    for events in (*names, "syscalls:sys_enter_getppid"):
        plain, recorded = measure(events), measure(events, "--kernel-events", events)
        program, recorder, size = (b - a for a, b in zip(plain, recorded))
        times = [f"{us:.1f} µs" for us in (plain[0], program, recorder)]
        rows.append([f"`{events}`", *times, f"{size:.0f} bytes"])
    TRACE.unlink()
    header = ["Events", "Unrecorded", "Added to the program", "The recorder's CPU", "In the file"]
    print_table("The cost of one kernel event", header, rows)


if __name__ == "__main__":
    work(sys.argv[1])
