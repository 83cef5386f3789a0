"""`collect` through the kernel, on C programs that were running before it came."""

import os
import shutil
import signal
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from support import product
from support.cgroups import own_cgroup
from support.containers import APP, container_command, contained_pid
from support.product import ROOT, answer, assert_one_line_error, perfglass, succeed, wait_for
from support.profiles import exclusive, inclusive, stacks
from support.users import AS_NOBODY

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
THREAD_TIME = ("--source", "thread-time")


@pytest.fixture
def group():
    """Every program starts in it, so that none outlives its test."""
    with own_cgroup() as made:
        yield made


def start(group, *command):
    process = group.start(*command, **PIPES)
    assert process.stdout.readline() == "ready\n"
    return process


def tell(process):
    process.stdin.write("\n")
    process.stdin.flush()


@contextmanager
def collecting(trace, *options, recorder=(), ends_itself=False):
    words = [*(recorder or [product.PERFGLASS]), "collect", "-o", trace, *options]
    environment = {**os.environ, "PERFGLASS_SESSIONS": str(trace.parent / "sessions")}
    with subprocess.Popen(
        [str(word) for word in words], stderr=subprocess.PIPE, text=True, env=environment
    ) as process:
        try:
            said = ""
            while "perfglass: recording" not in said:
                said += (line := process.stderr.readline())
                assert line, said
            yield
            if not ends_itself:
                process.send_signal(signal.SIGINT)
            said += process.communicate(timeout=product.TIMEOUT_SECONDS)[1]
            assert process.returncode == 0, said
        finally:
            process.kill()


def cpu_ms(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) * 1000 / os.sysconf("SC_CLK_TCK")


def let_run(pid, ms):
    until = cpu_ms(pid) + ms
    wait_for(lambda: cpu_ms(pid) >= until)


def measured_work(spawner, pid=None):
    """Has the spawner work for a while, and gives the CPU time that it measured."""
    tell(spawner)
    let_run(pid or spawner.pid, 400)
    tell(spawner)
    return float(spawner.stdout.readline())


def total(trace, *options):
    return answer("stacks", trace, *options)["summary"]["total"]


def processes(trace):
    return {row["pid"]: row for row in answer("info", trace, "--top", 0)["rows"]}


def functions(trace):
    return {row["name"] for row in answer("stacks", trace, "--top", 0)["rows"]}


def as_nobody(folder, *programs):
    return [[*AS_NOBODY, shutil.copy(program, folder)] for program in programs]


def assert_counted_once(trace, used_ms, most_ms):
    """A thread's own events end before its exit does, and a hypervisor may add to its time."""
    assert 0.75 * used_ms < total(trace) < 1.3 * most_ms


@pytest.mark.parametrize("mode", ["threads", "chain", "children"])
def test_what_is_born_during_the_attach_counts_once(mode, group, program, trace):
    # The idle threads make the attach last for many births. The shell is the process named.
    shell = start(group, "sh", "-c", '"$@"; exit', "sh", program("spawner.c"), mode, 15000, 400)
    pid = contained_pid(shell)
    before_ms = cpu_ms(pid)
    with collecting(trace, "--pid", shell.pid):
        used_ms = measured_work(shell, pid)
    assert_counted_once(trace, used_ms, cpu_ms(pid) - before_ms)
    assert inclusive(answer("stacks", trace)["rows"], "work") > 0.5 * used_ms
    assert processes(trace)[shell.pid]["cpu_ms"] == 0
    assert "set-user-id" not in str(answer("info", trace)["quality"]["notes"])


def test_a_cgroup_has_its_short_threads_and_nothing_of_a_neighbour(group, program, trace):
    with own_cgroup() as outside, own_cgroup(group) as below:
        neighbour = start(outside, program("waiters.c"), 0, "spin")
        spawner = start(below, program("spawner.c"), "threads", 300)
        before_ms = cpu_ms(spawner.pid)
        with collecting(trace, "--cgroup", group.name):
            used_ms = measured_work(spawner)
        assert_counted_once(trace, used_ms, cpu_ms(spawner.pid) - before_ms)
    assert list(processes(trace)) == [spawner.pid] != [neighbour.pid]
    assert inclusive(answer("stacks", trace)["rows"], "work") > 0.2 * used_ms


