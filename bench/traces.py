"""Records the traces that the reading benchmark opens, once, with dotnet-trace."""

import signal
import subprocess
import sys
import time
from pathlib import Path

from layout import DOTNET_TRACE, MIX, WORK
from measure import BenchError

THREADS = 32
TIME_LIMIT_SECONDS = 1800
# Long enough for the workers to be running. The rundown grows with each method compiled, and
# a little later it would exceed the smallest trace's size by itself.
START_UP_SECONDS = 1
# dotnet-trace's default providers, with the runtime's raised to the verbose level, and with its
# keywords for contention, waits and survival.
PROVIDERS = "Microsoft-DotNETCore-SampleProfiler,Microsoft-Windows-DotNETRuntime:0x4100043C01D:5"
# The rundown that names the methods comes after the stop.
RUNDOWN_BYTES = 900_000


def trace_of_size(megabytes: int) -> Path:
    """Returns a trace of about this size, recording it if it is not there yet."""
    path = WORK / f"{megabytes}mb.nettrace"
    if not path.exists():
        print(f"Recording {path.name}", file=sys.stderr)
        partial = path.with_suffix(".partial")
        partial.write_bytes(b"")
        _record(partial, megabytes * 1_000_000 - RUNDOWN_BYTES)
        partial.rename(path)
    return path


def _record(path: Path, stop_at_bytes: int) -> None:
    with subprocess.Popen([*MIX, str(TIME_LIMIT_SECONDS), "--threads", str(THREADS)]) as target:
        try:
            time.sleep(START_UP_SECONDS)
            _collect(target.pid, path, stop_at_bytes)
        finally:
            target.terminate()


def _collect(pid: int, path: Path, stop_at_bytes: int) -> None:
    command = [DOTNET_TRACE, "collect", "-p", str(pid), "-o", str(path), "--providers", PROVIDERS]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as tool:
        while tool.poll() is None and path.stat().st_size < stop_at_bytes:
            time.sleep(0.01)
        # dotnet-trace ends the session in order on SIGTERM, which no shell sets to be ignored.
        tool.send_signal(signal.SIGTERM)
    if tool.returncode != 0 or path.stat().st_size < stop_at_bytes:
        raise BenchError(f"dotnet-trace stopped early (status {tool.returncode}) in {path}")
