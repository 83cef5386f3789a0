"""Driving examples/Leak, whose modes are listed at the top of its Program.cs."""

import json
import os
import subprocess
from contextlib import contextmanager

from support.product import DOTNET, LEAK


class Leak:
    """A running Leak. `truth` is what it last said that it holds."""

    def __init__(self, process):
        self.process = process
        self.pid = process.pid
        self.truth = self._read()

    def _read(self):
        word, _, figures = self.process.stdout.readline().partition(" ")
        assert word == "ready"
        return json.loads(figures)

    def grow(self):
        print(file=self.process.stdin, flush=True)
        self.truth = self._read()
        return self.truth


@contextmanager
def running_leak(runtime, *arguments, **environment):
    with subprocess.Popen(
        [str(word) for word in (DOTNET[runtime], LEAK, *arguments)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env={**os.environ, **environment},
    ) as process:
        yield Leak(process)
