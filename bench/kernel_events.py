#!/usr/bin/env python3
"""What each of --kernel-events costs for one operation: see docs/kernel-events.md.

Run it as root, in a folder on a disk.
"""

import mmap
import os
import resource
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

from layout import PERFGLASS

COUNT = 10_000
RUNS = 3
PAGE = mmap.PAGESIZE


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
        fd = os.open(".", os.O_TMPFILE | os.O_RDWR | (os.O_DIRECT if events == "disk-io" else 0))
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


def measure(trace: str, events: str, *options: str) -> list[float]:
    """For each operation: the program's CPU time and the recorder's in us, and the file's bytes."""
    command = [PERFGLASS, "run", "-o", trace, "--sampler", "none", *options, "--"]
    command += [sys.executable, __file__, "--work", events]
    runs = []
    for _ in range(RUNS):
        before = children_seconds()
        output = subprocess.run(command, capture_output=True, check=True).stdout
        loop, whole = map(float, output.split())
        recorder = children_seconds() - before - whole
        runs.append((loop * 1e6, recorder * 1e6, os.path.getsize(trace)))
    return [statistics.median(column) / COUNT for column in zip(*runs)]


def main() -> None:
    names = ("page-faults", "file-io", "disk-io", "network-io", "mmap", "syscalls")
    print("Events, plain us, added us, recorder us, bytes")
    with tempfile.TemporaryDirectory() as folder:
        for events in (*names, "syscalls:sys_enter_getppid"):
            trace = f"{folder}/trace.nettrace"
            plain = measure(trace, events)
            recorded = measure(trace, events, "--kernel-events", events)
            print(
                events, *(f"{x:.1f}" for x in (plain[0], *(b - a for a, b in zip(plain, recorded))))
            )


if __name__ == "__main__":
    if sys.argv[1:2] == ["--work"]:
        work(sys.argv[2])
    else:
        main()
