"""A cgroup of the test's own, so that per-CPU recording sees only the test's processes."""

import contextlib
import subprocess
import tempfile
from pathlib import Path

from support.product import wait_for


def hierarchy():
    """Where cgroup v2 is mounted."""
    for line in Path("/proc/self/mountinfo").read_text().splitlines():
        if " - cgroup2 " in line:
            return Path(line.split()[4])
    raise AssertionError("cgroup v2 is not mounted")


class Cgroup:
    def __init__(self, path):
        self.path = path
        self.processes = []

    @property
    def name(self):
        """As /proc/PID/cgroup shows it."""
        return f"/{self.path.relative_to(hierarchy())}"

    @property
    def wrapper(self):
        """The words that run a command inside."""
        return ("sh", "-c", 'echo $$ > "$0/cgroup.procs" && exec "$@"', str(self.path))

    def pids(self):
        return [int(word) for word in (self.path / "cgroup.procs").read_text().split()]

    def add(self, pid):
        (self.path / "cgroup.procs").write_text(str(pid))

    def start(self, *command, **options):
        """A Popen that is inside by the time this returns, unless it has already exited."""
        words = [str(word) for word in (*self.wrapper, *command)]
        process = subprocess.Popen(words, **{"text": True, **options})
        self.processes.append(process)
        wait_for(lambda: process.pid in self.pids() or process.poll() is not None)
        return process

    def remove(self):
        """Kills all that is inside."""
        if self.path.exists():
            (self.path / "cgroup.kill").write_text("1")
            wait_for(lambda: "populated 0" in (self.path / "cgroup.events").read_text())
            self.path.rmdir()
        while self.processes:
            with self.processes.pop() as process:
                process.kill()


@contextlib.contextmanager
def own_cgroup(parent=None):
    """A new Cgroup, below `parent` if that is given."""
    above = parent.path if parent else hierarchy()
    group = Cgroup(Path(tempfile.mkdtemp(prefix="perfglass-test-", dir=above)))
    group.path.chmod(0o755)
    try:
        yield group
    finally:
        group.remove()
