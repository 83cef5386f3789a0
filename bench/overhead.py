"""Measures what recording costs the Mix example, which keeps every core busy."""

import json
import statistics
import sys
from dataclasses import dataclass

from layout import DOTNET_TRACE, MIX, PERFGLASS, WORK
from measure import BenchError, output, watched
from median import Median, median_with_interval
from report import Target, megabytes, print_table

MOST_CPU_SHARE = 0.05
MOST_PEAK_BYTES = 100_000_000

# The runtime waits for 100 ms without new code before each step up a tier, so it takes some five
# seconds to settle. At 10 ms (the value is hexadecimal) the same steps fit into the warm-up.
TARGET = ["env", "DOTNET_TC_CallCountingDelayMs=A", *MIX, "1.5", "--warmup", "2.5"]
TRACE = WORK / "overhead.nettrace"


@dataclass(frozen=True)
class Recorder:
    name: str
    command: tuple[str, ...]
    most_loss: float | None = None  # only ours have targets


RECORDERS = [
    Recorder("`perfglass run --profile cpu`", (PERFGLASS, "run", "--profile", "cpu"), 0.02),
    Recorder("`perfglass run`", (PERFGLASS, "run"), 0.05),
    Recorder("`perfglass run --profile gc-collect`", (PERFGLASS, "run", "--profile", "gc-collect")),
    Recorder("`dotnet-trace collect`", (DOTNET_TRACE, "collect", "--show-child-io")),
]


@dataclass(frozen=True)
class Truth:
    """What Mix says about its own run."""

    throughput: float
    total_cpu_ms: float
    jit_share: float


@dataclass(frozen=True)
class Recording:
    truth: Truth
    cpu_share: float
    peak_bytes: int
    lost_events: int


@dataclass(frozen=True)
class Result:
    recorder: Recorder
    loss: Median
    cpu_share: float
    peak_bytes: int
    lost_events: int
    jit_share: float


def run(pairs: int) -> list[Target]:
    baselines: list[Truth] = []
    recordings: dict[Recorder, list[Recording]] = {recorder: [] for recorder in RECORDERS}
    # A round is one run of each kind. Rotating them gives each kind every place in turn.
    kinds = [None, *RECORDERS]
    for turn in range(pairs):
        print(f"Overhead round {turn + 1} of {pairs}", file=sys.stderr)
        first = turn % len(kinds)
        for recorder in kinds[first:] + kinds[:first]:
            if recorder:
                recordings[recorder].append(_record(recorder))
            else:
                # Being watched costs a little, so the baseline is watched too.
                baselines.append(_truth(watched(TARGET).stdout))

    results = [_summarize(recorder, runs, baselines) for recorder, runs in recordings.items()]
    throughput = statistics.median(each.throughput for each in baselines)
    print_table(
        f"Overhead: {pairs} pairs, against {throughput:,.0f} operations a second unrecorded",
        [
            "Recorder",
            "Throughput lost (95% interval)",
            "Its CPU / the target's",
            "Its peak RSS",
            "Lost events",
            "Target's JIT time after warm-up",
        ],
        [_row(result) for result in results],
    )
    return [target for result in results for target in _targets(result)]


def _truth(stdout: str) -> Truth:
    # dotnet-trace prints to the same stream as its child.
    lines = [line for line in stdout.splitlines() if line.startswith("{")]
    if len(lines) != 1:
        raise BenchError(f"Mix did not print its result: {stdout}")
    mix = json.loads(lines[0])
    return Truth(mix["operations_per_second"], mix["total_cpu_ms"], mix["jit_ms"] / mix["cpu_ms"])


def _record(recorder: Recorder) -> Recording:
    process = watched([*recorder.command, "-o", str(TRACE), "--", *TARGET])
    truth = _truth(process.stdout)
    info = json.loads(output([PERFGLASS, "info", str(TRACE), "--format", "json"]))
    TRACE.unlink()
    cpu_share = process.cpu_ms / truth.total_cpu_ms
    return Recording(truth, cpu_share, process.peak_bytes, info["quality"]["lost_events"])


def _summarize(recorder: Recorder, runs: list[Recording], baselines: list[Truth]) -> Result:
    losses = [1 - on.truth.throughput / off.throughput for on, off in zip(runs, baselines)]
    return Result(
        recorder,
        loss=median_with_interval(losses),
        cpu_share=statistics.median(each.cpu_share for each in runs),
        peak_bytes=max(each.peak_bytes for each in runs),
        lost_events=sum(each.lost_events for each in runs),
        jit_share=statistics.median(each.truth.jit_share for each in runs),
    )


def _row(result: Result) -> list[str]:
    return [
        result.recorder.name,
        result.loss.percent_text(),
        f"{result.cpu_share:.1%}",
        megabytes(result.peak_bytes),
        str(result.lost_events),
        f"{result.jit_share:.1%}",
    ]


def _targets(result: Result) -> list[Target]:
    name, most_loss = result.recorder.name, result.recorder.most_loss
    if most_loss is None:
        return []
    return [
        Target(
            f"{name} costs at most {most_loss:.0%} of throughput",
            result.loss.percent_text(),
            result.loss.value <= most_loss,
        ),
        Target(
            f"{name} uses at most {MOST_CPU_SHARE:.0%} as much CPU as the target",
            f"{result.cpu_share:.1%}",
            result.cpu_share <= MOST_CPU_SHARE,
        ),
        Target(
            f"{name} uses at most {megabytes(MOST_PEAK_BYTES)}",
            megabytes(result.peak_bytes),
            result.peak_bytes <= MOST_PEAK_BYTES,
        ),
        Target(f"{name} loses no events", str(result.lost_events), result.lost_events == 0),
    ]
