"""Times the analyses of the runtime against TraceEvent giving the same answers."""

import json
import math
import sys
from dataclasses import dataclass

from layout import PEER, PERFGLASS
from measure import BenchError, Timed, timed, typical
from report import Target, print_table
from traces import REQUESTS, SAMPLED, SURVIVAL, Family, trace_of_size

OUR_RUNS = 5
PEER_RUNS_BY_MEGABYTES = {50: 3, 500: 1}


@dataclass(frozen=True)
class Case:
    arguments: str
    peer: str
    least_speedup: int
    family: Family = SAMPLED
    # Our summary's member and the peer's, which must agree, unless they differ by design.
    same: tuple[str, str] | None = None
    is_streamed: bool = False  # by the peer, so that memory is compared too


def _source(name: str, family: Family = SAMPLED, is_same: bool = False) -> Case:
    return Case(
        f"stacks --source {name}", name, 25, family, ("total", "total") if is_same else None
    )


CASES = [
    Case("gc", "gc", 8, same=("count", "count"), is_streamed=True),
    Case("jit", "jit", 8, same=("count", "count"), is_streamed=True),
    Case("events --stats", "events", 8, same=("events", "total"), is_streamed=True),
    Case("events --format csv", "event-rows", 10),
    Case("events --format csv", "event-rows", 10, SURVIVAL),
    _source("alloc", is_same=True),
    _source("net-memory", SURVIVAL),
    _source("gen2-deaths", SURVIVAL),
    _source("thread-time"),
    Case("stacks --source task-time", "thread-time", 25, REQUESTS),
    Case("stacks --source request-time", "thread-time", 25, REQUESTS),
    _source("contention"),
    _source("wait"),
    _source("exceptions", is_same=True),
    Case("stacks --event GC/AllocationTick", "event-stacks", 25, same=("total", "total")),
]


@dataclass(frozen=True)
class Result:
    case: Case
    megabytes: int
    ours: Timed
    peer: Timed

    @property
    def speedup(self) -> float:
        return self.peer.seconds / self.ours.seconds

    @property
    def title(self) -> str:
        return f"`{self.case.arguments}`, {self.case.family.name} {self.megabytes} MB"


def run() -> list[Target]:
    results = [_compare(case, size) for case in CASES for size in PEER_RUNS_BY_MEGABYTES]
    print_table(
        "The runtime: median wall time and highest peak RSS, with the file in the page cache",
        ["Question and trace", "TraceEvent", "perfglass", "As fast"],
        [[each.title, each.peer.text, each.ours.text, f"{each.speedup:.0f}x"] for each in results],
    )
    return [target for result in results for target in _targets(result)]


def _compare(case: Case, size: int) -> Result:
    trace = str(trace_of_size(size, case.family))
    print(f"Timing {case.arguments} on {trace}", file=sys.stderr)
    command = [PERFGLASS, *case.arguments.split(), trace]
    keeps_output = "csv" not in command
    answer = timed([*command, "--format", "json"] if keeps_output else command, keeps_output)
    ours, peer = [], []
    for turn in range(OUR_RUNS):
        ours.append(timed(command, keeps_output))
        if turn < PEER_RUNS_BY_MEGABYTES[size]:
            peer.append(timed([*PEER, case.peer, trace], keeps_output))
    if case.same:
        our_figure = json.loads(answer.stdout)["summary"][case.same[0]]
        their_figure = json.loads(peer[0].stdout)[case.same[1]]
        if not math.isclose(our_figure, their_figure, rel_tol=0.02):
            raise BenchError(f"{case.arguments} gives {our_figure}, and TraceEvent {their_figure}")
    return Result(case, size, typical(ours), typical(peer))


def _targets(result: Result) -> list[Target]:
    least = result.case.least_speedup
    goal = f"{result.title}: at least {least}x as fast"
    targets = [Target(goal, f"{result.speedup:.1f}x", result.speedup >= least)]
    if result.case.is_streamed:
        share = result.ours.peak_bytes / result.peer.peak_bytes
        targets.append(Target(f"{result.title}: no more memory", f"{share:.0%}", share <= 1))
    return targets