def test_processes_enter_and_leave_a_cgroup_whose_removal_ends_it(group, program, trace):
    leaver = start(group, program("waiters.c"))
    with own_cgroup() as outside:
        comer = start(outside, program("waiters.c"), 0, "spin")
        with collecting(trace, "--cgroup", group.path, "--thread-time", ends_itself=True):
            outside.add(leaver.pid)
            group.add(comer.pid)
            let_run(comer.pid, 50)
            wait_for(lambda: has_left(trace, leaver))
            group.remove()
    assert "has ended" in answer("info", trace)["summary"]["stop_reason"]
    rows = answer("stacks", trace, *THREAD_TIME, "--process", comer.pid)["rows"]
    assert inclusive(rows, "spin") > 0 and inclusive(rows, "wait_for_lock") > 0


def test_an_empty_cgroup_gives_a_finished_file_whose_name_is_not_taken(group, trace, tmp_path):
    environment = {**os.environ, "PERFGLASS_SESSIONS": str(trace.parent / "sessions")}
    with collecting(trace, "--cgroup", group.path):
        for text in "one", "two":
            succeed(product.PERFGLASS, "mark", text, env=environment)
        done = perfglass("run", "-o", trace, "--", "touch", tmp_path / "started")
    assert_one_line_error(done, 1, "another recorder")
    assert not (tmp_path / "started").exists()
    found = answer("info", trace)
    assert not found["quality"]["truncated"]
    assert [row["name"] for row in found["rows"]] == [f"cgroup {group.name}"]
    assert len(answer("events", trace, "--event", "Perfglass/Mark")["rows"]) == 2


def has_left(trace, process):
    found = answer("info", trace)
    ends = [row["end_ms"] for row in found["rows"] if row["pid"] == process.pid]
    return ends and ends[0] < found["summary"]["duration_ms"] - 300


def test_a_recorder_inside_its_cgroup_and_a_pid_namespace(group, program, trace):
    start(group, program("waiters.c"), 0, "spin")
    inside = [*group.wrapper, "unshare", "--pid", "--mount-proc", "--kill-child", product.PERFGLASS]
    options = "--cgroup", group.path, "--thread-time", "--kernel-events", "page-faults"
    with collecting(trace, *options, "--duration", 0.5, recorder=inside, ends_itself=True):
        pass
    found = processes(trace)
    assert found[0]["name"] == "outside this PID namespace" and found[0]["cpu_ms"] > 0
    assert "from the host" in str(answer("info", trace)["quality"]["notes"])


def waits_by_thread(trace):
    """For each thread name: the milliseconds under each function, and at each kind of leaf."""
    found = {}
    for frames, ms in stacks(trace, *THREAD_TIME, "--top", 0):
        thread = found.setdefault(frames[1].rpartition("(")[2].rstrip(")"), {})
        for name in {frame.rpartition("!")[2] for frame in frames[2:]} | {"all"}:
            thread[name] = thread.get(name, 0) + ms
    return found


def wait_until_blocked(pid, running):
    def states():
        tasks = Path(f"/proc/{pid}/task").iterdir()
        return [(task / "stat").read_text().rpartition(")")[2].split()[0] for task in tasks]

    wait_for(lambda: sum(state != "S" for state in states()) == running)


