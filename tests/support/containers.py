"""A stand-in for a container: user, mount, PID and time namespaces, made with unshare.

Inside it /tmp is private, the application's folder is at APP, which the host lacks, the command
has pid 1, and the monotonic clock is ahead of the host's.
"""

import subprocess
from contextlib import contextmanager
from pathlib import Path

from support.product import BUILD, wait_for

APP = Path("/tmp/contained-app")
CLOCK_AHEAD_SECONDS = 1000

# The folder and the runtimes are bound by way of open files, since they may lie under the old /tmp.
SETUP = f"""exec 8<"$0" 9<"$1" && mount -t tmpfs none /tmp && mkdir -p {APP} "$1" &&
mount --no-canonicalize --bind /proc/self/fd/8 {APP} &&
mount --no-canonicalize --bind /proc/self/fd/9 "$1" &&
shift && cd {APP} && unset TMPDIR && exec "$@" 8<&- 9<&-
"""


def container_command(folder, *command):
    """Runs the command with `folder` at APP. Killing the result kills all that is inside."""
    namespaces = "--user", "--map-root-user", "--pid", "--mount-proc", "--time"
    clock = f"--monotonic={CLOCK_AHEAD_SECONDS}", f"--boottime={CLOCK_AHEAD_SECONDS}"
    program = Path(command[0]).resolve() if Path(command[0]).is_absolute() else command[0]
    words = "unshare", *namespaces, *clock, "--kill-child", "sh", "-c", SETUP, folder
    tools = (BUILD / "tools").resolve()
    return [str(word) for word in (*words, tools, program, *command[1:])]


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
