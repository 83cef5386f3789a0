"""A stand-in for a container: user, mount, PID and time namespaces, made with unshare.

Inside it /tmp is private, the application's folder is at APP, which the host lacks, the command
has pid 1, and the monotonic clock is ahead of the host's.
"""

import subprocess
from contextlib import contextmanager
from pathlib import Path

from support.product import wait_for

APP = Path("/tmp/contained-app")
CLOCK_AHEAD_SECONDS = 1000

# The folder is bound by way of the working directory, since it may lie under the old /tmp.
SETUP = f"""cd "$0" && mount -t tmpfs none /tmp && mkdir {APP} &&
mount --no-canonicalize --bind . {APP} && cd {APP} && unset TMPDIR && exec "$@"
"""


def container_command(folder, *command):
    """Runs the command with `folder` at APP. Killing the result kills all that is inside."""
    namespaces = "--user", "--map-root-user", "--pid", "--mount-proc", "--time"
    clock = f"--monotonic={CLOCK_AHEAD_SECONDS}", f"--boottime={CLOCK_AHEAD_SECONDS}"
    program = Path(command[0]).resolve() if Path(command[0]).is_absolute() else command[0]
    words = "unshare", *namespaces, *clock, "--kill-child", "sh", "-c", SETUP, folder, program
    return [str(word) for word in (*words, *command[1:])]


def contained_pid(process):
    """The host's pid for the command in a container that `process` has started."""
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    return int(wait_for(children.read_text))


def host_tids(pid):
    """The host's id for each of the process's threads, by the id that it has inside."""
    found = {}
    for task in Path(f"/proc/{pid}/task").iterdir():
        try:
            status = (task / "status").read_text()
        except OSError:
            continue  # it has just ended
        found[int(status.split("NSpid:")[1].split("\n")[0].split()[-1])] = int(task.name)
    return found


@contextmanager
def contained(dotnet, assembly, *arguments, **options):
    """Starts a .NET program in a container. Gives its Popen, and its pid on the host."""
    command = container_command(assembly.parent, dotnet, APP / assembly.name, *arguments)
    with subprocess.Popen(command, **{"stdout": subprocess.PIPE, "text": True, **options}) as outer:
        try:
            yield outer, contained_pid(outer)
        finally:
            outer.kill()