@pytest.mark.parametrize("target", ["--pid", "--cgroup"])
def test_threads_that_were_blocked_have_their_waits_and_stacks(target, group, program, trace):
    waiters = start(group, program("waiters.c"), 100, "spin")
    wait_until_blocked(waiters.pid, running=1)
    with collecting(
        trace, target, waiters.pid if target == "--pid" else group.path, "--thread-time"
    ):
        let_run(waiters.pid, 100)
        tell(waiters)
        assert waiters.stdout.readline() == "woken\n"
        let_run(waiters.pid, 100)
    threads = waits_by_thread(trace)
    whole_ms = threads["locked"]["all"]
    assert 150 < whole_ms <= answer("info", trace)["summary"]["duration_ms"]
    for name, function, count in [
        ("locked", "wait_for_lock", 1),
        ("framed", "wait_with_frame", 1),
        ("idle", "idle", 100),
    ]:
        for frame in ("start_thread", function, "do_syscall_64", "BLOCKED_TIME"):
            assert threads[name][frame] == pytest.approx(count * whole_ms, rel=0.001), (name, frame)
    assert 60 < threads["late"]["wait_for_line"] < whole_ms - 60
    assert threads["waiters"]["all"] == pytest.approx(whole_ms, rel=0.001)
    assert "BLOCKED_TIME" not in threads["spinning"]


def test_without_privilege_it_records_ones_own_process(group, program, open_folder, tmp_path):
    trace = open_folder / "trace.nettrace"
    recorder, command = as_nobody(open_folder, product.PERFGLASS, program("spawner.c"))
    name = f"spawner-{os.getpid()}"
    command[-1] = Path(command[-1]).rename(open_folder / name)
    spawner = start(group, *command, "threads", 15000, 1)
    other = start(group, shutil.copy(program("waiters.c"), tmp_path / name))
    before_ms = cpu_ms(spawner.pid)
    with collecting(trace, "--process", name, "--thread-time", recorder=recorder):
        used_ms = measured_work(spawner)
    assert "1 of other users" in str(answer("info", trace)["quality"]["notes"])
    assert_counted_once(trace, used_ms, cpu_ms(spawner.pid) - before_ms)
    assert exclusive(answer("stacks", trace, *THREAD_TIME)["rows"], "BLOCKED_TIME") > 2 * used_ms

    done = product.execute(*recorder, "collect", "-o", trace, "--pid", other.pid)
    assert_one_line_error(done, 1, other.pid, "another user")
    environment = {**os.environ, "PERFGLASS_SESSIONS": str(open_folder / "sessions")}
    words = "collect", "-o", trace, "--cgroup", group.path, "--sampler", "kernel"
    done = product.execute(*recorder, *words, env=environment)
    assert_one_line_error(done, 1, "perf_event_paranoid=0", "--pid")


def test_a_stopped_process_is_recorded_by_name_twice_until_it_is_killed(group, program, tmp_path):
    name = f"a-long-name-for-waiters-{os.getpid()}"
    waiters = start(group, shutil.copy(program("waiters.c"), tmp_path / name), 0, "spin")
    waiters.send_signal(signal.SIGSTOP)
    os.waitpid(waiters.pid, os.WUNTRACED)
    first, second = tmp_path / "first.nettrace", tmp_path / "second.nettrace"
    ahead = ["unshare", "--time", "--monotonic=5000", "--fork", "--kill-child", product.PERFGLASS]
    with ExitStack() as recorders:
        for trace, recorder in (first, ()), (second, ahead):
            options = "--process", name.upper(), "--session", trace.stem
            recorders.enter_context(
                collecting(trace, *options, recorder=recorder, ends_itself=True)
            )
        waiters.send_signal(signal.SIGCONT)
        let_run(waiters.pid, 200)
        waiters.kill()
    assert total(first) > 150 and total(second) == pytest.approx(total(first), rel=0.2)
    for trace in first, second:
        assert [row["name"] for row in processes(trace).values()] == [name]
        assert answer("info", trace)["summary"]["duration_ms"] < 1000 * product.TIMEOUT_SECONDS


