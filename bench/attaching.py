"""Measures what attaching costs a warmed-up web service under load, in namespaces of its own."""

import json
import signal
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass

from layout import DOTNET_TRACE, PERFGLASS, WORK
from measure import BenchError, output
from median import Median, median_with_interval
from report import Target, print_table
from service import Load, Service, running

WARM_UP_SECONDS = 20
ATTACH_SECONDS = 2
WINDOW_SECONDS = 2
LEAST_NAMED = 0.97
TRACE = WORK / "attach.nettrace"

OURS = "`collect --pid`"
PEER = "`dotnet-trace collect`"
# What our default profile takes from the runtime, beside dotnet-trace's own sampler.
SAME_EVENTS = (
    "Microsoft-DotNETCore-SampleProfiler,Microsoft-Windows-DotNETRuntime:0xC000001C019:5,"
    "Microsoft.AspNetCore.Hosting:0:4,System.Threading.Tasks.TplEventSource:0x80:4"
)
COLLECT = [PERFGLASS, "collect"]
DOTNET_COLLECT = [DOTNET_TRACE, "collect", "--diagnostic-port", "{socket},connect"]
COMMANDS = {
    OURS: [*COLLECT, "--pid", "{pid}"],
    "`collect --pid --profile cpu`": [*COLLECT, "--pid", "{pid}", "--profile", "cpu"],
    PEER: DOTNET_COLLECT,
    "`dotnet-trace collect` with our events": [*DOTNET_COLLECT, "--providers", SAME_EVENTS],
}


@dataclass(frozen=True)
class Window:
    attaching: Load
    steady: Load
    named: float | None  # the share of managed frames


def run(pairs: int) -> list[Target]:
    return [target for threads in (0, 1000) for target in _compare(threads, pairs)]


def _compare(idle_threads: int, pairs: int) -> list[Target]:
    windows: dict[str | None, list[Window]] = {kind: [] for kind in [None, *COMMANDS]}
    kinds = list(windows)
    with running(idle_threads) as service:
        service.load(WARM_UP_SECONDS)
        # Rotating them gives each kind every place in turn.
        for turn in range(pairs):
            print(f"Attaching with {idle_threads} idle threads: round {turn + 1}", file=sys.stderr)
            first = turn % len(kinds)
            for kind in kinds[first:] + kinds[:first]:
                windows[kind].append(_measure(service, kind))

    losses = {kind: _loss(each, windows[None]) for kind, each in windows.items()}
    print_table(
        f"Attached to a service with {idle_threads:,} idle threads: {pairs} rounds",
        [
            "Recorder",
            "Requests a second",
            "Lost (95% interval)",
            "Median latency",
            "99th percentile",
            "Longest while attaching",
        ],
        [_row(kind, each, losses[kind]) for kind, each in windows.items()],
    )
    case = f"{OURS} with {idle_threads:,} idle threads"
    named = min(window.named or 0 for window in windows[OURS])
    ours, peers = (_added_ms(windows[kind], windows[None]) for kind in (OURS, PEER))
    return [
        Target(
            f"{case} names {LEAST_NAMED:.0%} of managed frames",
            f"{named:.1%}",
            named >= LEAST_NAMED,
        ),
        Target(
            f"{case} costs at most half the throughput that dotnet-trace does",
            f"{losses[OURS].value:.1%} against {losses[PEER].value:.1%}",
            losses[OURS].value <= losses[PEER].value / 2,
        ),
        Target(
            f"{case} adds at most half the median latency that dotnet-trace does",
            f"{ours:.2f} ms against {peers:.2f} ms",
            ours <= peers / 2,
        ),
    ]


def _measure(service: Service, kind: str | None) -> Window:
    if kind is None:
        load = service.load(WINDOW_SECONDS)
        return Window(load, load, None)
    command = [word.format(pid=service.pid, socket=service.socket()) for word in COMMANDS[kind]]
    TRACE.unlink(missing_ok=True)
    # The shell delays the start until the load is on.
    with subprocess.Popen(
        ["sh", "-c", 'sleep 0.2; exec "$@"', "sh", *command, "-o", str(TRACE)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as recorder:
        try:
            attaching = service.load(ATTACH_SECONDS)
            while recorder.poll() is None and not (TRACE.exists() and TRACE.stat().st_size > 0):
                time.sleep(0.05)
            steady = service.load(WINDOW_SECONDS)
        finally:
            recorder.send_signal(signal.SIGTERM)
    if recorder.returncode != 0:
        raise BenchError(f"{kind} exited with status {recorder.returncode}")
    return Window(attaching, steady, _named_share() if kind == OURS else None)


def _named_share() -> float:
    """Counts each frame of each sample. Native modules have a suffix; the kernel's, brackets."""
    tree = output([PERFGLASS, "stacks", str(TRACE), "--view", "tree", "--format", "json"])
    named = unnamed = 0
    for row in json.loads(tree)["rows"]:
        module, is_code, method = row["name"].partition("!")
        if (
            is_code
            and ".so" not in module
            and module not in ("dotnet", "[kernel.kallsyms]", "[vdso]")
        ):
            named += row["inclusive_count"] * (method != "?")
            unnamed += row["inclusive_count"] * (method == "?")
    return named / (named + unnamed)


def _loss(windows: list[Window], baselines: list[Window]) -> Median:
    pairs = zip(windows, baselines)
    return median_with_interval(
        [1 - on.steady.per_second / off.steady.per_second for on, off in pairs]
    )


def _added_ms(windows: list[Window], baselines: list[Window]) -> float:
    pairs = zip(windows, baselines)
    return statistics.median(on.steady.median_ms - off.steady.median_ms for on, off in pairs)


def _row(kind: str | None, windows: list[Window], loss: Median) -> list[str]:
    return [
        kind or "None",
        f"{statistics.median(each.steady.per_second for each in windows):,.0f}",
        loss.percent_text() if kind else "",
        f"{statistics.median(each.steady.median_ms for each in windows):,.2f} ms",
        f"{statistics.median(each.steady.p99_ms for each in windows):,.1f} ms",
        f"{statistics.median(each.attaching.longest_ms for each in windows):,.0f} ms",
    ]
