"""A median with a confidence interval that assumes nothing about the noise's distribution."""

import math
import statistics
from dataclasses import dataclass


@dataclass(frozen=True)
class Median:
    value: float
    interval: tuple[float, float] | None  # None for fewer than six values, too few for 95%

    def percent_text(self) -> str:
        interval = "{:.1%} to {:.1%}".format(*self.interval) if self.interval else "too few pairs"
        return f"{self.value:.1%} ({interval})"


def median_with_interval(values: list[float]) -> Median:
    """The 95% interval is the sign test's: each value falls below the true median by even odds."""
    ordered = sorted(values)
    count = len(ordered)
    interval = None
    tail = 0.0
    for dropped in range(count // 2):
        tail += math.comb(count, dropped) / 2**count
        if 2 * tail > 0.05:
            break
        interval = (ordered[dropped], ordered[-1 - dropped])
    return Median(statistics.median(ordered), interval)
