"""`run` leaves the command as it would be without us, whatever happens."""

import os
import pty
import resource
import signal
import subprocess
from pathlib import Path

import pytest

from support.product import (
    MIX,
    PERFGLASS,
    SPLIT,
    SPLIT_C,
    answer,
    assert_one_line_error,
    perfglass,
    record,
    start_recording,
    succeed,
    wait_for,
)
from support.profiles import inclusive, named_managed_percent, stacks


def test_input_output_and_status_pass_through(trace):
    script = "cat; echo said >&2; exit 7"
    done = perfglass("run", "-o", trace, "--", "sh", "-c", script, input="one\ntwo")
    assert (done.returncode, done.stdout) == (7, "one\ntwo")
    assert done.stderr.startswith("said\n")
    assert answer("info", trace)["summary"]["stop_reason"] == "the command exited with status 7"
    assert trace.stat().st_mode & 0o777 == 0o600


def test_the_command_inherits_nothing_of_ours(trace):
    def ignore_some():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)

    for probe in (
        ["grep", "-E", "^(Sig(Blk|Ign)|NSpgid|Umask)", "/proc/self/status"],
        ["grep", "open files", "/proc/self/limits"],
        ["ls", "/proc/self/fd"],
    ):
        alone = succeed(*probe, preexec_fn=ignore_some).stdout
        assert record(trace, *probe, preexec_fn=ignore_some).stdout == alone


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGUSR1])
def test_signals_reach_the_command(trace, number):
    command = ["env", "--default-signal", "sh", "-c", "echo ready; exec sleep 60"]
    with start_recording(trace, *command, stdout=subprocess.PIPE) as recorder:
        recorder.stdout.readline()
        recorder.send_signal(number)
    assert recorder.returncode == 128 + number
    assert not answer("info", trace)["quality"]["truncated"]


def test_ctrl_c_reaches_the_command_once(trace):
    script = 'n=0; trap "n=\\$((n+1))" INT; echo ready; sleep 5 & wait; sleep 0.5; kill $!; exit $n'
    pid, terminal = pty.fork()
    if pid == 0:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        os.execv(PERFGLASS, ["perfglass", "run", "-o", trace, "--", "sh", "-c", script])
    assert b"ready" in os.read(terminal, 100)
    os.write(terminal, b"\x03")
    assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 1
    os.close(terminal)


@pytest.mark.parametrize("command, status", [("no-such-command", 127), ("/", 126)])
def test_a_command_that_cannot_run_destroys_nothing(trace, command, status):
    trace.write_text("earlier")
    assert_one_line_error(perfglass("run", "-o", trace, "--", command), status, command)
    assert trace.read_text() == "earlier" and list(trace.parent.iterdir()) == [trace]


@pytest.mark.parametrize(
    "options, status, word",
    [
        (["-o", "/no/such/folder/x"], 1, "/no/such/folder/x"),
        (["-o", "/dev/null"], 1, "regular file"),
        (["--interval", "0"], 2, "--interval"),
        (["--duration", "soon"], 2, "soon"),
        (["--profile", "everything"], 2, "default"),
    ],
)
def test_bad_options_run_nothing(tmp_path, options, status, word):
    done = perfglass("run", *options, "--", "touch", "ran", cwd=tmp_path)
    assert_one_line_error(done, status, word)
    assert not list(tmp_path.iterdir())


def test_the_default_name_keeps_earlier_recordings(tmp_path):
    for status in range(3):
        perfglass("run", "--", "sh", "-c", f"exit {status}", cwd=tmp_path)
    for status, name in enumerate(["trace.1.nettrace", "trace.2.nettrace", "trace.nettrace"]):
        assert answer("info", tmp_path / name)["summary"]["stop_reason"].endswith(str(status))


def test_duration_ends_the_recording_but_not_the_command(dotnet, trace):
    done = record(trace, dotnet, SPLIT, 3, options=["--duration", 1.5])
    assert "functions" in done.stdout
    found = answer("stacks", trace)
    assert 1500 <= found["summary"]["duration_ms"] < 2900 and not found["quality"]["truncated"]
    assert inclusive(found["rows"], "Split.Work.SpinLoop") > 0


