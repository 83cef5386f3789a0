"""Running perfglass, its examples and its peer."""

import json
import os
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
PERFGLASS = Path(os.environ.get("PERFGLASS", BUILD / "sanitized" / "perfglass"))
DOTNET = {"net8": BUILD / "tools" / "dotnet8", "net10": BUILD / "tools" / "dotnet10"}
DOTNET_TRACE = BUILD / "tools" / "dotnet-trace"
DOTNET_GCDUMP = BUILD / "tools" / "dotnet-gcdump"
SPLIT_C = BUILD / "examples" / "split"
SPLIT = BUILD / "examples" / "Split" / "Split.dll"
MIX = BUILD / "examples" / "Mix" / "Mix.dll"
CONTEND = BUILD / "examples" / "Contend" / "Contend.dll"
DEADLOCK = BUILD / "examples" / "Deadlock" / "Deadlock.dll"
SHOP = BUILD / "examples" / "Shop" / "Shop.dll"
LEAK = BUILD / "examples" / "Leak" / "Leak.dll"
TIMEOUT_SECONDS = 180


def execute(*command, **options):
    options = {"capture_output": True, "text": True, "timeout": TIMEOUT_SECONDS, **options}
    return subprocess.run([str(word) for word in command], **options)


def succeed(*command, **options):
    done = execute(*command, **options)
    assert done.returncode == 0, done.stderr
    return done


def perfglass(*arguments, **options):
    return execute(PERFGLASS, *arguments, **options)


def answer(*arguments):
    return json.loads(succeed(PERFGLASS, *arguments, "--format", "json").stdout)


def peer(*arguments):
    return json.loads(succeed(DOTNET["net10"], BUILD / "peer" / "Peer.dll", *arguments).stdout)


def record(trace, *command, options=(), wrapper=(), **more):
    """Records a command that succeeds, and gives what both printed."""
    return succeed(*wrapper, PERFGLASS, "run", "-o", trace, *options, "--", *command, **more)


def start_recording(trace, *command, options=(), **more):
    words = [PERFGLASS, "run", "-o", trace, *options, "--", *command]
    return subprocess.Popen([str(word) for word in words], text=True, **more)


def assert_one_line_error(done, status, *words):
    assert done.returncode == status, done.stderr
    assert done.stdout == ""
    assert done.stderr.startswith("perfglass: ") and done.stderr.count("\n") == 1, done.stderr
    for word in words:
        assert str(word) in done.stderr


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return value
