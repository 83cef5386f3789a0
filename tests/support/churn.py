"""Recording examples/Churn, which prints what it did to the heap."""

import json
import os

from support.product import BUILD, record

CHURN = BUILD / "examples" / "Churn" / "Churn.dll"

COLLECTORS = {
    "workstation": {"DOTNET_gcServer": "0", "DOTNET_gcConcurrent": "0"},
    "background": {"DOTNET_gcServer": "0", "DOTNET_gcConcurrent": "1"},
    "server": {"DOTNET_gcServer": "1", "DOTNET_gcConcurrent": "1"},
}
# The default follows the size of the processor's cache, and decides which collections happen.
GEN0_BUDGET = {"DOTNET_GCgen0size": "1000000"}  # in hexadecimal


def record_churn(trace, dotnet, *arguments, collector="background", options=()):
    """Gives the program's own figures."""
    environment = {**os.environ, **GEN0_BUDGET, **COLLECTORS[collector]}
    done = record(trace, dotnet, CHURN, *arguments, options=options, env=environment)
    return json.loads(done.stdout)
