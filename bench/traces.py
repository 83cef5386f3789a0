"""Records the traces that the benchmarks open, once."""

import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from layout import DOTNET_TRACE, MIX, PERFGLASS, ROOT, SHOP, WORK
from measure import BenchError, output

TIME_LIMIT_SECONDS = 1800
# Long enough for the workers to be running. The rundown grows with each method compiled, and
# a little later it would exceed the smallest trace's size by itself.
START_UP_SECONDS = 1
# The rundown that names the methods comes after the stop.
RUNDOWN_BYTES = 900_000


@dataclass(frozen=True)
class Family:
    name: str
    command: tuple[str, ...]
    providers: str


def _runtime(keywords: int) -> str:
    """The sampler, and dotnet-trace's default keywords with more, at the verbose level."""
    keywords |= 0x100003801D | 0x4000 | 0x40000000000  # with contention and wait handles
    return f"Microsoft-DotNETCore-SampleProfiler,Microsoft-Windows-DotNETRuntime:{keywords:#x}:5"


_MIX = (*MIX, str(TIME_LIMIT_SECONDS), "--threads", "32")
SAMPLED = Family("sampled", _MIX, _runtime(0))
SURVIVAL = Family("survival", _MIX, _runtime(0x400000))
REQUESTS = Family(
    "requests",
    (*SHOP, "flood"),
    f"{_runtime(0)},Microsoft.AspNetCore.Hosting,System.Threading.Tasks.TplEventSource:0x400C3:5",
)


def trace_of_size(megabytes: int, family: Family = SAMPLED) -> Path:
    """Returns a trace of about this size, recording it if it is not there yet."""
    path = WORK / f"{family.name}-{megabytes}mb.nettrace"
    if not path.exists():
        print(f"Recording {path.name}", file=sys.stderr)
        partial = path.with_suffix(".partial")
        partial.write_bytes(b"")
        _record(family, partial, megabytes * 1_000_000 - RUNDOWN_BYTES)
        partial.rename(path)
    return path


def trace_of_many_paths() -> Path:
    """Returns a trace whose call tree has over a million nodes. It needs the kernel's sampler."""
    path = WORK / "paths.nettrace"
    if not path.exists():
        print(f"Recording {path.name}", file=sys.stderr)
        program, partial = str(WORK / "paths"), path.with_suffix(".partial")
        output(["cc", "-O1", "-o", program, str(ROOT / "bench" / "paths.c")])
        options = ["--profile", "cpu", "--sampler", "kernel", "--interval", "0.25"]
        output([PERFGLASS, "run", *options, "-o", str(partial), "--", program])
        partial.rename(path)
    return path


def _record(family: Family, path: Path, stop_at_bytes: int) -> None:
    with subprocess.Popen(family.command, stdout=subprocess.DEVNULL) as target:
        try:
            time.sleep(START_UP_SECONDS)
            command = [DOTNET_TRACE, "collect", "-p", str(target.pid), "-o", str(path)]
            _collect([*command, "--providers", family.providers], path, stop_at_bytes)
        finally:
            target.kill()


def _collect(command: list[str], path: Path, stop_at_bytes: int) -> None:
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as tool:
        while tool.poll() is None and path.stat().st_size < stop_at_bytes:
            time.sleep(0.01)
        # dotnet-trace ends the session in order on SIGTERM, which no shell sets to be ignored.
        tool.send_signal(signal.SIGTERM)
    if tool.returncode != 0 or path.stat().st_size < stop_at_bytes:
        raise BenchError(f"dotnet-trace stopped early (status {tool.returncode}) in {path}")
