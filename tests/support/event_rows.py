"""Comparing decoded events with TraceEvent's."""

import csv
import io
import math
from collections import Counter, defaultdict

from support.product import BUILD, DOTNET, answer, succeed

csv.field_size_limit(1 << 30)

# Where TraceEvent does not give the payload's own value: it masks or renumbers the first three, and
# reads the others from the wrong place.
REWRITTEN = {"MethodFlags", "CompactMechanisms", "ExpandMechanisms"}
MISREAD = {"Method/MethodDetails", "JitInstrumentationDataVerbose/InstrumentationData"}
# Events and providers in which it has none of our fields. Any other such event is a difference.
UNREAD = {
    "GC/DecreaseMemoryPressure",
    "GC/IncreaseMemoryPressure",
    "Method/TailCallFailed",
    "Universal.System",
}


def traceevent_rows(trace):
    """The fields of each event as text, by thread and provider, in time order."""
    done = succeed(DOTNET["net10"], BUILD / "peer/Peer.dll", "event-rows", trace, text=False)
    text = done.stdout.decode(errors="replace").replace("\0", "\ufffd")
    rows = defaultdict(list)
    for _, _, tid, provider, _, _, _, *cells in list(csv.reader(io.StringIO(text, newline="")))[
        :-1
    ]:
        rows[int(tid), provider].append(dict(cell.split("=", 1) for cell in cells))
    return rows


def as_number(value):
    try:
        return int(value, 0) if isinstance(value, str) else value
    except ValueError:
        return float(value)


def is_same(ours, theirs):
    if isinstance(ours, bool):
        return theirs in (str(ours), str(int(ours)))
    if str(ours) == theirs:
        return True
    try:
        ours, theirs = as_number(ours), as_number(theirs)
    except ValueError:
        return False
    if isinstance(ours, int) and isinstance(theirs, int):  # it reads many unsigned fields as signed
        return ours == theirs or (theirs < 0 and ours in (theirs + 2**32, theirs + 2**64))
    return math.isclose(ours, theirs, rel_tol=1e-15)


def compare_with_traceevent(trace):
    """Gives the answer, the number of equal values, and an example for each field that differs."""
    found, expected = answer("events", trace), traceevent_rows(trace)
    seen, equal, differences, numbers = Counter(), 0, {}, {}
    for row in found["rows"]:
        thread = row["tid"], row["provider"]
        theirs = {name.lower(): text for name, text in expected[thread][seen[thread]].items()}
        seen[thread] += 1
        names = {name.lower() for name in row["fields"]}
        # It leaves the fields of a self-describing event in one struct without a name.
        is_unread = "" in theirs or UNREAD & {row["name"], row["provider"]}
        if names and names.isdisjoint(theirs) and not is_unread:
            differences.setdefault((row["name"], None), (sorted(names), sorted(theirs)))
        for name, ours in row["fields"].items():
            text, field = theirs.get(name.lower()), (row["name"], name)
            if text is None or isinstance(ours, (list, dict)):
                continue
            if name in REWRITTEN or row["name"] in MISREAD:
                continue
            # Where we give a number's name, the name must always stand for the same number.
            is_named = isinstance(ours, str) and ours[:1].isalpha() and text.isdigit()
            if numbers.setdefault((field, ours), text) == text if is_named else is_same(ours, text):
                equal += 1
            else:
                differences.setdefault(field, (ours, text))
    assert seen == {thread: len(rows) for thread, rows in expected.items()}
    return found, equal, differences
