"""Times `perfglass stacks` against `dotnet-trace report topN` on the same traces."""

import json
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from layout import DOTNET_TRACE, PERFGLASS
from measure import BenchError, Timed, timed, typical
from report import Target, megabytes, print_table
from traces import trace_of_size

RUNS = 9
# Near-ties may be ordered differently, so the peer's first few need only be near our top. The
# smallest trace has so few samples that all after those are ties.
PEER_TOP, OUR_TOP = 2, 10


@dataclass(frozen=True)
class Case:
    megabytes: int
    peer_runs: int
    least_speedup: int
    most_memory_share: float | None


CASES = [Case(1, 9, 15, None), Case(50, 5, 50, 0.25), Case(500, 3, 50, 0.25)]


@dataclass(frozen=True)
class Result:
    case: Case
    size_bytes: int
    peer: Timed
    stacks: Timed
    thread_time: Timed

    def speedup(self, ours: Timed) -> float:
        return self.peer.seconds / ours.seconds


def run() -> list[Target]:
    results = [_compare(case) for case in CASES]
    print_table(
        "Reading: median wall time and highest peak RSS, with the file in the page cache",
        ["Trace", "`dotnet-trace report topN`", "`stacks`", "`stacks --source thread-time`"],
        [_row(result) for result in results],
    )
    return [target for result in results for target in _targets(result)]


def _compare(case: Case) -> Result:
    trace = trace_of_size(case.megabytes)
    print(f"Reading {trace.name}", file=sys.stderr)
    command = [PERFGLASS, "stacks", str(trace)]
    timed(command)  # fills the page cache

    # Taking turns spreads any change in the machine's speed over both tools.
    peer, stacks, thread_time = [], [], []
    for turn in range(RUNS):
        stacks.append(timed(command))
        thread_time.append(timed([*command, "--source", "thread-time", "--format", "json"]))
        if turn < case.peer_runs:
            peer.append(_time_peer(trace))
            _check_agreement(peer[-1].stdout, thread_time[-1].stdout)
    size_bytes = trace.stat().st_size
    return Result(case, size_bytes, typical(peer), typical(stacks), typical(thread_time))


def _time_peer(trace: Path) -> Timed:
    try:
        return timed([DOTNET_TRACE, "report", str(trace), "topN"])
    finally:
        Path(f"{trace}.etlx").unlink(missing_ok=True)


def _check_agreement(peer_text: str, our_json: str) -> None:
    # The peer cuts off each name's namespace, and its end if it is long.
    theirs = re.findall(r"^\d+\.\s+([^\s(]+)", peer_text, re.MULTILINE)[:PEER_TOP]
    rows = sorted(json.loads(our_json)["rows"], key=lambda row: -float(row["exclusive"]))
    ours = [row["name"] for row in rows[:OUR_TOP]]
    if len(theirs) < PEER_TOP or not all(any(part in name for name in ours) for part in theirs):
        raise BenchError(f"the top methods differ: dotnet-trace has {theirs}, perfglass has {ours}")


def _row(result: Result) -> list[str]:
    ours = [result.stacks, result.thread_time]
    cells = [f"{each.text} ({result.speedup(each):.0f}x as fast)" for each in ours]
    return [megabytes(result.size_bytes), result.peer.text, *cells]


def _targets(result: Result) -> list[Target]:
    case = result.case
    speedup = result.speedup(result.stacks)
    goal = f"{case.megabytes} MB trace: at least {case.least_speedup}x as fast"
    targets = [Target(goal, f"{speedup:.1f}x", speedup >= case.least_speedup)]
    if case.most_memory_share is not None:
        share = result.stacks.peak_bytes / result.peer.peak_bytes
        goal = f"{case.megabytes} MB trace: at most {case.most_memory_share:.0%} of the memory"
        targets.append(Target(goal, f"{share:.1%}", share <= case.most_memory_share))
    return targets
