"""The Catalog example in namespaces of its own, and the load that wrk puts on it."""

import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from layout import CATALOG, MIX
from measure import BenchError, output

CONNECTIONS = 16
UNSHARE = "unshare --user --map-root-user --pid --mount-proc --time --monotonic=1000 --kill-child"
# Inside, /tmp is private, and the application is at a path that the host lacks.
SETUP = (
    "mount -t tmpfs none /tmp && mkdir /tmp/app && mount --no-canonicalize --bind . /tmp/app && "
    'cd /tmp/app && unset TMPDIR && exec "$0" Catalog.dll "$1"'
)


@dataclass(frozen=True)
class Load:
    per_second: float
    median_ms: float
    p99_ms: float
    longest_ms: float


@dataclass(frozen=True)
class Service:
    pid: int  # on the host
    url: str

    def socket(self) -> Path:
        return next(Path(f"/proc/{self.pid}/root/tmp").glob("dotnet-diagnostic-*-socket"))

    def load(self, seconds: int) -> Load:
        options = ["-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout=60s", "--latency"]
        text = output(["wrk", *options, f"{self.url}/search?text=lamp"])
        rate = re.search(r"Requests/sec:\s*([\d.]+)", text)
        if not rate or "Non-2xx" in text or "Socket errors" in text:
            raise BenchError(f"the service did not answer every request: {text}")
        return Load(
            float(rate[1]), _ms(text, "50%"), _ms(text, "99%"), _ms(text, r"Latency +\S+ +\S+")
        )


def _ms(text: str, label: str) -> float:
    found = re.search(rf"^ *{label} +([\d.]+)(us|ms|s|m)\b", text, re.MULTILINE)
    if not found:
        raise BenchError(f"wrk gave no latency: {text}")
    return float(found[1]) * {"us": 0.001, "ms": 1, "s": 1000, "m": 60000}[found[2]]


@contextmanager
def running(idle_threads: int) -> Iterator[Service]:
    dotnet = str(Path(MIX[0]).resolve())
    command = [*UNSHARE.split(), "sh", "-c", SETUP, dotnet, str(idle_threads)]
    with subprocess.Popen(command, cwd=CATALOG, stdout=subprocess.PIPE, text=True) as outer:
        try:
            url = outer.stdout.readline().strip() if outer.stdout else ""
            if not url:
                raise BenchError("the Catalog example did not start")
            yield Service(
                int(Path(f"/proc/{outer.pid}/task/{outer.pid}/children").read_text()), url
            )
        finally:
            outer.kill()
