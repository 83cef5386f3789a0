"""The heaps that the benchmark opens: live ones in examples/Leak, and generated files."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from layout import BUILD, LEAK, ROOT, WORK
from measure import BenchError, output


@dataclass(frozen=True)
class Holding:
    """So many objects of a type, under a static field of a running program."""

    pid: int
    field: str
    type: str
    count: int
    bytes: int


@contextmanager
def holding(runtime: int, *arguments: object) -> Iterator[Holding]:
    command = [str(BUILD / "tools" / f"dotnet{runtime}"), LEAK, *map(str, arguments)]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as program:
        line = program.stdout.readline() if program.stdout else ""
        if not line.startswith("ready "):
            raise BenchError(f"{' '.join(command)} did not get ready")
        yield Holding(**json.loads(line.removeprefix("ready ")))


@contextmanager
def scratch(name: str) -> Iterator[Path]:
    """A path for a snapshot. They run to a gigabyte and are quick to make, so none is kept."""
    path = WORK / f"{name}.gcdump"
    try:
        yield path
    finally:
        path.unlink(missing_ok=True)


@contextmanager
def generated(shape: str, objects: int) -> Iterator[Path]:
    program = str(WORK / "heaps")
    output(["cc", "-O2", "-o", program, str(ROOT / "bench" / "heaps.c")])
    with scratch(shape) as path:
        with path.open("wb") as out:
            subprocess.run([program, shape, str(objects)], stdout=out, check=True)
        yield path
