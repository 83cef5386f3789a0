"""Watches the recorder's memory and open files beside a program that keeps compiling."""

import json
import os
import subprocess
import time
from dataclasses import dataclass

from layout import MIX, PERFGLASS, ROOT, WORK
from measure import BenchError, output, status_bytes
from report import Target, megabytes, print_table

MINUTES = 20
SETTLED_MINUTE = 5
MOST_GROWTH = 0.1
PROGRAM = WORK / "Restless"
RECORDERS: dict[str, list[str]] = {
    "`collect`": [],
    "`collect --thread-time --ring-mb 20`": ["--thread-time", "--ring-mb", "20"],
}


@dataclass(frozen=True)
class Reading:
    resident_bytes: int
    open_files: int

    @staticmethod
    def of(pid: int) -> "Reading":
        return Reading(status_bytes(pid, "VmRSS"), len(os.listdir(f"/proc/{pid}/fd")))

    @property
    def text(self) -> str:
        return f"{megabytes(self.resident_bytes)}, {self.open_files} files"


def run() -> list[Target]:
    source = str(ROOT / "tests" / "programs" / "Restless")
    places = ["-o", str(PROGRAM), "--artifacts-path", str(PROGRAM)]
    output([MIX[0], "build", source, "-c", "Release", "--disable-build-servers", *places])
    command = [MIX[0], str(PROGRAM / "Restless.dll"), str(MINUTES * 60 + 5)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as program:
        assert program.stdout
        program.stdout.readline()
        readings = _watch(program.pid)
        threads = json.loads(program.stdout.readline())["rounds"]

    minutes = [1, SETTLED_MINUTE, 10, 15, MINUTES]
    print_table(
        f"The recorder while a program starts {threads:,} threads, each of which compiles a method",
        ["Recorder", *(f"Minute {minute}" for minute in minutes)],
        [[name, *(each[minute - 1].text for minute in minutes)] for name, each in readings.items()],
    )
    return [_target(name, each[SETTLED_MINUTE - 1], each[-1]) for name, each in readings.items()]


def _watch(pid: int) -> dict[str, list[Reading]]:
    """The recorders end with the program."""
    traces = {name: WORK / f"soak{index}.nettrace" for index, name in enumerate(RECORDERS)}
    recorders = {
        name: subprocess.Popen(
            [PERFGLASS, "collect", "--pid", str(pid), "-o", str(traces[name]), *options],
            stderr=subprocess.DEVNULL,
        )
        for name, options in RECORDERS.items()
    }
    readings: dict[str, list[Reading]] = {name: [] for name in RECORDERS}
    for _ in range(MINUTES):
        time.sleep(60)
        for name, recorder in recorders.items():
            readings[name].append(Reading.of(recorder.pid))
    for name, recorder in recorders.items():
        if recorder.wait() != 0:
            raise BenchError(f"{name} exited with status {recorder.returncode}")
        output([PERFGLASS, "info", str(traces[name])])
        traces[name].unlink()
    return readings


def _target(name: str, settled: Reading, last: Reading) -> Target:
    return Target(
        f"{name} grows by at most {MOST_GROWTH:.0%} from minute {SETTLED_MINUTE} to {MINUTES}",
        f"{settled.text} to {last.text}",
        last.resident_bytes <= settled.resident_bytes * (1 + MOST_GROWTH)
        and last.open_files <= settled.open_files * (1 + MOST_GROWTH),
    )
