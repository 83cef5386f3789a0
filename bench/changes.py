"""The changes of pattern, range and focus that the viewer's benchmark makes in a trace of Mix."""

from dataclasses import dataclass

VALUES = {
    "group": [
        "{%}!->module $1",
        "{%}!=>module $1",
        "System.Text.Json!->JSON",
        "System.Private.CoreLib!=>CORE",
        "System.Linq!->LINQ;System.Text.%!=>TEXT",
    ],
    "fold": ["CoreLib!", "Json!", "Linq!", "PollGC;MoveNext", "System.Threading"],
    "include": ["Json!", "Mix!", "MoveNext", "Dispatch", "Codec|Pricing"],
    "exclude": ["Linq!", "Sleep", "Encode", "WaitForSignal;Regex", "PollGC"],
    "focus": [
        "Mix.Codec.RoundTrip",
        "Mix.Codec.Decode",
        "Mix.Codec.Encode",
        "Mix.Pricing.Quote",
        "Mix.Screening.Screen",
    ],
}
# As shares of the trace's length. A wide range is the most work.
SPANS = [(0.02, 0.98), (0.05, 0.6), (0.1, 0.9), (0.15, 0.7), (0.2, 0.95)]

KINDS = ["group", "fold", "include", "exclude", "range", "focus"]


@dataclass(frozen=True)
class Change:
    """One change from the unfiltered view. No two are alike, so no kept answer serves one."""

    kind: str
    options: dict[str, str]
    span: tuple[float, float] | None = None


def changes_in(duration_ms: float) -> list[Change]:
    """The kinds take turns, which spreads any change in the machine's speed over all of them."""
    changes = []
    for turn, span in enumerate(SPANS):
        changes += [Change(kind, {kind: values[turn]}) for kind, values in VALUES.items()]
        start, end = (f"{share * duration_ms:.3f}" for share in span)
        changes.append(Change("range", {"from": start, "to": end}, span))
    return changes