def test_a_full_disk_leaves_a_file_and_a_running_command(trace):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    options = ["--interval", 0.1]
    done = perfglass("run", "-o", trace, *options, "--", SPLIT_C, 2, preexec_fn=limit_files)
    assert done.returncode == 1 and "functions" in done.stdout
    assert f"{trace}: cannot write" in done.stderr
    quality = answer("info", trace)["quality"]
    assert quality["truncated"] and quality["damaged_blocks"] == 0


def test_a_killed_command_is_still_named(dotnet, trace):
    script = '"$0" "$1" 60 & sleep 3; kill -KILL $!'
    record(trace, "sh", "-c", script, dotnet, MIX)
    assert not [
        row for row in answer("events", "--stats", trace)["rows"] if "DCStop" in row["name"]
    ]
    named = named_managed_percent(stacks(trace))
    print(f"named {named:.2f}%")
    assert named >= 95
    assert answer("stacks", trace)["quality"]["broken_percent"] <= 1


def port_folder(setting):
    return Path(setting.split(",")[0]).parent


def test_a_killed_recorder_leaves_a_file_and_hangs_nothing(dotnet, trace):
    script = 'echo $DOTNET_DiagnosticPorts; "$0" "$1" 4; read line; "$0" "$1" 0.1'
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    recorder = start_recording(trace, "sh", "-c", script, dotnet, SPLIT, **pipes)
    wait_for(lambda: trace.exists() and "SpinLoop" in perfglass("stacks", trace).stdout)
    recorder.kill()
    output, _ = recorder.communicate("go\n", timeout=60)

    assert output.count("functions") == 2
    found = answer("stacks", trace)
    assert found["quality"]["truncated"] and inclusive(found["rows"], "Split.Work.SpinLoop") > 0
    wait_for(lambda: not port_folder(output).exists())


def test_descendants_that_outlive_the_recording_do_not_hang(dotnet, trace, open_folder):
    output = open_folder / "output"
    script = 'echo $DOTNET_DiagnosticPorts; (sleep 1; setsid "$0" "$1" 0.1) >"$2" 2>&1 &'
    done = record(trace, "sh", "-c", script, dotnet, SPLIT, output)
    assert "outlived" in done.stderr
    wait_for(lambda: output.exists() and "functions" in output.read_text())
    wait_for(lambda: not port_folder(done.stdout).exists())


def test_a_descendant_that_empties_tmpdir_does_not_hang(dotnet, trace, open_folder):
    script = 'rm -rf "$TMPDIR"/*; "$0" "$1" 0.1'
    environment = {**os.environ, "TMPDIR": str(open_folder)}
    assert "functions" in record(trace, "sh", "-c", script, dotnet, SPLIT, env=environment).stdout


def test_a_signal_to_the_group_reaches_the_command_once(trace):
    script = (
        "n=0; trap 'n=$((n+1))' TERM; echo ready; for i in 1 2 3 4; do sleep 0.2; done; exit $n"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with start_recording(trace, "sh", "-c", script, start_new_session=True, **pipes) as recorder:
        recorder.stdout.readline()
        os.killpg(recorder.pid, signal.SIGTERM)
    assert recorder.returncode == 1


def test_closed_streams_stay_closed_and_out_of_the_file(trace):
    script = '"$0" run -o "$1" --duration 0.1 -- sh -c "sleep 0.5; test ! -e /dev/fd/2" 2>&-'
    succeed("sh", "-c", script, PERFGLASS, trace)
    assert not answer("info", trace)["quality"]["truncated"]


def test_recorders_in_one_folder_keep_their_own_files(tmp_path):
    command = [PERFGLASS, "run", "--", "sh", "-c", "echo ready; read line; exit 5"]
    pipes = {name: subprocess.PIPE for name in ("stdin", "stdout", "stderr")}
    with subprocess.Popen(command, cwd=tmp_path, text=True, **pipes) as first:
        first.stdout.readline()
        wait_for((tmp_path / "trace.nettrace").exists)
        assert "trace.1.nettrace" in perfglass("run", "--", "true", cwd=tmp_path).stderr
        assert "stacks trace.nettrace" in first.communicate("go\n")[1]
    assert answer("info", tmp_path / "trace.nettrace")["summary"]["stop_reason"].endswith("5")