@pytest.fixture(scope="module")
def stripped(tmp_path_factory):
    """A folder with `waiters`, stripped, and its symbols in `lib/debug`, laid out by build id."""
    folder = tmp_path_factory.mktemp("stripped")
    source, build_id = ROOT / "tests/programs/waiters.c", os.urandom(20).hex()
    succeed("cc", "-O2", f"-Wl,--build-id=0x{build_id}", "-o", folder / "waiters", source)
    symbols = folder / "lib/debug/.build-id" / build_id[:2] / f"{build_id[2:]}.debug"
    symbols.parent.mkdir(parents=True)
    succeed("objcopy", "--only-keep-debug", folder / "waiters", symbols)
    succeed("strip", folder / "waiters")
    return folder


def test_a_container_has_its_own_binaries_and_debug_files(group, stripped, program, tmp_path):
    trace = tmp_path / "trace.nettrace"
    # On the host, the path of the container's second program is that of another.
    decoy = Path(shutil.copy(program("spawner.c"), Path("/tmp") / f"perfglass-{os.getpid()}"))
    script = f"""mount -t overlay -o lowerdir={APP}/lib:/usr/lib none /usr/lib &&
    mkdir /tmp/empty /tmp/merged &&
    mount -t overlay -o lowerdir={APP}:/tmp/empty none /tmp/merged && cp whole {decoy} &&
    exec 3<&0 && {{ {decoy} 0 spin <&3 & }} && exec /tmp/merged/waiters 0 spin"""
    try:
        shutil.copy(program("waiters.c"), stripped / "whole")
        outer = start(group, *container_command(stripped, "sh", "-c", script))
        assert outer.stdout.readline() == "ready\n"
        pid = contained_pid(outer)
        with collecting(trace, "--pid", pid):
            for member in set(group.pids()) - {outer.pid}:
                let_run(member, 50)
    finally:
        decoy.unlink()
    assert {"waiters!spin", f"{decoy.name}!spin"} <= functions(trace)


def test_a_program_that_has_been_replaced_keeps_its_names(group, program, open_folder):
    trace = open_folder / "trace.nettrace"
    recorder, command = as_nobody(open_folder, product.PERFGLASS, program("waiters.c"))
    waiters = start(group, *command, 0, "spin")
    Path(command[-1]).unlink()
    shutil.copy(program("spawner.c"), command[-1])
    for who in recorder, ():
        with collecting(trace, "--pid", waiters.pid, recorder=who):
            let_run(waiters.pid, 50)
        assert "waiters!spin" in functions(trace)
        shutil.rmtree(open_folder / "sessions")


def test_a_wrong_target_is_refused(group, program, trace):
    waiters = start(group, program("waiters.c"), 300)
    tid = next(tid for tid in os.listdir(f"/proc/{waiters.pid}/task") if int(tid) != waiters.pid)
    for options, status, *words in [
        (("--pid", f"{waiters.pid},x"), 2, "'x' is not a pid"),
        (("--pid", 2**31 - 1), 1, "there is no process"),
        (("--pid", tid), 1, "is a thread", waiters.pid),
        (("--process", f"nothing-{os.getpid()}"), 1, "no process is named"),
        (("--cgroup", trace.parent), 1, "is not a cgroup"),
        (("--cgroup", group.path, "--pid", waiters.pid), 2, "--cgroup"),
        (
            ("--pid", waiters.pid, "--sampler=runtime", "--kernel-events=page-faults"),
            2,
            "--sampler",
        ),
    ]:
        assert_one_line_error(perfglass("collect", "-o", trace, *options), status, *words)
    with subprocess.Popen(["true"]) as zombie:
        os.waitid(os.P_PID, zombie.pid, os.WEXITED | os.WNOWAIT)
        done = perfglass("collect", "-o", trace, "--pid", zombie.pid)
        assert_one_line_error(done, 1, "has exited")
    limited = "prlimit", "--nofile=512", product.PERFGLASS
    done = product.execute(*limited, "collect", "-o", trace, "--pid", waiters.pid)
    assert_one_line_error(done, 1, "304 threads", "512", "--cgroup")
    assert not trace.exists()
