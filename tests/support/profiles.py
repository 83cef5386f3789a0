"""Questions about the rows of `perfglass stacks`."""

import re

from support.product import answer


def inclusive(rows, function):
    """The metric of the one row for a function, given without its module and arguments."""
    found = [row for row in rows if re.search(f"!{re.escape(function)}($|\\()", row["name"])]
    assert len(found) == 1, (function, [row["name"] for row in found])
    return found[0]["inclusive"]


def exclusive(rows, name):
    """The metric that ends in the frame with exactly this name."""
    return sum(row["exclusive"] for row in rows if row["name"] == name)


def stacks(trace, *options):
    """Each distinct stack, from its process to its leaf, with its metric."""
    path = []
    for row in answer("stacks", trace, "--view", "tree", *options)["rows"][1:]:
        path[row["depth"] - 1 :] = [row["name"]]
        if row["exclusive"]:
            yield list(path), row["exclusive"]


def is_managed(frame):
    """Whether the frame is in the runtime's code heap, in an assembly or nowhere known."""
    module, bang, _ = frame.partition("!")
    is_native = re.search(r"\.so(\.|$)|^\[(kernel|vdso)|^dotnet$", module)
    return bool(bang) and not is_native and not frame.startswith("Process64 ")


def named_managed_percent(weighted_stacks):
    total = named = 0
    for frames, weight in weighted_stacks:
        for frame in filter(is_managed, frames):
            total += weight
            named += weight * (not frame.endswith("!?"))
    return 100 * named / total
